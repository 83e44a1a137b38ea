import { isSame, mergeRecord, saysTheSame } from '../merge'
import { idOf, newId } from '../new-records'
import type { Edit, MapRecord } from '../records'
import {
  pageLength,
  startCursor,
  type Change,
  type Cursor,
  type NumberedEdit,
  type SyncReply,
  type SyncRequest,
} from './messages'

/** A record as a browser keeps it. A deletion keeps its row, so that other tabs and Search learn of it. */
export interface StoredRow extends Change {
  /** When it was written, by the state's clock. */
  stamp: number
  /** The `n` of this browser's last edit to it. */
  edited: number
}

export interface Write {
  row: StoredRow
  before: MapRecord | undefined
}

export interface SyncState {
  writer: string
  cursor: Cursor
  /** A counter that gives each edit and each write its number. */
  clock: number
  /** Edits wait in the outbox while `edited` is ahead of `acknowledged`. */
  edited: number
  acknowledged: number
}

/** One project's part of a browser's storage, within one transaction. */
export interface LocalTables {
  state(): Promise<SyncState | undefined>
  setState(state: SyncState): Promise<unknown>
  rows(ids: string[]): Promise<(StoredRow | undefined)[]>
  allRows(): Promise<StoredRow[]>
  putRows(writes: Write[]): Promise<unknown>
  /** The oldest edits, up to and with the one that `isLast` picks. */
  queued(isLast: (edit: NumberedEdit) => boolean): Promise<NumberedEdit[]>
  queue(edits: NumberedEdit[]): Promise<unknown>
  dropQueued(upTo: number): Promise<unknown>
}

async function stateOf(tables: LocalTables, now: number, writer = `w${newId()}`): Promise<SyncState> {
  const fresh = { writer, cursor: startCursor, clock: 0, edited: 0, acknowledged: 0 }
  const state = (await tables.state()) ?? fresh
  // Kept up with the time, so that a profile put back from a backup does not use a number twice.
  return { ...state, clock: Math.max(state.clock, now) }
}

/** Merges edits into the browser's copy and queues them. Gives what really changed, for undoing. */
export async function saveEdits(tables: LocalTables, edits: Edit[], now: number): Promise<Edit[]> {
  const state = await stateOf(tables, now)
  const ids = edits.map(idOf)
  const stored = await tables.rows(ids)
  const writes = new Map<string, Write>()
  const made: NumberedEdit[] = []
  edits.forEach((edit, at) => {
    const id = idOf(edit)
    const base = (writes.get(id)?.row ?? stored[at])?.record
    const merged = mergeRecord(edit.base, edit.next && { ...edit.next, updatedAt: now }, base)
    if (saysTheSame(merged, base)) return
    const n = (state.edited = ++state.clock)
    made.push({ n, base, next: merged })
    writes.set(id, { row: { id, record: merged, stamp: n, edited: n }, before: stored[at]?.record })
  })
  if (made.length === 0) return made
  await tables.putRows([...writes.values()])
  await tables.queue(made)
  await tables.setState(state)
  return made
}

export async function nextRequest(tables: LocalTables, now: number): Promise<SyncRequest> {
  const { writer, cursor, edited } = await stateOf(tables, now)
  let length = 0
  const edits = await tables.queued((edit) => (length += JSON.stringify(edit).length) >= pageLength)
  return { writer, cursor, edits, hasMore: (edits.at(-1)?.n ?? edited) < edited }
}

/** True if there is more to send or fetch. */
export async function takeReply(
  tables: LocalTables,
  request: SyncRequest,
  reply: SyncReply,
  now: number,
): Promise<boolean> {
  const state = await stateOf(tables, now, request.writer)
  // Another tab got further meanwhile, or this reply is a repeat.
  if (state.writer !== request.writer || !isSame(state.cursor, request.cursor)) return true
  if (reply.lost) {
    await queueEverything(tables, state)
    return true
  }
  const acknowledged = Math.max(state.acknowledged, reply.applied)
  if (acknowledged > state.acknowledged || !isSame(state.cursor, reply.cursor)) {
    const stored = await tables.rows(reply.changes.map(({ id }) => id))
    const writes = reply.changes.flatMap(({ id, record }, at) => {
      const { record: before, edited = 0 } = stored[at] ?? {}
      // A record with an edit on its way is left alone: the merge of the two will come back.
      if (edited > acknowledged || isSame(before, record)) return []
      return [{ row: { id, record, edited, stamp: ++state.clock }, before }]
    })
    await tables.putRows(writes)
    await tables.dropQueued(acknowledged)
    await tables.setState({ ...state, cursor: reply.cursor, acknowledged })
    const revived = await saveEdits(tables, nodesStillNeeded(request.edits, writes), now)
    if (revived.length > 0) return true
  }
  return state.edited > acknowledged || reply.cursor.taken < reply.cursor.seen
}

/**
 * Edits that bring back nodes which were deleted elsewhere while this browser added a mapping or edge to them. As with
 * any edit, the addition wins.
 */
function nodesStillNeeded(sent: Edit[], writes: Write[]): Edit[] {
  const lastEdits = new Map(sent.map((edit) => [idOf(edit), edit]))
  const needed = new Set(
    [...lastEdits.values()].flatMap(({ base, next }) => {
      if (base) return []
      return next?.kind === 'mapping' ? [next.nodeId] : next?.kind === 'edge' ? [next.from, next.to] : []
    }),
  )
  return writes.flatMap(({ row, before }) =>
    before && !row.record && needed.has(row.id) ? { next: before } : [],
  )
}

/**
 * Queues every record as new, for a replica that has lost data. Waiting edits lose their `base` too: the replica may
 * hold something older than that, which a three-way merge would take for a later change.
 */
async function queueEverything(tables: LocalTables, state: SyncState): Promise<void> {
  const rows = await tables.allRows()
  const waiting = await tables.queued(() => false)
  const deletions = new Map(waiting.filter(({ next }) => !next).map((edit) => [idOf(edit), edit.base]))
  await tables.dropQueued(state.clock)
  state.acknowledged = state.clock
  const edits: NumberedEdit[] = []
  const writes = rows.flatMap((row) => {
    const edit = row.record ? { next: row.record } : { base: deletions.get(row.id) }
    if (!edit.next && !edit.base) return []
    const n = (state.edited = ++state.clock)
    edits.push({ n, ...edit })
    return [{ row: { ...row, edited: n }, before: row.record }]
  })
  await tables.putRows(writes)
  await tables.queue(edits)
  await tables.setState({ ...state, cursor: startCursor })
}
