import { setImmediate } from 'node:timers/promises'
import { mergeRecord, saysTheSame } from '#core/map/merge'
import { newId } from '#core/map/new-records'
import { MapRecord } from '#core/map/records'
import { FollowedReplica } from '../map/followed-replica'
import type { ReplicaReader } from '../map/replica-reader'
import { ReplicaWriter } from '../map/replica-writer'

const editsAtOnce = 500
/** Past every revision, so that the exchange sends no records back. */
const cursor = { epoch: '', seen: 0, taken: Number.MAX_SAFE_INTEGER }

/**
 * Offers each record as a browser does that refills the replica: one that is missing comes back, and of two
 * versions the later stands and the other is kept as a conflict. Gives how many records it changed.
 */
export async function restoreMap(backed: ReplicaReader, folder: string): Promise<number> {
  const replica = new FollowedReplica(folder)
  const replicaWriter = new ReplicaWriter(() => replica.current())
  const writer = `w${newId()}`
  const logged = [...backed.logIndex.after(0)]
  let changed = 0
  try {
    // Mends a damaged replica before it is read.
    replicaWriter.sync({ writer, cursor, edits: [] })
    for (let from = 0; from < logged.length; from += editsAtOnce) {
      const edits = logged.slice(from, from + editsAtOnce).flatMap((place, at) => {
        const next = MapRecord.optional().parse(backed.readAt(place))
        const now = next && replica.reader.read(next.id)
        return next && !saysTheSame(mergeRecord(undefined, next, now), now) ? { n: from + at + 1, next } : []
      })
      replicaWriter.sync({ writer, cursor, edits })
      changed += edits.length
      // Lets the lock that keeps a bridge from starting be renewed.
      await setImmediate()
    }
  } finally {
    replica.release()
  }
  return changed
}
