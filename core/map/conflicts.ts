import { diffArrays } from 'diff'
import { counterparts, identity } from './counterparts'
import { isSame } from './merge'
import type { Conflict, MapRecord } from './records'

export type Choice = 'current' | 'other' | 'both'

/** Lines of a text, or items of a list. Without `other`, nobody disputes them. */
export interface Passage {
  current: unknown[]
  other?: unknown[]
}

interface Difference {
  from: number
  to: number
  added: unknown[]
}

/** Past this many differing lines, two texts are compared as wholes. */
const maxEditLength = 2000

/** A name or a status is one value, so only one version of it can stay. */
export function canKeepBoth({ field, value }: Conflict): boolean {
  return field === 'content' || Array.isArray(value)
}

/**
 * Splits the field's current value into disputed and undisputed passages. Text that was written after the conflict is
 * undisputed.
 */
export function passagesOf(record: MapRecord, conflict: Conflict): Passage[] {
  const value = (record as Record<string, unknown>)[conflict.field]
  if (!canKeepBoth(conflict)) return [{ current: [value], other: [conflict.value] }]
  const [now, then] = [itemsOf(value), itemsOf(conflict.against ?? value)]
  const places = placesIn(now, then)
  const disputed = new Set<number>()
  const startingAt = new Map<number, Passage[]>()
  for (const { from, to, added } of differences(then, itemsOf(conflict.value))) {
    const own = places.slice(from, to).filter((at) => at !== undefined)
    const start = own[0] ?? (places.slice(0, from).findLast((at) => at !== undefined) ?? -1) + 1
    const passage = { current: own.map((at) => now[at]), other: added }
    startingAt.set(start, [...(startingAt.get(start) ?? []), passage])
    for (const at of own) disputed.add(at)
  }

  const passages: Passage[] = []
  for (let at = 0; at <= now.length; at++) {
    passages.push(...(startingAt.get(at) ?? []))
    if (at === now.length || disputed.has(at)) continue
    const last = passages.at(-1)
    if (last && !last.other) last.current.push(now[at])
    else passages.push({ current: [now[at]] })
  }
  return passages
}

/** Ends one conflict. Only the disputed passages change. */
export function settle<Settled extends MapRecord>(
  record: Settled,
  conflict: Conflict,
  choice: Choice,
): Settled {
  const others = record.conflicts?.filter((other) => !isSame(other, conflict)) ?? []
  const settled = { ...record, conflicts: others.length > 0 ? others : undefined }
  if (choice === 'current') return settled
  if (!canKeepBoth(conflict)) return { ...settled, [conflict.field]: conflict.value }
  const items = passagesOf(record, conflict).flatMap(({ current, other }) =>
    other ? [...(choice === 'both' ? current : []), ...other] : current,
  )
  return { ...settled, [conflict.field]: Array.isArray(conflict.value) ? items : items.join('\n') }
}

function itemsOf(value: unknown): unknown[] {
  if (typeof value === 'string') return value === '' ? [] : value.split('\n')
  return Array.isArray(value) ? value : []
}

/** Each says that the items of `before` from `from` up to `to` gave way to `added`. */
function differences(before: unknown[], after: unknown[]): Difference[] {
  const changes = diffArrays(before.map(identity), after.map(identity), { maxEditLength })
  if (!changes) return [{ from: 0, to: before.length, added: after }]
  const found: Difference[] = []
  let open: Difference | undefined
  let [from, at] = [0, 0]
  for (const { added, removed, count } of changes) {
    if (!added && !removed) open = undefined
    else if (!open) found.push((open = { from, to: from, added: [] }))
    if (open && added) open.added = after.slice(at, at + count)
    if (open && removed) open.to += count
    if (!added) from += count
    if (!removed) at += count
  }
  return found
}

/** Where each item of `then` is in `now`, reworded or not. */
function placesIn(now: unknown[], then: unknown[]): (number | undefined)[] {
  const places: (number | undefined)[] = []
  let next = 0
  for (const { from, to, added } of differences(then, now)) {
    while (places.length < from) places.push(next++)
    for (const at of counterparts(then.slice(from, to), added)) places.push(at === undefined ? at : next + at)
    next += added.length
  }
  while (places.length < then.length) places.push(next++)
  return places
}
