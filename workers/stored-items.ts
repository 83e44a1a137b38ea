import type { Dexie } from 'dexie'
import { searchable, searchableProject, type ChatText, type Searchable } from '#core/map/search-items'
import type { StoredRow } from '#core/map/sync/browser-side'
import type { Project } from '#core/protocol/project-calls'

export type Item = Searchable & { id: string; projectId: string }

// In the index a record is `project/id`, a project `project/` and a chat `/id`.
export const keyOf = (projectId: string, id: string) => `${projectId}/${id}`

/** The app's tables, as far as Search reads them. */
export class StoredItems {
  constructor(private readonly database: Dexie) {}

  projects(): Promise<Project[]> {
    return this.database.table<Project>('projects').toArray()
  }

  /** Changes with every write to any map. */
  clocks(): Promise<unknown> {
    return this.database.table('mapStates').toArray()
  }

  rowsAfter(projectId: string, stamp: number, most: number): Promise<StoredRow[]> {
    const rows = this.database.table<StoredRow>('mapRows').where('[projectId+stamp]')
    return rows.between([projectId, stamp], [projectId, Infinity], false).limit(most).toArray()
  }

  /** From the keys of an index, so that no chat's text is read. */
  async chatVersions(): Promise<Map<string, string>> {
    const keys: unknown = await this.database.table('chatTexts').orderBy('[id+version]').keys()
    return new Map(keys as [id: string, version: string][])
  }

  async chat(id: string): Promise<(Item & { version: string }) | undefined> {
    const chat = await this.database.table<ChatText>('chatTexts').get(id)
    return chat && { ...chat, type: 'chat' }
  }

  async project({ id, name }: Project, mirrorIds: string[]): Promise<Item & { version: string }> {
    const rows = await this.database
      .table<StoredRow>('mapRows')
      .bulkGet(mirrorIds.map((mirrorId) => [id, mirrorId]))
    const mirrors = rows.flatMap((row) => (row?.record?.kind === 'node' ? row.record : []))
    return { ...searchableProject(name, mirrors), id, projectId: id }
  }

  async record(projectId: string, id: string): Promise<Item | undefined> {
    const item = searchable((await this.database.table<StoredRow>('mapRows').get([projectId, id]))?.record)
    return item && { ...item, id, projectId }
  }
}
