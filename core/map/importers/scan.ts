import { whyBorrowed } from './borrowed'
import { groupCopies, mergeCopies, mergeReadings } from './copies'
import type { Format } from './format'
import { formats } from './formats'
import {
  isNode,
  type Offer,
  type OfferedItem,
  type OfferedPhase,
  type OfferedTicket,
  type WorkStatus,
} from './offer'
import { isPassedOver } from './paths'
import type { SourceTree } from './source-tree'
import { withBorrowedUnticked, withHistoryUnticked } from './ticks'

export interface ScanProgress {
  read: number
  total: number
}

export function formatOf(path: string, tree: SourceTree): Format | undefined {
  const owner = formats.find((format) => format.owns(path, tree))
  return owner && !isPassedOver(path) ? owner : undefined
}

/** Pauses after each file, so that its caller can show progress, do other work or stop. */
export function* scan(tree: SourceTree): Generator<ScanProgress, Offer> {
  const owned = new Map(formats.map((format) => [format, [] as string[]]))
  const progress = { read: 0, total: 0 }
  for (const [at, path] of tree.paths.entries()) {
    const format = formatOf(path, tree)
    if (format) owned.get(format)!.push(path)
    if (format) progress.total++
    if (at % 1000 === 999) yield progress
  }

  const found = new Map<string, OfferedItem>()
  for (const [format, paths] of owned) {
    for (const path of paths.sort(inReadingOrder)) {
      for (const item of withBorrowedUnticked(
        path,
        tree.attempt(path, () => format.read(path, tree)) ?? [],
        tree,
      )) {
        const earlier = found.get(item.key)
        if (!earlier) found.set(item.key, item)
        else if (isNode(earlier) && isNode(item) && (earlier.includedBy ?? item.includedBy))
          found.set(item.key, mergeReadings(earlier, item))
      }
      progress.read++
      yield progress
    }
  }
  // A test's fixture may be broken on purpose, so it is not reported.
  const unreadable = tree.unreadable
    .filter(({ source }) => !whyBorrowed(source, tree))
    .sort((a, b) => inReadingOrder(a.source, b.source))
  return { items: withHistoryUnticked(linked(withoutCopies(found))), unreadable }
}

const collator = new Intl.Collator('en', { numeric: true })

/** The root's files first, then task 2 before task 10. */
function inReadingOrder(a: string, b: string): number {
  return Number(a.includes('/')) - Number(b.includes('/')) || collator.compare(a, b)
}

function withoutCopies(found: Map<string, OfferedItem>): Map<string, OfferedItem> {
  for (const group of groupCopies([...found.values()].filter(isNode))) {
    const merged = mergeCopies(group)
    for (const { key } of group) found.set(key, merged)
  }
  return found
}

/** Drops tickets' links to items that are not offered, and gives each phase the status and tick of its tickets. */
function linked(byKey: Map<string, OfferedItem>): OfferedItem[] {
  const items = [...new Set(byKey.values())]
  const tasks = new Map(
    items.filter(({ kind }) => kind === 'ticket').map((item) => [anySpelling(item.key), item]),
  )
  const keysOf = (found: (OfferedItem | undefined)[]) => [
    ...new Set(found.flatMap((item) => item?.key ?? [])),
  ]
  const ticketsIn = new Map(items.map(({ key }) => [key, [] as OfferedTicket[]]))
  for (const item of items) if (item.kind === 'ticket') ticketsIn.get(item.phase)?.push(item)
  return items.map((item) => {
    if (item.kind === 'phase') {
      const tickets = ticketsIn.get(item.key)!
      const selected = item.selected || tickets.some((ticket) => ticket.selected)
      const statuses = tickets.filter((ticket) => ticket.selected === selected).map(({ status }) => status)
      return { ...item, selected, status: tickets.length > 0 ? phaseStatus(statuses) : item.status }
    }
    if (item.kind !== 'ticket') return item
    const nodes = item.nodes.map((key) => byKey.get(key)).filter((node) => node && isNode(node))
    const awaited = item.dependsOn
      .map((key) => byKey.get(key) ?? tasks.get(anySpelling(key)))
      .filter((other) => other?.kind === 'ticket' && other !== item)
    return { ...item, nodes: keysOf(nodes), dependsOn: keysOf(awaited) }
  })
}

/** `T007`, `t7` and `T-07` name one task. */
function anySpelling(key: string): string {
  const at = key.lastIndexOf('#')
  return (
    key.slice(0, at) +
    key
      .slice(at)
      .toLowerCase()
      .replace(/(?<=[a-z])[-_ ](?=\d)|(?<!\d)0{1,9}(?=\d)/g, '')
  )
}

function phaseStatus(statuses: WorkStatus[]): OfferedPhase['status'] {
  const live = statuses.filter((status) => status !== 'deferred' && status !== 'cancelled')
  if (live.every((status) => status === 'todo')) return 'planned'
  return live.every((status) => status === 'done') ? 'done' : 'active'
}
