import { isSame } from '#core/map/merge'
import type { MapRecord } from '#core/map/records'
import type { LocalTables, Write } from '#core/map/sync/browser-side'
import type { Database } from './database'

const versionsKept = 100
const mapTables = ['mapRows', 'mapStates', 'mapOutbox', 'mapHistory'] as const
type MapTables = Pick<Database, (typeof mapTables)[number]>

/** Runs `work` on one project's map, all or nothing. An `edit` is a write that waits for the disk. */
export async function withMapTables<Result>(
  database: Database,
  mode: 'r' | 'rw' | 'edit',
  projectId: string,
  work: (tables: LocalTables) => Promise<Result>,
): Promise<Result> {
  const tables = mode === 'edit' ? [...mapTables, 'projects'] : mapTables
  try {
    return await database.transaction(mode === 'r' ? 'r' : 'rw', tables, async (within) =>
      work(tablesOf(within, projectId)),
    )
  } catch (error) {
    if (!isQuotaError(error)) throw error
    throw new Error(
      "This browser's storage is full, so the change was not stored. What was saved before is safe. Free some disk space, then try again.",
    )
  }
}

function tablesOf(within: MapTables, projectId: string): LocalTables {
  const { mapRows, mapStates, mapOutbox } = within
  const queuedUpTo = (n: number) =>
    mapOutbox.where('[projectId+n]').between([projectId, 0], [projectId, n], true, true)
  return {
    state: () => mapStates.get(projectId),
    setState: (state) => mapStates.put({ ...state, projectId }),
    rows: (ids) => mapRows.bulkGet(ids.map((id) => [projectId, id])),
    allRows: () => rowsAfter(within, projectId, 0).toArray(),
    async putRows(writes) {
      await mapRows.bulkPut(writes.map(({ row }) => ({ ...row, projectId })))
      await keepVersions(within, projectId, writes)
    },
    queued: (isLast) => queuedUpTo(Infinity).until(isLast, true).toArray(),
    queue: (edits) => mapOutbox.bulkAdd(edits.map((edit) => ({ ...edit, projectId }))),
    dropQueued: (n) => queuedUpTo(n).delete(),
  }
}

/** The rows written after a stamp, oldest first. */
export function rowsAfter({ mapRows }: MapTables, projectId: string, stamp: number) {
  return mapRows.where('[projectId+stamp]').between([projectId, stamp], [projectId, Infinity], false)
}

/** Oldest first. */
export function versionsOf({ mapHistory }: MapTables, projectId: string, id: string) {
  return mapHistory.where('[projectId+id+stamp]').between([projectId, id, 0], [projectId, id, Infinity])
}

async function keepVersions(within: MapTables, projectId: string, writes: Write[]): Promise<void> {
  // Switching a node on or off, or reordering, makes no version. Those would crowd out the edits that people look for.
  const written = (record?: MapRecord) => record && { ...record, updatedAt: 0, active: true, order: 0 }
  const versions = writes.flatMap(({ row: { id, stamp, record }, before }) =>
    before && 'content' in before && !isSame(written(before), written(record))
      ? { projectId, id, stamp, record: before, deletedAt: record ? undefined : stamp }
      : [],
  )
  if (versions.length === 0) return
  await within.mapHistory.bulkPut(versions)
  const keys = await Promise.all(versions.map(({ id }) => versionsOf(within, projectId, id).primaryKeys()))
  await within.mapHistory.bulkDelete(keys.flatMap((ofOne) => ofOne.slice(0, -versionsKept)))
}

/** A full disk aborts the transaction, and Dexie then wraps the cause. */
function isQuotaError(error: unknown): boolean {
  if (!(error instanceof Error)) return false
  return error.name === 'QuotaExceededError' || ('inner' in error && isQuotaError(error.inner))
}
