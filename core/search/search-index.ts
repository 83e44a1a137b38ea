import { getByID, insert, remove, search, type AnyOrama, type Results } from '@orama/orama'
import type { Relevance } from './bm25'
import { InvertedIndex } from './inverted-index'
import { createDatabase, type SearchDocument, type Where } from './orama-database'
import { subjectOfTask } from './query'
import { decodeIndex, encodeIndex, type SavedIndex } from './saved-index'

export interface SearchItem {
  id: string
  /** Such as project, phase, ticket, node or chat. */
  type: string
  projectId: string
  name: string
  content: string
  /** Any text that changes whenever the rest does. */
  version: string
  /** An inactive node: only `includeHidden` finds it. */
  hidden?: boolean
}

/** Scores depend only on the items that the filter admits, so those of two filters do not compare. */
export interface SearchFilter {
  projectId?: string
  types?: readonly string[]
  includeHidden?: boolean
}

export interface SearchOptions extends SearchFilter {
  limit: number
  /** Lets the last word, if no space follows it, also match the words that it starts. */
  prefix?: boolean
}

export interface SearchHit {
  id: string
  score: number
}

export const MAX_SEARCH_ITEMS = 250_000
const RELATED_ITEMS = 50
const FOR_QUERIES: Relevance = { k: 0.9, b: 0.9 }
/** Tasks are mostly about the long documents, which a high `b` ranks too low. */
const FOR_TASKS: Relevance = { k: 1.6, b: 0.5 }

/** The one search engine: the app's worker and the bridge each hold one. It keeps no text. */
export class SearchIndex {
  #index: InvertedIndex
  #database: AnyOrama

  private constructor(saved?: SavedIndex) {
    this.#index = new InvertedIndex(saved)
    this.#database = createDatabase(this.#index)
  }

  static empty(): SearchIndex {
    return new SearchIndex()
  }

  /** Reads from `bytes` in place, so leave them as they are. Throws `UnreadableIndexError`. */
  static load(bytes: Uint8Array): SearchIndex {
    return new SearchIndex(decodeIndex(bytes))
  }

  get size(): number {
    return this.#index.slots.count
  }

  /** Adds the item, or replaces the one with its id. */
  put({ id, version, type, projectId, hidden = false, name, content }: SearchItem): void {
    if (this.size >= MAX_SEARCH_ITEMS && !getByID(this.#database, id)) {
      throw new RangeError(
        `Search holds at most ${MAX_SEARCH_ITEMS.toLocaleString('en')} items, so "${name}" was not added. ` +
          'Delete projects or chats that you no longer need.',
      )
    }
    this.remove(id)
    const document: SearchDocument = { id, version, type, projectId, hidden, text: [name, content] }
    void insert(this.#database, document)
  }

  remove(id: string): void {
    void remove(this.#database, id)
    if (this.#index.slots.isWasteful) this.#compact()
  }

  /** Each item's version by id, to bring a loaded index up to date. */
  versions(): Map<string, string> {
    const { slots } = this.#index
    const versions = new Map<string, string>()
    slots.columns.ids.forEach((id, slot) => {
      if (slots.isLive(slot)) versions.set(id, slots.columns.versions[slot]!)
    })
    return versions
  }

  /** The items that hold any word of the query, best first. */
  search(query: string, options: SearchOptions): SearchHit[] {
    return this.#search(query, options, FOR_QUERIES).hits
  }

  /** The same, a list for each type. The list of the best item comes first. */
  searchByType(query: string, options: SearchOptions): SearchHit[][] {
    const { groups = [] } = this.#search(query, options, FOR_QUERIES, { properties: ['type'] })
    return groups.map(({ result }) => result)
  }

  /** The items that a task description, of any length, is most likely about, best first. */
  related(description: string, filter: SearchFilter, limit = RELATED_ITEMS): SearchHit[] {
    return this.#search(subjectOfTask(description), { ...filter, limit }, FOR_TASKS).hits
  }

  #search(query: string, options: SearchOptions, relevance: Relevance, groupBy?: { properties: string[] }) {
    const { projectId, types, includeHidden, prefix } = options
    const limit = Math.min(Math.floor(options.limit), this.size)
    // Orama answers an empty term with every document.
    if (!query || limit <= 0) return { hits: [], groups: [] }
    const where: Where = {
      ...(projectId !== undefined && { projectId: { eq: projectId } }),
      ...(types && { type: { in: [...types] } }),
      ...(!includeHidden && { hidden: false }),
    }
    // Only a word that ends the term counts as half typed.
    const term = prefix ? query : `${query} `
    const threshold = limit / this.size
    return search(this.#database, { term, where, relevance, limit, threshold, groupBy }) as Results<unknown>
  }

  /** Takes time in proportion to the whole index, so wait for a pause in the edits. */
  save(): Uint8Array<ArrayBuffer> {
    return encodeIndex(this.#compact())
  }

  #compact(): SavedIndex {
    const packed = this.#index.pack()
    this.#index = new InvertedIndex(packed)
    this.#database = createDatabase(this.#index)
    return packed
  }
}
