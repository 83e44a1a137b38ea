import { liveQuery, type Dexie } from 'dexie'
import { searchable } from '#core/map/search-items'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import type { Project } from '#core/protocol/project-calls'
import { messageOf } from '#core/text/message-of'
import { UnreadableIndexError } from '#core/search/saved-index'
import { SearchIndex, type SearchItem, type SearchOptions } from '#core/search/search-index'
import { keyOf, StoredItems, type Item } from './stored-items'

/** How far a project's rows have been indexed. */
interface Followed {
  stamp: number
  mirrorIds: Set<string>
  version?: string
}

interface Saved {
  bytes: Uint8Array
  followed: Map<string, Followed>
}

const cacheKey = 'search'
const rowsAtOnce = 500
const pauseMs = 1000
/** Saving costs time by the whole index, so it waits for this share of that in new text. */
const unsavedShare = 1 / 50
const mostKeptLength = 10_000_000

/** The index of all that this browser stores. It follows every tab's writes, and is saved for the next start. */
export class LiveIndex {
  problem: string | undefined
  readonly #stored: StoredItems
  #index = SearchIndex.empty()
  #followed = new Map<string, Followed>()
  #projects = new Map<string, Project>()
  #chatVersions = new Map<string, string>()
  /** The items of recent results, since the next keystroke mostly finds the same. */
  readonly #kept = new Map<string, Item>()
  #keptLength = 0
  #savedBytes = 0
  #unsavedLength = 0
  #changes = 0
  #saving: ReturnType<typeof setTimeout> | undefined
  /** So that neither an answer nor a saved index is ever half updated. */
  readonly #inOrder = oneAtATime()

  constructor(
    private readonly database: Dexie,
    private readonly onChange: () => void,
  ) {
    const stored = (this.#stored = new StoredItems(database))
    this.#update(() => this.#load())
    this.#follow(
      () => Promise.all([stored.projects(), stored.clocks()]),
      () => this.#catchUpOnMaps(),
    )
    this.#follow(
      () => stored.chatVersions(),
      () => this.#catchUpOnChats(),
    )
  }

  /** A list for each type, that of the best item first. */
  search(query: string, options: SearchOptions): Promise<Item[][]> {
    return this.#inOrder(async () => {
      const groups = this.#index.searchByType(query, options)
      await this.#keep(groups.flat().map(({ id }) => id))
      const isShown = ({ projectId }: Item) => this.#projects.has(projectId)
      return groups
        .map((hits) => hits.flatMap(({ id }) => this.#kept.get(id) ?? []).filter(isShown))
        .filter((items) => items.length > 0)
    })
  }

  #follow(watched: () => Promise<unknown>, catchUp: () => Promise<void>): void {
    // In turn, since the tables are known only once the database is open.
    this.#update(async () => {
      liveQuery(watched).subscribe({
        next: () => this.#update(catchUp),
        error: (error) => (this.problem = messageOf(error)),
      })
      await catchUp()
    })
  }

  /** Queues work that may change the index. If it does, searches are told, and a save may be planned. */
  #update(work: () => Promise<void>): void {
    this.#inOrder(async () => {
      const before = this.#changes
      await work()
      if (this.#changes === before) return
      this.onChange()
      clearTimeout(this.#saving)
      if (this.#unsavedLength <= this.#savedBytes * unsavedShare) return
      this.#saving = setTimeout(() => this.#update(() => this.#save()), pauseMs)
    }).catch((error: unknown) => (this.problem = messageOf(error)))
  }

  async #load(): Promise<void> {
    await this.database.open()
    const saved = await this.database.table<Saved>('caches').get(cacheKey)
    if (!saved) return
    try {
      this.#index = SearchIndex.load(saved.bytes)
    } catch (error) {
      if (error instanceof UnreadableIndexError) return
      throw error
    }
    this.#followed = saved.followed
    this.#savedBytes = saved.bytes.length
    for (const [key, version] of this.#index.versions()) {
      if (key.startsWith('/')) this.#chatVersions.set(key.slice(1), version)
    }
  }

  async #save(): Promise<void> {
    const saved: Saved = { bytes: this.#index.save(), followed: this.#followed }
    this.#savedBytes = saved.bytes.length
    this.#unsavedLength = 0
    // Without room for it, the next start is slower and nothing else.
    await this.database
      .table('caches')
      .put(saved, cacheKey)
      .catch(() => {})
  }

  async #catchUpOnMaps(): Promise<void> {
    this.problem = undefined
    this.#projects = new Map((await this.#stored.projects()).map((project) => [project.id, project]))
    for (const id of this.#followed.keys()) {
      if (this.#projects.has(id)) continue
      for (const key of this.#index.versions().keys())
        if (key.startsWith(keyOf(id, ''))) this.#put(key, undefined)
      this.#followed.delete(id)
    }
    for (const project of this.#projects.values()) await this.#catchUpOn(project)
  }

  async #catchUpOn(project: Project): Promise<void> {
    const projectId = project.id
    const followed = this.#followed.get(projectId) ?? { stamp: 0, mirrorIds: new Set() }
    this.#followed.set(projectId, followed)
    for (let count = rowsAtOnce; count === rowsAtOnce;) {
      const rows = await this.#stored.rowsAfter(projectId, followed.stamp, rowsAtOnce)
      for (const { id, record, stamp } of rows) {
        const item = searchable(record)
        this.#put(keyOf(projectId, id), item && { ...item, projectId, version: '' })
        if (record?.kind === 'node' && record.mirrors) followed.mirrorIds.add(id)
        else followed.mirrorIds.delete(id)
        followed.stamp = stamp
      }
      count = rows.length
    }
    const item = await this.#stored.project(project, [...followed.mirrorIds])
    if (item.version !== followed.version) this.#put(keyOf(projectId, ''), item)
    followed.version = item.version
  }

  async #catchUpOnChats(): Promise<void> {
    const versions = await this.#stored.chatVersions()
    for (const id of new Set([...this.#chatVersions.keys(), ...versions.keys()])) {
      if (versions.get(id) === this.#chatVersions.get(id)) continue
      const chat = await this.#stored.chat(id)
      this.#put(keyOf('', id), chat)
      if (chat) this.#chatVersions.set(id, chat.version)
      else this.#chatVersions.delete(id)
    }
  }

  #put(key: string, item: Omit<SearchItem, 'id'> | undefined): void {
    if (item) this.#index.put({ ...item, id: key })
    else this.#index.remove(key)
    this.#kept.delete(key)
    this.#unsavedLength += 200 + (item?.content.length ?? 0)
    this.#changes++
  }

  /** Reads the items that `#kept` lacks. */
  async #keep(keys: string[]): Promise<void> {
    if (this.#keptLength > mostKeptLength) {
      this.#kept.clear()
      this.#keptLength = 0
    }
    const keep = async (key: string) => {
      const item = await this.#read(key)
      if (item) this.#kept.set(key, item)
      this.#keptLength += item?.content.length ?? 0
    }
    await Promise.all(keys.filter((key) => !this.#kept.has(key)).map(keep))
  }

  #read(key: string): Promise<Item | undefined> {
    const [projectId = '', id = ''] = key.split('/')
    const project = this.#projects.get(projectId)
    if (!project) return this.#stored.chat(id)
    if (id) return this.#stored.record(projectId, id)
    return this.#stored.project(project, [...(this.#followed.get(projectId)?.mirrorIds ?? [])])
  }
}
