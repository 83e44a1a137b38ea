import { scopeLevels } from '../../core/map/choices'
import { DocumentHistory } from '../../core/map/document-history'
import { edgesOf } from '../../core/map/links'
import { MapHeads } from '../../core/map/map-heads'
import { newEdge, newNode } from '../../core/map/new-records'
import { dayMs } from '../../core/map/overview'
import { inheritedFrom, suggest } from '../../core/map/suggestions'
import type { SearchIndex } from '../../core/search/search-index'
import { seededRandom, type RealDocument } from './corpus'

/** Suggestions when every signal but the text is noise, which is the most that those signals can cost. */
export function amongNoise(documents: RealDocument[], index: SearchIndex) {
  const random = seededRandom(3)
  const pick = <Item>(from: readonly Item[]) => from[Math.floor(random() * from.length)]
  const now = Date.now()
  const heads = new MapHeads()
  const nodeIds = documents.filter(() => random() < 0.1).map(({ id }) => id)
  const records = documents.flatMap((document) => [
    newNode({ ...document, updatedAt: now - random() * 60 * dayMs, scopeLevel: pick(scopeLevels) }),
    newEdge(document.id, 'depends_on', pick(documents).id),
    newEdge(document.id, 'related_to', pick(documents).id),
  ])
  for (const record of records) heads.apply(record.id, record)
  heads.apply('ticket', { kind: 'ticket', id: 'ticket', status: 'todo', nodeIds, content: '' } as any)
  const history = new DocumentHistory()
  return (description: string) => {
    const matches = index.related(description, {})
    const links = matches.slice(0, inheritedFrom).flatMap(({ id }) => edgesOf(heads, id))
    return suggest(heads, { description, matches, links, admits: () => true, history }).map(
      ({ node }) => node,
    )
  }
}
