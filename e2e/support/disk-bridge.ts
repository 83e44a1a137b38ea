import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { restoreMap } from '../../bridge/backup/restore-map'
import { FollowedReplica } from '../../bridge/map/followed-replica'
import { logPath, ReplicaReader } from '../../bridge/map/replica-reader'
import { ReplicaWriter } from '../../bridge/map/replica-writer'
import { saveSnapshot } from '../../bridge/map/save-snapshot'
import { mapCalls } from '../../core/protocol/map-calls'
import type { Bridge } from './sync-model'

/** The bridge's own replica in a scratch folder, and what a disk may do to it. */
export function diskBridge(): Bridge & { remove(): void } {
  const top = mkdtempSync(join(tmpdir(), 'vibeward-sync-'))
  const [folder, copy] = [join(top, 'map'), join(top, 'copy')]
  const replica = new FollowedReplica(folder)
  let writer = new ReplicaWriter(() => replica.current())

  const whileStopped = (work: () => unknown) => async () => {
    replica.release()
    await work()
    writer = new ReplicaWriter(() => replica.current())
  }
  function replace(to: string, from?: string): void {
    rmSync(to, { recursive: true, force: true })
    if (from && existsSync(from)) cpSync(from, to, { recursive: true })
  }
  const changeLog = (change: (bytes: Buffer) => Buffer) =>
    existsSync(logPath(folder)) && writeFileSync(logPath(folder), change(readFileSync(logPath(folder))))
  async function restore(): Promise<void> {
    const backed = new ReplicaReader(copy, { useSnapshot: false })
    await restoreMap(backed, folder)
    backed.close()
  }

  return {
    sync: (request) => writer.sync(mapCalls['map.sync'].params.parse({ projectId: 'shop', ...request })),
    records() {
      const reader = new ReplicaReader(folder, { useSnapshot: false })
      const records = [...reader.logIndex.after(0)].flatMap((logged) => reader.readAt(logged) ?? [])
      reader.close()
      return Object.fromEntries(records.map((record) => [record.id, record]))
    },
    restart: whileStopped(() => existsSync(folder) && saveSnapshot(folder)),
    copy: () => replace(copy, folder),
    faults: [
      () => replace(folder),
      () => replace(folder, copy),
      () => changeLog((bytes) => bytes.subarray(0, (bytes.length * 2) / 3)),
      () => changeLog((bytes) => bytes.fill('#', bytes.length >> 1, (bytes.length >> 1) + 1)),
      restore,
      () => {
        replace(folder)
        return restore()
      },
    ].map(whileStopped),
    remove() {
      replica.release()
      replace(top)
    },
  }
}
