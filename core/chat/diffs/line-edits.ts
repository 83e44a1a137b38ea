import { diffArrays } from 'diff'

/** Lines `from` up to `to`, counted from 0, become `lines`. A line includes its ending. */
export interface LineEdit {
  from: number
  to: number
  lines: string[]
}

/** Why a change cannot be made, as words that follow the file's name. */
export class Conflict extends Error {}

const longestDiffMs = 1000
/** How far apart two edits may be that are the same but for where a diff chose to put them. */
const furthestSlide = 100

export function linesOf(text: string): string[] {
  return text === '' ? [] : text.split(/(?<=\n)/)
}

/** Git may show a file with other line endings than it has on disk, so they never make a difference. */
export function withLf(text: string): string {
  return text.replaceAll('\r\n', '\n')
}

function isCrlf(lines: string[]): boolean {
  return (
    lines.filter((line) => line.endsWith('\r\n')).length * 2 >
    lines.filter((line) => line.endsWith('\n')).length
  )
}

export function editsBetween(before: string[], after: string[]): LineEdit[] {
  const shorter = Math.min(before.length, after.length)
  let [at, end] = [0, 0]
  while (at < shorter && before[at] === after[at]) at++
  while (end < shorter - at && before.at(-1 - end) === after.at(-1 - end)) end++
  const [old, next] = [before.slice(at, before.length - end), after.slice(at, after.length - end)]
  // Lines that only one side has cannot match, so they are left out of the diff. A rewritten file is then compared
  // quickly.
  const [inOld, inNext] = [sharedPlaces(old, next), sharedPlaces(next, old)]
  const parts = diffArrays(
    inOld.map((place) => old[place]),
    inNext.map((place) => next[place]),
    { timeout: longestDiffMs },
  )

  const edits: LineEdit[] = []
  let [oldFrom, nextFrom, oldCount, nextCount] = [0, 0, 0, 0]
  function match(oldAt = old.length, nextAt = next.length): void {
    if (oldAt > oldFrom || nextAt > nextFrom)
      edits.push({ from: at + oldFrom, to: at + oldAt, lines: next.slice(nextFrom, nextAt) })
    oldFrom = oldAt + 1
    nextFrom = nextAt + 1
  }
  for (const { count, added, removed } of parts ?? []) {
    if (added) nextCount += count
    else if (removed) oldCount += count
    else for (let each = 0; each < count; each++) match(inOld[oldCount++], inNext[nextCount++])
  }
  match()
  return edits
}

/** Where `lines` has those that `others` has too. */
function sharedPlaces(lines: string[], others: string[]): number[] {
  const known = new Set(others)
  return [...lines.keys()].filter((place) => known.has(lines[place] ?? ''))
}

/** The edits are in order, and do not overlap. */
function applyEdits(lines: string[], edits: LineEdit[]): string[] {
  const pieces = edits.flatMap((edit, at) => [lines.slice(edits[at - 1]?.to ?? 0, edit.from), edit.lines])
  return [...pieces, lines.slice(edits.at(-1)?.to ?? 0)].flat()
}

/** In a file with both endings, a few lines may lean the other way than the whole. They are then found as they are. */
function wasConverted(model: string[], current: string[]): boolean {
  const hasEndings = (lines: string[]) => lines[0]?.endsWith('\n')
  if (!hasEndings(current) || !hasEndings(model) || isCrlf(current) === isCrlf(model)) return false
  const [exact, plain] = [new Set(current), new Set(current.map(withLf))]
  const found = model.filter((line) => line.endsWith('\n') && plain.has(withLf(line)))
  return found.filter((line) => exact.has(line)).length * 2 <= found.length
}

/** Makes edits that were worked out on `model` in `current`, with its line endings if they are of another kind. */
export function editInKind(current: string[], edits: LineEdit[], model: string[]): string {
  const ending = isCrlf(current) ? '\r\n' : '\n'
  const converts = wasConverted(model, current)
  const inKind = edits.map((edit) =>
    converts ? { ...edit, lines: edit.lines.map((line) => line.replace(/\r?\n$/, ending)) } : edit,
  )
  return applyEdits(current, inKind)
    .map((line, at, all) => (at < all.length - 1 && !line.endsWith('\n') ? line + ending : line))
    .join('')
}

/**
 * A three-way merge: makes `edits` of `base` in `current`, which someone has edited since.
 * Unlike git's, it takes edits of neighbouring lines for no conflict.
 */
export function mergeEdits(base: string[], edits: LineEdit[], current: string[]): string {
  const plain = base.map(withLf)
  if (
    withLf(applyEdits(base, edits).join('')) === withLf(current.join('')) &&
    !isSame(plain, current.map(withLf))
  )
    return current.join('')
  const theirs = editsBetween(plain, current.map(withLf))
  const moved: LineEdit[] = []
  let [next, shift] = [0, 0]
  const pass = (other: LineEdit) => {
    shift += other.lines.length - (other.to - other.from)
    next++
  }

  for (const edit of edits) {
    let isMade = false
    for (let other: LineEdit | undefined; !isMade && (other = theirs[next]); pass(other)) {
      isMade = haveSameEffect(plain, other, { ...edit, lines: edit.lines.map(withLf) })
      if (isMade) continue
      if (!clash(edit, other) && other.from >= edit.to) break
      if (!clash(edit, other) || slidesAbove(edit, other, plain, theirs[next - 1])) continue
      throw new Conflict(`was edited since, at line ${Math.max(edit.from, other.from) + shift + 1}`)
    }
    if (!isMade) moved.push({ ...edit, from: edit.from + shift, to: edit.to + shift })
  }
  return editInKind(current, moved, base)
}

const isSame = (a: string[], b: string[]) => a.length === b.length && a.every((line, at) => line === b[at])

function clash(edit: LineEdit, other: LineEdit): boolean {
  // Where both add lines at one place, nothing says which come first.
  if (edit.from === edit.to && other.lines.length > other.to - other.from)
    return other.from <= edit.to && edit.from <= other.to
  return other.from < edit.to && edit.from < other.to
}

export function haveSameEffect(base: string[], a: LineEdit, b: LineEdit): boolean {
  if (Math.abs(a.from - b.from) > furthestSlide) return false
  const [from, to] = [Math.min(a.from, b.from), Math.max(a.to, b.to)]
  const result = (edit: LineEdit) => base.slice(from, edit.from).concat(edit.lines, base.slice(edit.to, to))
  return isSame(result(a), result(b))
}

/**
 * Whether an insertion could be moved up. A diff shows lines that were added above similar ones as added in the middle
 * of those.
 */
function slidesAbove(
  { from }: LineEdit,
  other: LineEdit,
  base: string[],
  previous: LineEdit | undefined,
): boolean {
  if (other.from !== other.to || other.from <= from || (previous?.to ?? 0) > from) return false
  const passed = base.slice(from, other.from)
  return isSame(passed, passed.concat(other.lines).slice(-passed.length))
}
