import { Dexie, type EntityTable, type Table } from 'dexie'
import type { MapRecord } from '#core/map/records'
import type { Proposal } from '#core/map/review/proposal'
import type { StoredRow, SyncState } from '#core/map/sync/browser-side'
import type { NumberedEdit } from '#core/map/sync/messages'
import type { ChatText } from '#core/map/search-items'
import type { ChatSummary } from '#core/protocol/chat-calls'
import type { Project } from '#core/protocol/project-calls'

type InProject<Fields> = Fields & { projectId: string }

/** A record as it was until `stamp`. */
export interface PastVersion {
  id: string
  stamp: number
  record: MapRecord
  deletedAt?: number
}

export type Database = Dexie & {
  projects: EntityTable<Project, 'id'>
  mapRows: Table<InProject<StoredRow>, [projectId: string, id: string]>
  mapStates: Table<InProject<SyncState>, string>
  mapOutbox: Table<InProject<NumberedEdit>, [projectId: string, n: number]>
  mapHistory: Table<InProject<PastVersion>, [projectId: string, id: string, stamp: number]>
  /** What was typed into a form and not saved yet. */
  formDrafts: Table<unknown, string>
  /** Only what can be worked out again from the other tables. */
  caches: Table<unknown, string>
  chats: EntityTable<ChatSummary, 'id'>
  chatFiles: EntityTable<{ id: string; text: string; version: string }, 'id'>
  chatTexts: EntityTable<ChatText, 'id'>
  /** The bridge's, by project. */
  proposals: Table<Proposal[], string>
}

const format = 1

/** `refused` hears why it cannot be opened: at the start, or once another window has upgraded it. */
export function openDatabase(refused: (error: unknown) => void): Database {
  const database = new Dexie('vibeward') as Database
  // The version is the format version: a change of shape needs a new one with an upgrade.
  database.version(format).stores({
    projects: 'id',
    mapRows: '[projectId+id], [projectId+stamp]',
    mapStates: 'projectId',
    mapOutbox: '[projectId+n]',
    mapHistory: '[projectId+id+stamp], [projectId+deletedAt]',
    formDrafts: '',
    caches: '',
    chats: 'id, projectId',
    chatFiles: 'id, version',
    proposals: '',
    chatTexts: 'id, [id+version]',
  })
  // Chrome reports a commit before it is on disk. That will do for what the bridge can send again, but not for
  // a person's own change, which takes `projects` into its transaction. Dexie's option is for a whole database.
  database.use({
    stack: 'dbcore',
    create: (below) => ({
      ...below,
      transaction: (stores, mode, options) =>
        below.transaction(stores, mode, stores.includes('projects') ? { durability: 'strict' } : options),
    }),
  })
  // Dexie would open a newer database as it is. It counts its versions in tens.
  database.on(
    'ready',
    () => {
      const found = Math.floor(database.backendDB().version / 10)
      if (found <= format) return
      throw new Error(
        `This browser's data was written by a newer Vibeward (format ${found}; this one reads ${format}). It was left untouched: update Vibeward.`,
      )
    },
    true,
  )
  const open = () => void database.open().catch(refused)
  // Dexie closes it first, to let the other window through.
  database.on('versionchange', ({ newVersion }) => newVersion && queueMicrotask(open))
  open()
  return database
}
