export interface Ordered {
  id: string
  order: number
}

/** Beside another item. */
export interface Beside {
  id: string
  side: 'before' | 'after'
}

const smallestGap = 1e-6

/** By `order`, then by id: two browsers may give two items the same number, and must still sort them alike. */
export function inOrder<Item extends Ordered>(items: Item[]): Item[] {
  return items.toSorted((a, b) => a.order - b.order || (a.id < b.id ? -1 : 1))
}

export function orderAfter(items: Ordered[]): number {
  return items.reduce((last, { order }) => Math.max(last, order), 0) + 1
}

/** The new numbers that put an item of a sorted list in a place. Its neighbours get one only if there is no room. */
export function ordersToMove(sorted: Ordered[], id: string, place: Beside): Map<string, number> {
  const others = sorted.filter((item) => item.id !== id)
  const beside = others.findIndex((item) => item.id === place.id)
  const at = beside + Number(place.side === 'after')
  if (beside < 0 || sorted[at]?.id === id) return new Map()
  const low = others[at - 1]?.order ?? others[0]!.order - 2
  let end = at
  const step = () => (end < others.length ? (others[end]!.order - low) / (end - at + 2) : 1)
  while (step() < smallestGap) end++
  const ids = [id, ...others.slice(at, end).map((item) => item.id)]
  return new Map(ids.map((moved, index) => [moved, low + step() * (index + 1)]))
}
