import { diffWordsWithSpace } from 'diff'
import type { DiffLine } from '#core/chat/diffs/diff-lines'
import { groupBy } from '#core/map/group-by'
import { highlighterFor, type Span } from './highlight'

// Past this much, colouring would be felt.
const mostCharacters = 100_000
const longestLine = 1000
const leastInCommon = 0.4

type Range = [from: number, to: number]

/** Each line of code as spans, coloured by syntax, with the words that changed marked. */
export async function marksOf(lines: DiffLine[], language: string): Promise<Map<DiffLine, Span[]>> {
  const highlight = await highlighterFor(language)
  let room = mostCharacters
  const code = lines.filter(({ text }) => text.length <= longestLine && (room -= text.length + 1) > 0)
  const marks = new Map(code.map((line) => [line, [{ text: line.text, classes: '' }]]))

  // Each side of a hunk is parsed as one text, so that comments and strings may span lines.
  const sides = (['old', 'new'] as const).flatMap((side) => [
    ...groupBy(code, (line) => (line[side] === undefined ? [] : [String(line.hunk)])).values(),
  ])
  for (const side of sides) {
    const rows: Span[][] = [[]]
    for (const span of highlight?.(side.map(({ text }) => text).join('\n')) ?? [])
      if (span.text === '\n') rows.push([])
      else rows.at(-1)?.push(span)
    for (const [at, line] of side.entries()) if (rows[at]?.length) marks.set(line, rows[at])
  }

  for (const pair of replacedPairs(code)) {
    for (const [at, ranges] of changedWords(pair[0].text, pair[1].text).entries()) {
      const line = pair[at]
      if (line) marks.set(line, marked(marks.get(line) ?? [], ranges))
    }
  }
  return marks
}

/** Each removed line with the added line that stands in its place. */
function replacedPairs(lines: DiffLine[]): [DiffLine, DiffLine][] {
  let removed: DiffLine[] = []
  return lines.flatMap((line, at) => {
    if (line.kind !== 'added' && lines[at - 1]?.kind !== 'removed') removed = []
    if (line.kind === 'removed') removed.push(line)
    const partner = line.kind === 'added' ? removed.shift() : undefined
    return partner ? [[partner, line]] : []
  })
}

/** Of the old line and of the new. Nothing for lines that have little in common. */
function changedWords(before: string, after: string): Range[][] {
  const [old, next]: [Range[], Range[]] = [[], []]
  let [inOld, inNext, common] = [0, 0, 0]
  for (const { value, added, removed } of diffWordsWithSpace(before, after, { maxEditLength: 40 }) ?? []) {
    if (removed) old.push([inOld, inOld + value.length])
    else if (added) next.push([inNext, inNext + value.length])
    else common += value.trim().length
    if (!added) inOld += value.length
    if (!removed) inNext += value.length
  }
  return common >= leastInCommon * Math.min(before.trim().length, after.trim().length) && common > 0
    ? [old, next]
    : []
}

function marked(spans: Span[], ranges: Range[]): Span[] {
  let end = 0
  return spans.flatMap(({ text, classes }) => {
    const start = end
    end += text.length
    const cuts = [start, ...ranges.flat().filter((cut) => cut > start && cut < end), end]
    return cuts.slice(1).map((to, at) => {
      const from = cuts[at] ?? start
      const isChanged = ranges.some((range) => range[0] <= from && from < range[1])
      return {
        text: text.slice(from - start, to - start),
        classes: isChanged ? `${classes} diff-word` : classes,
      }
    })
  })
}
