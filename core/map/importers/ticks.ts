import { featureFolderOf, finishedFeatures, isPastByPath } from '../history'
import { whyBorrowed } from './borrowed'
import { isNode, type OfferedItem, type OfferedNode, type OfferedTicket } from './offer'
import type { SourceTree } from './source-tree'

/** Unticks what was written for another project. Such a file gives no description or technology either. */
export function withBorrowedUnticked(path: string, items: OfferedItem[], tree: SourceTree): OfferedItem[] {
  const note = items.length > 0 && whyBorrowed(path, tree)
  if (!note) return items
  return items
    .filter((item) => item.kind !== 'tech' && !(isNode(item) && item.field))
    .map((item) => ({ ...item, selected: false, borrowed: true, note }))
}

/** Marks and unticks finished features, done tickets, and dated plans and reports. A rule is never history. */
export function withHistoryUnticked(items: OfferedItem[]): OfferedItem[] {
  const documents = items.filter(
    (item): item is OfferedNode => isNode(item) && item.kind !== 'rule' && !item.field,
  )
  const tickets = items.filter((item): item is OfferedTicket => item.kind === 'ticket')
  const finished = finishedFeatures(
    documents.map(({ source }) => source),
    tickets.filter(({ optional }) => !optional).map(({ source, status }) => ({ path: source, status })),
  )
  const isOfFinishedFeature = ({ source }: OfferedItem) => finished.has(featureFolderOf(source) ?? '')
  const past = new Set<OfferedItem>([
    ...documents.filter((item) => item.history || isOfFinishedFeature(item) || isPastByPath(item.source)),
    ...tickets.filter(
      (item) =>
        item.history || isOfFinishedFeature(item) || item.status === 'done' || item.status === 'cancelled',
    ),
  ])
  const phasesWithTickets = new Set(tickets.map(({ phase }) => phase))
  const openPhases = new Set(tickets.filter((ticket) => !past.has(ticket)).map(({ phase }) => phase))
  const isPast = (item: OfferedItem) =>
    item.kind !== 'phase'
      ? past.has(item)
      : !openPhases.has(item.key) && (item.history || phasesWithTickets.has(item.key))
  return items.map((item) =>
    isPast(item)
      ? { ...item, history: true, selected: false, ...(isNode(item) && { mentions: [] }) }
      : { ...item, history: undefined },
  )
}
