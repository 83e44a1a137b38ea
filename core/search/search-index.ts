import type { Ranking } from './bm25'
import { InvertedIndex, type SearchFilter, type SearchItem } from './inverted-index'
import { OramaDatabase, type SearchHit } from './orama-database'
import { subjectOfTask } from './query'
import { decodeIndex, encodeIndex, type SavedIndex } from './saved-index'
import { Slots } from './slots'
import { Vocabulary } from './vocabulary'

export interface SearchOptions extends SearchFilter {
  limit: number
  /** Lets the last word, if no space follows it, also match the words that it starts. */
  prefix?: boolean
}

export const MAX_SEARCH_ITEMS = 250_000
const RELATED_ITEMS = 50

/** The one search engine: the app's worker and the bridge each hold one. It keeps no text. */
export class SearchIndex {
  #database: OramaDatabase

  private constructor(index: InvertedIndex) {
    this.#database = new OramaDatabase(index)
  }

  static empty(): SearchIndex {
    return new SearchIndex(new InvertedIndex())
  }

  /** Reads from `bytes` in place, so leave them as they are. Throws `UnreadableIndexError`. */
  static load(bytes: Uint8Array): SearchIndex {
    return new SearchIndex(open(decodeIndex(bytes)))
  }

  get size(): number {
    return this.#database.index.slots.count
  }

  /** Adds the item, or replaces the one with its id. */
  put(item: SearchItem): void {
    if (this.size >= MAX_SEARCH_ITEMS && !this.#database.has(item.id)) {
      throw new RangeError(
        `Search holds at most ${MAX_SEARCH_ITEMS.toLocaleString('en')} items, so "${item.name}" was not added. ` +
          'Delete projects or chats that you no longer need.',
      )
    }
    this.remove(item.id)
    this.#database.insert(item)
  }

  remove(id: string): void {
    if (!this.#database.has(id)) return
    this.#database.remove(id)
    if (this.#database.index.slots.isWasteful) this.#compact()
  }

  /** Each item's version by id, to bring a loaded index up to date. */
  versions(): Map<string, string> {
    const { slots } = this.#database.index
    const versions = new Map<string, string>()
    slots.columns.ids.forEach((id, slot) => {
      if (slots.isLive(slot)) versions.set(id, slots.columns.versions[slot]!)
    })
    return versions
  }

  /** The items that hold any word of the query, best first. */
  search(query: string, options: SearchOptions): SearchHit[] {
    return this.#search(query, options, 'lookUp')
  }

  /** The items that a task description, of any length, is most likely about, best first. */
  related(description: string, filter: SearchFilter, limit = RELATED_ITEMS): SearchHit[] {
    return this.#search(subjectOfTask(description), { ...filter, limit }, 'task')
  }

  #search(query: string, options: SearchOptions, ranking: Ranking): SearchHit[] {
    const limit = Math.min(Math.floor(options.limit), this.size)
    const request = { filter: options, ranking, limit, prefix: options.prefix ?? false }
    // Orama answers an empty term with every document.
    return query && limit > 0 ? this.#database.search(query, request) : []
  }

  /** Takes time in proportion to the whole index, so wait for a pause in the edits. */
  save(): Uint8Array<ArrayBuffer> {
    return encodeIndex(this.#compact())
  }

  #compact(): SavedIndex {
    const { slots, vocabulary } = this.#database.index
    const moved = slots.count < slots.length ? slots.compacted() : undefined
    const packed = { columns: (moved?.slots ?? slots).columns, vocabulary: vocabulary.pack(moved?.newSlots) }
    this.#database = new OramaDatabase(open(packed))
    return packed
  }
}

function open({ columns, vocabulary }: SavedIndex): InvertedIndex {
  return new InvertedIndex(new Slots(columns), new Vocabulary(vocabulary))
}
