import { expose } from 'comlink'
import { Dexie } from 'dexie'
import { isLongEnough, mostResults, type ItemType } from '#core/map/search-items'
import { excerpt, type Excerpt } from '#core/search/excerpt'
import { LiveIndex } from './live-index'
import type { Item } from './stored-items'

export interface SearchResult {
  type: ItemType
  id: string
  projectId: string
  name: string
  excerpt: Excerpt
  inactive: boolean
}

export interface SearchAnswer {
  /** By type. The group of the best result comes first, so that Enter opens that one. */
  groups: SearchResult[][]
  /** Why some items may be missing. */
  problem: string | undefined
}

let announce = () => {}
// With no schema given, Dexie opens the database as the app declared it.
const live = new LiveIndex(new Dexie('vibeward'), () => announce())

const api = {
  /** `listener` is called whenever an answer may have become outdated. */
  onChange(listener: () => void): void {
    announce = listener
  },

  async search(query: string, type: ItemType | undefined): Promise<SearchAnswer> {
    if (!isLongEnough(query)) return { groups: [], problem: undefined }
    const options = { limit: mostResults, prefix: true, includeHidden: true, types: type && [type] }
    const toResult = ({ content, hidden = false, ...item }: Item) => ({
      ...item,
      inactive: hidden,
      excerpt: excerpt(content, query, { prefix: true }),
    })
    const groups = (await live.search(query, options)).map((items) => items.map(toResult))
    return { groups, problem: live.problem }
  },
}

export type SearchWorker = typeof api

expose(api)
