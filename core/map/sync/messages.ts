import type { Edit, MapRecord } from '../records'

/** An edit in a browser's outbox. `n` only grows, so the bridge can tell a repeat. */
export interface NumberedEdit extends Edit {
  n: number
}

/** Without a record, a deletion. */
export interface Change {
  id: string
  record?: MapRecord
}

/** How far a browser has followed the replica. Every change there gets the next revision. */
export interface Cursor {
  /**
   * The replica's epoch, and in `seen` its revision, when it last answered. If it no longer has those, it has lost
   * data.
   */
  epoch: string
  seen: number
  /** The browser has taken in the changes up to here. */
  taken: number
}

export const startCursor: Cursor = { epoch: '', seen: 0, taken: 0 }

export interface SyncRequest {
  /** The browser profile, whose tabs share one outbox. */
  writer: string
  cursor: Cursor
  edits: NumberedEdit[]
  /** Further edits wait, and follow at once. */
  hasMore?: boolean
}

export type SyncReply =
  /** `applied` is the `n` of the writer's last edit that is on disk. */
  | { lost: false; cursor: Cursor; applied: number; changes: Change[] }
  /** The replica no longer holds what the cursor stands for, and wants everything. Nothing was applied. */
  | { lost: true }

/** A message stops taking records at this size, so only a single large one makes it longer. */
export const pageLength = 1024 * 1024
