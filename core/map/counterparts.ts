import { groupBy } from './group-by'

/** Two texts that share this much of their wording are one text, reworded. */
const alike = 0.5
/** Comparing each with each is quadratic, and nobody rewords this many by hand. */
const mostCompared = 10_000

/**
 * Where each item of `before` is in `after`, or undefined if it was removed. Items have no ids, so a changed one
 * is known by its wording or, failing that, by standing where the old one stood.
 */
export function counterparts(before: unknown[], after: unknown[]): (number | undefined)[] {
  const unchanged = groupBy([...after.keys()].reverse(), (at) => [identity(after[at])])
  const found = before.map((item) => unchanged.get(identity(item))?.pop())
  const taken = new Set(found)
  const lost = () => [...before.keys()].filter((at) => found[at] === undefined)
  const fresh = () => [...after.keys()].filter((at) => !taken.has(at))
  function pair(from: number, to: number): void {
    if (found[from] !== undefined || taken.has(to)) return
    found[from] = to
    taken.add(to)
  }

  if (lost().length * fresh().length <= mostCompared) {
    const candidates = fresh().map((to) => ({ to, pieces: piecesOf(after[to]) }))
    const pairs = lost().flatMap((from) => {
      const old = candidates.length > 0 ? piecesOf(before[from]) : new Set<string>()
      return candidates.map(({ to, pieces }) => ({ from, to, score: overlap(old, pieces) }))
    })
    for (const { from, to, score } of pairs.sort((a, b) => b.score - a.score))
      if (score >= alike) pair(from, to)
  }

  // What is left is paired only if as many came as went after the same neighbour.
  for (let from = 0; from < before.length; from++) {
    if (found[from] !== undefined) continue
    const start = (found[from - 1] ?? -1) + 1
    let went = 0
    let came = 0
    while (from + went < before.length && found[from + went] === undefined) went++
    while (start + came < after.length && !taken.has(start + came)) came++
    if (went === came) for (let step = 0; step < went; step++) pair(from + step, start + step)
    from += went
  }
  return found
}

/** The same for equal items, whatever the order of their keys. */
export function identity(item: unknown): string {
  if (typeof item !== 'object' || item === null) return String(item)
  const fields = Object.entries(item).filter(([, value]) => value !== undefined)
  return JSON.stringify(fields.sort(([a], [b]) => (a < b ? -1 : 1)))
}

/** The runs of three characters in an item's texts, which need no spaces between words. */
function piecesOf(item: unknown): Set<string> {
  const values = typeof item === 'object' && item !== null ? Object.values(item) : [item]
  const text = ` ${values.filter((value) => typeof value === 'string').join(' ')} `
    .toLowerCase()
    .slice(0, 2000)
  return new Set(Array.from({ length: text.length - 2 }, (_, at) => text.slice(at, at + 3)))
}

function overlap(a: Set<string>, b: Set<string>): number {
  const shared = [...a].filter((piece) => b.has(piece)).length
  return (2 * shared) / (a.size + b.size || 1)
}
