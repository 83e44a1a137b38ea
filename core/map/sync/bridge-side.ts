import { mergeRecord } from '../merge'
import { idOf } from '../new-records'
import type { MapRecord } from '../records'
import type { Change, SyncReply, SyncRequest } from './messages'

/**
 * How far the replica has got. Each run of the bridge that writes begins a new epoch, so a browser can tell when the
 * replica that it knew was deleted, truncated or restored from a backup.
 */
export interface Progress {
  /** The last revision of each epoch, oldest first. */
  epochs: Record<string, number>
  /** The `n` of each writer's last edit. */
  applied: Record<string, number>
}

export interface Replica {
  readonly progress: Progress
  readonly revision: number
  read(id: string): MapRecord | undefined
  /** The records last changed after a revision, oldest first, up to about a page. */
  changesAfter(revision: number): (Change & { revision: number })[]
  /** All or nothing, and on disk before it returns. Each change gets a revision. */
  commit(changes: Change[], writer: string, applied: number): void
}

/** The bridge is where edits meet: it merges each one once, then tells the browser what has changed. */
export function answerSync(replica: Replica, { writer, cursor, edits }: SyncRequest): SyncReply {
  if (cursor.seen > (replica.progress.epochs[cursor.epoch] ?? 0)) return { lost: true }

  const before = replica.progress.applied[writer] ?? 0
  const merged = new Map<string, MapRecord | undefined>()
  let applied = before
  for (const edit of edits) {
    if (edit.n <= applied) continue
    const id = idOf(edit)
    merged.set(id, mergeRecord(edit.base, edit.next, merged.has(id) ? merged.get(id) : replica.read(id)))
    applied = edit.n
  }
  // Even an edit that changed nothing is committed: its browser waits to hear what became of the record.
  const changes = [...merged].map(([id, record]) => ({ id, record }))
  if (applied > before) replica.commit(changes, writer, applied)

  const page = replica.changesAfter(cursor.taken)
  const epoch = Object.keys(replica.progress.epochs).at(-1) ?? ''
  return {
    lost: false,
    applied,
    cursor: { epoch, seen: replica.revision, taken: page.at(-1)?.revision ?? replica.revision },
    changes: page.map(({ id, record }) => ({ id, record })),
  }
}
