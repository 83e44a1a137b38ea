import { statSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as after } from 'node:timers/promises'
import lockfile from 'proper-lockfile'
import type { DataFolder } from '../base/data-folder'
import { log } from '../base/log'

const staleMs = 5000
const patienceMs = 15_000

/** A bridge holds this only while starting: from then on, its socket answering is what says that it runs. */
export async function whileNoBridgeStarts<Result>(
  data: DataFolder,
  work: () => Promise<Result>,
): Promise<Result> {
  const release = await takeLock(data.sockets)
  try {
    return await work()
  } finally {
    await release()
  }
}

async function takeLock(folder: string): Promise<() => Promise<void>> {
  const lockfilePath = join(folder, 'starting')
  // One that a crash left before the clock was set back would not grow stale until the clock caught up.
  if ((statSync(lockfilePath, { throwIfNoEntry: false })?.mtimeMs ?? 0) > Date.now() + staleMs)
    utimesSync(lockfilePath, 0, 0)
  const onCompromised = (error: Error) => log('The start-up lock was lost', error)
  // The package's own retries would also wait out a full or read-only disk.
  for (const began = performance.now(); ; await after(50)) {
    try {
      return await lockfile.lock(folder, { lockfilePath, stale: staleMs, onCompromised })
    } catch (error) {
      const isHeld = (error as NodeJS.ErrnoException).code === 'ELOCKED'
      if (!isHeld || performance.now() - began > patienceMs) throw error
    }
  }
}
