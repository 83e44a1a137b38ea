import { diff3Merge } from 'node-diff3'
import { counterparts } from './counterparts'
import type { Conflict, MapRecord } from './records'

type Fields = Record<string, unknown>

/** Fields that Vibeward sets by itself. A conflict in one is settled without asking. */
const bookkeeping = new Set(['order', 'source', 'origin'])

/** Deep equality that ignores the order of keys, and takes a missing field and an undefined one as equal. */
export function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false
  return Object.keys({ ...a, ...b }).every((key) => isSame((a as Fields)[key], (b as Fields)[key]))
}

export function saysTheSame(a: MapRecord | undefined, b: MapRecord | undefined): boolean {
  return isSame(a && { ...a, updatedAt: 0 }, b && { ...b, updatedAt: 0 })
}

/**
 * Applies the edit from `base` to `next` to a record that may have become `current` meanwhile.
 * Where both changed the same thing, the edit's value stands and the other is kept in `conflicts`.
 * A change outlives a deletion that did not see it.
 */
export function mergeRecord(
  base: MapRecord | undefined,
  next: MapRecord | undefined,
  current: MapRecord | undefined,
): MapRecord | undefined {
  if (saysTheSame(base, current)) return next
  if (saysTheSame(base, next)) return current
  if (!next || !current) return next ?? current
  // With no common ancestor, as when refilling a lost replica, the later version stands.
  const [first, second] = !base && current.updatedAt > next.updatedAt ? [current, next] : [next, current]
  return mergeFields(base, first, second)
}

function mergeFields(base: MapRecord | undefined, first: MapRecord, second: MapRecord): MapRecord {
  const merged: Fields = {}
  const conflicts = mergeSets(base?.conflicts ?? [], first.conflicts ?? [], second.conflicts ?? [])
  for (const field of Object.keys({ ...first, ...second })) {
    if (field === 'conflicts' || field === 'updatedAt') continue
    const of = (record: Fields | undefined) => record?.[field]
    const [value, ...displaced] = mergeValues(of(base), of(first), of(second))
    if (value !== undefined) merged[field] = value
    if (displaced.length === 0 || bookkeeping.has(field)) continue
    const hasParts = field === 'content' || Array.isArray(value)
    conflicts.push({ field, value: displaced[0], ...(hasParts && { against: value }) })
  }
  const open = conflicts.filter(
    (conflict: Conflict, at) =>
      !isSame(conflict.value, merged[conflict.field]) &&
      conflicts.findIndex(({ field, value }) => field === conflict.field && isSame(value, conflict.value)) ===
        at,
  )
  if (open.length > 0) merged.conflicts = open
  return { ...merged, updatedAt: Math.max(first.updatedAt, second.updatedAt) } as MapRecord
}

/** One value, or the two that conflict. */
function mergeValues(base: unknown, first: unknown, second: unknown): unknown[] {
  if (isSame(first, second) || isSame(base, second)) return [first]
  if (isSame(base, first)) return [second]
  if (Array.isArray(first) && Array.isArray(second)) {
    const items: unknown[] = Array.isArray(base) ? base : []
    const areIds = items.every((item) => typeof item === 'string')
    return areIds ? [mergeSets<unknown>(items, first, second)] : mergeLists(items, first, second)
  }
  const areTexts = typeof base === 'string' && typeof first === 'string' && typeof second === 'string'
  return areTexts ? mergeTexts(base, first, second) : [first, second]
}

/** Both versions of a conflict hold the changes that did merge, so choosing one loses none of those. */
function mergeTexts(base: string, first: string, second: string): string[] {
  const regions = diff3Merge(first.split('\n'), base.split('\n'), second.split('\n'))
  const version = (side: 'a' | 'b') => regions.flatMap(({ ok, conflict }) => ok ?? conflict[side]).join('\n')
  return regions.some(({ conflict }) => conflict) ? [version('a'), version('b')] : [version('a')]
}

/** For items that are only ever added and removed. */
function mergeSets<Item>(base: Item[], first: Item[], second: Item[]): Item[] {
  const has = (list: Item[], item: Item) => list.some((other) => isSame(item, other))
  const merged = first.filter((item) => has(second, item) || !has(base, item))
  second.forEach((item, at) => {
    if (!has(base, item) && !has(first, item)) merged.splice(at, 0, item)
  })
  return merged
}

/** For items that are edited, such as criteria and checks: each is followed through both edits, and merged. */
function mergeLists(base: unknown[], first: unknown[], second: unknown[]): unknown[][] {
  const [inFirst, inSecond] = [counterparts(base, first), counterparts(base, second)]
  const versionsOf = (from: number): unknown[] => {
    const [mine, theirs] = [first[inFirst[from] ?? -1], second[inSecond[from] ?? -1]]
    if (mine && theirs) return mergeItem(base[from] as Fields, mine as Fields, theirs as Fields)
    return [mine ?? theirs].filter((left) => left && !isSame(left, base[from]))
  }
  const [mine, theirs] = [
    { items: first, places: inFirst },
    { items: second, places: inSecond },
  ]
  // The order is that of the side that changed it.
  const [leading, following] =
    isReordered(inSecond) && !isReordered(inFirst) ? [theirs, mine] : [mine, theirs]
  const led = leading.items.map((item, at) => {
    const from = leading.places.indexOf(at)
    return from < 0 ? [item] : versionsOf(from)
  })
  // What only the other side has goes after the item that it follows there.
  const merged = [...led]
  let gap = 0
  following.items.forEach((item, at) => {
    const from = following.places.indexOf(at)
    const shared = led[leading.places[from] ?? leading.items.findIndex((other) => isSame(other, item))]
    if (shared) gap = merged.indexOf(shared) + 1
    else merged.splice(gap++, 0, from < 0 ? [item] : versionsOf(from))
  })
  const standing = merged.flatMap((versions) => versions.slice(0, 1))
  const displaced = merged.flatMap((versions) => versions.slice(-1))
  return isSame(standing, displaced) ? [standing] : [standing, displaced]
}

/** One item, or the two that conflict. */
function mergeItem(base: Fields, first: Fields, second: Fields): Fields[] {
  const fields = Object.keys({ ...first, ...second }).map(
    (field) => [field, mergeValues(base[field], first[field], second[field])] as const,
  )
  const version = (side: number) =>
    Object.fromEntries(fields.map(([field, values]) => [field, values.at(side)]))
  return [version(0), version(-1)]
}

function isReordered(places: (number | undefined)[]): boolean {
  const kept = places.filter((place) => place !== undefined)
  return kept.some((place, at) => place < (kept[at - 1] ?? 0))
}
