import { writeFileSync } from 'atomically'
import { FollowedReplica } from './followed-replica'
import { snapshotPath } from './replica-reader'
import { encodeSnapshot } from './snapshot'

/** Takes time in proportion to the whole map, so the bridge runs it in a worker. */
export function saveSnapshot(folder: string): void {
  const replica = new FollowedReplica(folder)
  try {
    const { position, heads, logIndex, mirrors, damaged } = replica.current()
    if (damaged) return
    const index = replica.index().save()
    const bytes = encodeSnapshot({
      position,
      heads: heads.save(),
      logIndex: logIndex.save(),
      mirrors: [...mirrors],
      index,
    })
    writeFileSync(snapshotPath(folder), bytes, { mode: 0o600, timeout: 0, fsync: false })
  } finally {
    replica.release()
  }
}
