import { searchableText } from '#core/chat/searchable-text'
import { mostResults } from '#core/map/search-items'
import { excerpt } from '#core/search/excerpt'
import { SearchIndex } from '#core/search/search-index'
import { orUndefined } from '#core/text/or-undefined'
import { pacer } from '../base/pacer'
import type { Chats } from '../chats/chats'
import { readChat } from '../chats/storage/chat-bytes'
import type { Found } from '../map/spec-map'

const keptForMs = 10 * 60_000
const indexes = new Map<string, { index: SearchIndex; expiry: NodeJS.Timeout }>()

/** Kept between searches, and dropped when they stop: the app has an index of its own. */
function indexOf(projectId: string): SearchIndex {
  const kept = indexes.get(projectId) ?? {
    index: SearchIndex.empty(),
    expiry: setTimeout(() => indexes.delete(projectId), keptForMs).unref(),
  }
  kept.expiry.refresh()
  indexes.set(projectId, kept)
  return kept.index
}

export async function searchChats(chats: Chats, projectId: string, query: string): Promise<Found[]> {
  const pace = pacer()
  function textOf(id: string): Promise<string> {
    const stored = chats.library.find(id)
    // One that cannot be read is still found by name, and opening it says what is wrong.
    const text = stored && orUndefined(() => readChat(chats.library.pathOf(stored)).text)
    return searchableText(text ?? '', pace)
  }

  const index = indexOf(projectId)
  const listed = new Map(chats.list(projectId).map((summary) => [summary.id, summary]))
  const versions = index.versions()
  for (const id of versions.keys()) if (!listed.has(id)) index.remove(id)
  for (const { id, name, updatedAt } of listed.values()) {
    const version = `${updatedAt} ${name}`
    if (versions.get(id) === version) continue
    index.put({ id, type: 'chat', projectId, name, content: await textOf(id), version })
  }
  const found: Found[] = []
  for (const { id } of index.search(query, { limit: mostResults, prefix: true })) {
    const { text } = excerpt(await textOf(id), query, { prefix: true })
    found.push({ type: 'chat', id, name: listed.get(id)?.name ?? '', excerpt: text })
  }
  return found
}
