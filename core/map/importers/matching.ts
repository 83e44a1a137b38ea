import { readFingerprint } from '../fingerprint'
import { groupBy } from '../group-by'
import type { Head } from '../heads'
import type { MapHeads } from '../map-heads'
import { contentDigestOf } from './imported-fields'
import { isNode, type OfferedItem } from './offer'

export type ImportedHead = Head<'node' | 'phase' | 'ticket'>

export function importedHeads(heads: MapHeads): ImportedHead[] {
  return [...heads.list('node'), ...heads.list('phase'), ...heads.list('ticket')].filter(
    (head) => head.source,
  )
}

export const recordKindOf = (item: OfferedItem) =>
  item.kind === 'phase' || item.kind === 'ticket' ? item.kind : 'node'

const textOf = ({ source }: ImportedHead) => readFingerprint(source!.hash).fields[0]
const unnumbered = (name: string) => name.replace(/^\S*\d\S*\s+/, '')

/** The record that each item became before, by the item's key. No record is given to two items. */
export function matchRecords(items: OfferedItem[], heads: MapHeads): Map<string, ImportedHead> {
  const free = new Set(importedHeads(heads).sort((a, b) => (a.id < b.id ? -1 : 1)))
  const matched = new Map<string, ImportedHead>()

  /** One round: each unmatched item takes a free record of its kind whose `markOf` is among the item's `marksOf`. */
  function pair(marksOf: (item: OfferedItem) => string[], markOf: (head: ImportedHead) => string): void {
    const marked = groupBy([...free], (head) => [`${head.kind} ${markOf(head)}`])
    for (const item of marked.size > 0 ? items : []) {
      if (matched.has(item.key)) continue
      const candidates = marksOf(item).map((mark) => marked.get(`${recordKindOf(item)} ${mark}`))
      const head = candidates.find((found) => found?.length)?.shift()
      if (head && free.delete(head)) matched.set(item.key, head)
    }
  }

  // Inserting a task renumbers those below it, and so changes their keys. So tickets are matched by their text first.
  pair(
    (item) => [item.kind === 'ticket' ? item.key + contentDigestOf(item) : item.key],
    (head) => head.source!.key + (head.kind === 'ticket' ? textOf(head) : ''),
  )
  pair(
    (item) => (item.kind === 'ticket' ? [item.source + contentDigestOf(item) + unnumbered(item.name)] : []),
    (head) => head.source!.path + textOf(head) + unnumbered(head.name),
  )
  // Its text changed, or another copy of the rule was imported first.
  pair(
    ({ key, copies }) => [key, ...copies],
    ({ source }) => source!.key,
  )
  // The file was moved or renamed.
  pair(
    (item) => {
      if (!isNode(item)) return item.kind === 'tech' ? [] : [contentDigestOf(item) + item.name]
      return item.field ? [] : [contentDigestOf(item)]
    },
    (head) => (head.kind === 'node' ? `${head.mirrors ?? ''}${textOf(head)}` : textOf(head) + head.name),
  )
  // A phase whose folder was renamed has a new key and name. It is found through the tickets that were in it.
  const tickets = groupBy(items, (item) => (item.kind === 'ticket' ? [item.phase] : []))
  const formerPhase = ({ key }: OfferedItem) => heads.get('ticket', matched.get(key)?.id ?? '')?.phaseId ?? []
  pair(
    ({ key }) => tickets.get(key)?.flatMap(formerPhase) ?? [],
    ({ id }) => id,
  )
  return matched
}
