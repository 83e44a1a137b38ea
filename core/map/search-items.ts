import type { SearchItem } from '../search/search-index'
import { idFrom } from './new-records'
import type { MapNode, MapRecord } from './records'

// What Search covers, the same in the app, for agents and on the command line.

export const itemTypes = ['project', 'phase', 'ticket', 'node', 'chat'] as const
export type ItemType = (typeof itemTypes)[number]

export const mostResults = 20
export const shortestQuery = 2

export interface ChatText {
  id: string
  projectId: string
  name: string
  content: string
  /** Changes whenever the rest does. */
  version: string
}

export type Searchable = Pick<SearchItem, 'name' | 'content' | 'hidden'> & { type: ItemType }

export function isLongEnough(query: string): boolean {
  return Array.from(query.trim()).length >= shortestQuery
}

export function searchable(record: MapRecord | undefined): Searchable | undefined {
  if (!record || !('content' in record)) return undefined
  const more =
    record.kind === 'node'
      ? [record.summary, record.scopeName, record.source?.path]
      : record.kind === 'ticket'
        ? record.criteria.map(({ text }) => text)
        : []
  return {
    type: record.kind,
    name: record.name,
    content: [record.content, ...more].filter(Boolean).join('\n'),
    hidden: record.kind === 'node' && !record.active,
  }
}

export function searchableProject(name: string, mirrors: MapNode[]): Searchable & { version: string } {
  const content = mirrors
    .toSorted((a, b) => (a.order ?? -1) - (b.order ?? -1) || (a.id < b.id ? -1 : 1))
    .map((node) => node.content)
    .join('\n\n')
  return { type: 'project', name, content, version: idFrom(name, content) }
}
