import type { Text } from '@codemirror/state'
import { parseHeader } from './header'
import { placedParts } from './reply/reply-parts'

/** Only the end of a chat is folded, since folding all of a very long one would be slow. */
const mostLines = 10_000
const folded = new Set(['tool', 'receipt', 'tokens'])

/** The first and last line, from 1, of each stretch of a chat that an editor shows as one line at first. */
export function foldsOf(text: Text, fromLine: number, isResponding: boolean): [number, number][] {
  const folds: [number, number][] = []
  if (text.line(1).text === '---') {
    let line = 2
    while (line < text.lines && text.line(line).text !== '---') line++
    if (line < text.lines && fromLine <= line) folds.push([1, line])
  }

  let start = Math.min(Math.max(fromLine, text.lines - mostLines), text.lines)
  while (start > 1 && !parseHeader(text.line(start).text)) start--
  const lines = [...text.iterLines(start)]
  const headers = lines.flatMap((line, at) => (parseHeader(line) ? [at] : []))
  for (const [index, at] of headers.entries()) {
    if (parseHeader(lines[at]!)?.kind !== 'Assistant') continue
    const parts = placedParts(lines.slice(at + 1, headers[index + 1]))
    // Text that is added at the end of a fold would take its last line out of it.
    if (isResponding && index >= headers.length - 2) parts.pop()
    for (const [number, { part, from, to }] of parts.entries()) {
      const before = parts[number - 1]
      // A run of them takes one line each, with no blank line between.
      const first = before && folded.has(before.part.kind) ? before.to : from
      if (folded.has(part.kind) && to - first > 1) folds.push([start + at + 1 + first, start + at + to])
    }
  }
  return folds.filter(([, last]) => last >= fromLine)
}
