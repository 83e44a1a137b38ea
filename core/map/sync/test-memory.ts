import { newId } from '../new-records'
import type { MapRecord } from '../records'
import { answerSync, type Progress, type Replica } from './bridge-side'
import { nextRequest, takeReply, type LocalTables, type StoredRow, type SyncState } from './browser-side'
import type { Change, NumberedEdit, SyncReply, SyncRequest } from './messages'

// Both sides' storage in memory, for tests.

const living = (changes: Iterable<Change>): Record<string, MapRecord> =>
  Object.fromEntries([...changes].flatMap(({ id, record }) => (record ? [[id, record]] : [])))

export class MemoryTables implements LocalTables {
  #state: SyncState | undefined
  #rows = new Map<string, StoredRow>()
  outbox: NumberedEdit[] = []

  state = async () => this.#state
  setState = async (state: SyncState) => (this.#state = state)
  rows = async (ids: string[]) => ids.map((id) => this.#rows.get(id))
  allRows = async () => [...this.#rows.values()]
  putRows = async (writes: { row: StoredRow }[]) => writes.map(({ row }) => this.#rows.set(row.id, row))
  queue = async (edits: NumberedEdit[]) => (this.outbox = [...this.outbox, ...edits])
  dropQueued = async (upTo: number) => (this.outbox = this.outbox.filter(({ n }) => n > upTo))
  queued = async (isLast: (edit: NumberedEdit) => boolean) =>
    this.outbox.slice(0, this.outbox.findIndex(isLast) + 1 || undefined)

  records = () => living(this.#rows.values())

  copy(): MemoryTables {
    const copy = new MemoryTables()
    copy.#state = this.#state
    copy.#rows = new Map(this.#rows)
    copy.outbox = this.outbox
    return copy
  }
}

export class MemoryReplica implements Replica {
  progress: Progress = { epochs: {}, applied: {} }
  revision = 0
  readonly #epoch = `e${newId()}`
  #changes = new Map<string, Change & { revision: number }>()

  read = (id: string) => this.#changes.get(id)?.record
  records = () => living(this.#changes.values())

  /** Tiny pages, so that short histories meet paging too. */
  changesAfter = (after: number) =>
    [...this.#changes.values()].filter(({ revision }) => revision > after).slice(0, 2)

  commit(changes: Change[], writer: string, applied: number): void {
    for (const change of changes) {
      this.#changes.delete(change.id)
      this.#changes.set(change.id, { ...change, revision: ++this.revision })
    }
    this.progress = {
      epochs: { ...this.progress.epochs, [this.#epoch]: this.revision },
      applied: { ...this.progress.applied, [writer]: applied },
    }
  }

  reopened(): MemoryReplica {
    const copy = new MemoryReplica()
    copy.progress = this.progress
    copy.revision = this.revision
    copy.#changes = new Map(this.#changes)
    return copy
  }
}

/** Gives the length of each message. */
export async function syncFully(
  tables: LocalTables,
  bridge: Replica | ((request: SyncRequest) => SyncReply),
  now: number,
): Promise<number[]> {
  const lengths: number[] = []
  for (let more = true; more;) {
    const request = await nextRequest(tables, now)
    const reply = typeof bridge === 'function' ? bridge(request) : answerSync(bridge, request)
    lengths.push(JSON.stringify(request).length, JSON.stringify(reply).length)
    more = await takeReply(tables, request, reply, now)
  }
  return lengths
}
