import {
  create,
  insert,
  search,
  type AnyIndexStore,
  type AnyOrama,
  type IDocumentsStore,
  type IIndex,
  type Results,
  type SearchParams,
  type TokenScore,
} from '@orama/orama'
import { internalDocumentIDStore as ids } from '@orama/orama/components'
import { Bm25 } from './bm25'
import type { InvertedIndex } from './inverted-index'
import { halfTypedWords, queryWords } from './query'
import type { Group } from './slots'

export type SearchDocument = Group & { id: string; version: string; text: [name: string, content: string] }
export type Where = NonNullable<SearchParams<AnyOrama>['where']>

const filterSchema = { type: 'enum', projectId: 'enum', hidden: 'boolean' } as const
/** Name and content are one property, because BM25F scores them together. Orama groups by strings only. */
const schema = { ...filterSchema, type: 'string', text: 'string[]' } as const

/**
 * An Orama database whose tokenizer, index and documents store are ours. None of them is asynchronous, so no
 * call to it returns a promise. `index` must have no removed slots.
 */
export function createDatabase(index: InvertedIndex): AnyOrama {
  const { slots } = index
  let sharedIds: ids.InternalDocumentIDStore
  // Orama keeps an item's internal id when the item is replaced; the new version gets a new slot.
  const slotOf: (number | undefined)[] = []
  const internalIdOf: number[] = []
  /** What each filter that has been used admits, kept up to date. */
  const filters = new Map<string, { groups: Set<Group>; internalIds: Set<number> }>()
  const scorers = new Map<Set<number>, Bm25>()

  function link(internalId: number, slot: number): void {
    slotOf[internalId] = slot
    internalIdOf[slot] = internalId
  }

  function get(_store: unknown, id: ids.DocumentID): Group | undefined {
    const slot = slotOf[ids.getInternalDocumentId(sharedIds, id)]
    return slot === undefined ? undefined : slots.groupAt(slot)
  }

  /** Keeps what filters look at, and no text. */
  const documentsStore = {
    create(_orama, shared) {
      sharedIds = shared
      slots.columns.ids.forEach((id, slot) => link(ids.getInternalDocumentId(shared, id), slot))
      return { docs: {} }
    },
    count: () => slots.count,
    get,
    getMultiple: (store, wanted) => wanted.map((id) => get(store, id)),
    store(_store, _id, internalId, { id, version, type, projectId, hidden }: SearchDocument) {
      const knownGroups = slots.columns.groups.length
      const slot = slots.add(id, version, { type, projectId, hidden })
      link(internalId, slot)
      if (slots.columns.groups.length > knownGroups) filters.clear()
      for (const { groups, internalIds } of filters.values())
        if (groups.has(slots.groupAt(slot))) internalIds.add(internalId)
      scorers.clear()
      return true
    },
    remove(_store, _id, internalId) {
      slots.remove(slotOf[internalId]!)
      slotOf[internalId] = undefined
      for (const { internalIds } of filters.values()) internalIds.delete(internalId)
      scorers.clear()
      return true
    },
  } satisfies Partial<IDocumentsStore>

  function admitted(where: Where): Set<number> {
    const key = JSON.stringify(where)
    if (!filters.has(key)) {
      const groups = groupsWhere(slots.columns.groups, where)
      const internalIds = new Set(
        internalIdOf.filter((_, slot) => slots.isLive(slot) && groups.has(slots.groupAt(slot))),
      )
      filters.set(key, { groups, internalIds })
    }
    return filters.get(key)!.internalIds
  }

  const indexComponent = {
    create: () => ({ indexes: {}, vectorIndexes: {} }),
    getSearchableProperties: () => ['text'],
    getSearchablePropertiesWithTypes: () => schema,
    insert(_self, _data, _property, _id, internalId, text) {
      index.add(slotOf[internalId]!, ...(text as SearchDocument['text']))
    },
    searchByWhereClause: (_data, _tokenizer, where) => admitted(where as Where),
    /** `threshold` is the share of all documents to return. Knowing it, most of them need no score. */
    search(
      _data,
      term,
      tokenizer,
      _language,
      _properties,
      _exact,
      _tolerance,
      _boost,
      relevance,
      count,
      among = admitted({}),
      threshold = 1,
    ) {
      let bm25 = scorers.get(among)
      if (bm25?.relevance.k !== relevance.k || bm25.relevance.b !== relevance.b) {
        const admittedSlots: number[] = []
        for (const internalId of among) admittedSlots.push(slotOf[internalId]!)
        bm25 = new Bm25(slots, admittedSlots, relevance)
        scorers.set(among, bm25)
      }
      const best = index.best(
        tokenizer.tokenize(term),
        halfTypedWords(term),
        bm25,
        Math.round(threshold * count),
      )
      return best.slots.map((slot, at): TokenScore => [internalIdOf[slot]!, best.scores[at]!])
    },
  } satisfies Partial<IIndex<AnyIndexStore>>

  return create({
    schema,
    sort: { enabled: false },
    components: {
      tokenizer: { language: 'multilingual', normalizationCache: new Map(), tokenize: queryWords },
      index: indexComponent,
      documentsStore,
      getDocumentIndexId: ({ id }: SearchDocument) => id,
    },
  })
}

/** Orama's own index decides the filter, for the few groups instead of the many items. */
function groupsWhere(groups: Group[], where: Where): Set<Group> {
  const database: AnyOrama = create({ schema: filterSchema, sort: { enabled: false } })
  groups.forEach((group, number) => void insert(database, { ...group, id: String(number) }))
  const { hits } = search(database, { where, limit: groups.length }) as Results<Group>
  return new Set(hits.map(({ id }) => groups[Number(id)]!))
}
