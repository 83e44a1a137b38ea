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
  // If the clock was set back after a crash, the lock lies in the future and would not go stale. So it is made old.
  if ((statSync(lockfilePath, { throwIfNoEntry: false })?.mtimeMs ?? 0) > Date.now() + staleMs)
    utimesSync(lockfilePath, 0, 0)
  const onCompromised = (error: Error) => log('The start-up lock was lost', error)
  // Retried here, since the package's own retries would also keep trying on a full or read-only disk.
  for (const began = performance.now(); ; await after(50)) {
    try {
      return await lockfile.lock(folder, { lockfilePath, stale: staleMs, onCompromised })
    } catch (error) {
      const isHeld = (error as NodeJS.ErrnoException).code === 'ELOCKED'
      if (!isHeld || performance.now() - began > patienceMs) throw error
    }
  }
}
