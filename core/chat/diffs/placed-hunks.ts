import type { DiffLine } from './diff-lines'

/** A hunk, where it stands in a file now. Rows count from 0. */
export interface PlacedHunk {
  /** Its number in the diff. */
  hunk: number
  lines: DiffLine[]
  /** Its first and last changed row. A removal at the file's end stands on the row past it. */
  first: number
  last: number
  /** Each run of changed lines: where it begins, how many lines it added, and those it removed. */
  runs: { row: number; added: number; removed: string[] }[]
}

/** Finds a diff's hunks in a text that may have been edited since. One whose new lines were changed is left out. */
export function placeHunks(diff: DiffLine[], text: string[]): PlacedHunk[] {
  const hunks: DiffLine[][] = []
  for (const line of diff)
    if (line.kind !== 'hunk' && line.kind !== 'note') (hunks[line.hunk] ??= []).push(line)
  const placed: PlacedHunk[] = []
  let shift = 0

  function find(lines: DiffLine[], mayHaveMoved: boolean): number | undefined {
    const wanted = lines.filter(({ kind }) => kind !== 'removed')
    const [first] = wanted
    if (!first) return text.join('') === '' ? 0 : undefined
    const expected = first.new! - 1 + shift
    const texts = wanted.map((line) => line.text.replace(/^\uFEFF/, ''))
    const standsAt = (row: number) => texts.every((line, at) => text[row + at] === line)
    if (standsAt(expected)) return expected
    if (!mayHaveMoved) return undefined
    for (let distance = 1; distance <= Math.max(expected, text.length); distance++) {
      const moved = [distance, -distance].find((by) => standsAt(expected + by))
      if (moved === undefined) continue
      shift += moved
      return expected + moved
    }
    return undefined
  }

  for (const lines of Object.values(hunks)) {
    const isChanged = ({ kind }: DiffLine) => kind !== 'same'
    const [from, to] = [lines.findIndex(isChanged), lines.findLastIndex(isChanged) + 1]
    const core = lines.slice(from, to)
    // Context tells a hunk from similar ones. Try all of it, then either side alone, and no context only where the hunk
    // has not moved.
    for (const tried of [lines, lines.slice(from), lines.slice(0, to), core]) {
      const row = find(tried, tried === lines || tried.length > core.length)
      if (row === undefined) continue
      const runs = runsIn(tried, row)
      const last = runs.at(-1)
      if (last)
        placed.push({
          hunk: lines[0]!.hunk,
          lines: core,
          first: runs[0]!.row,
          last: last.row + Math.max(0, last.added - 1),
          runs,
        })
      break
    }
  }
  return placed
}

function runsIn(lines: DiffLine[], start: number): PlacedHunk['runs'] {
  const runs: PlacedHunk['runs'] = []
  let row = start
  for (const [at, { kind, text }] of lines.entries()) {
    if (kind !== 'same' && (lines[at - 1]?.kind ?? 'same') === 'same')
      runs.push({ row, added: 0, removed: [] })
    if (kind === 'removed') runs.at(-1)!.removed.push(text)
    else row++
    if (kind === 'added') runs.at(-1)!.added++
  }
  return runs
}
