import type { MapHeads } from './map-heads'
import { mostResults } from './search-items'

/** This many results are reserved for history, or a finished ticket could not be found even by its name. */
const keptForHistory = 5

/** Whether a node, ticket or phase is about work that is over. */
export function isHistory(heads: MapHeads, id: string): boolean {
  const node = heads.get('node', id)
  if (node) return heads.knowledgeOf(node) === 'history'
  const { status } = heads.get('ticket', id) ?? heads.get('phase', id) ?? {}
  return status === 'done' || status === 'cancelled'
}

/** One page of search results from a longer ranking: what is current, then history. */
export function withHistoryLast<Hit>(ranked: Hit[], isPast: (hit: Hit) => boolean): Hit[] {
  const kept = Math.min(keptForHistory, ranked.slice(0, mostResults).filter(isPast).length)
  const current = ranked.filter((hit) => !isPast(hit)).slice(0, mostResults - kept)
  return [...current, ...ranked.filter(isPast)].slice(0, mostResults)
}
