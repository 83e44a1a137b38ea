import type { StructuredPatchHunk } from 'diff'
import { editsBetween, type LineEdit } from './line-edits'

const contextLines = 3

const signed = (sign: string, lines: string[]) =>
  lines.flatMap((line) =>
    line.endsWith('\n') ? sign + line.slice(0, -1) : [sign + line, '\\ No newline at end of file'],
  )

/** The hunks of a unified diff, from the same line diff that merges use. */
export function hunksBetween(before: string[], after: string[]): StructuredPatchHunk[] {
  const groups: LineEdit[][] = []
  for (const edit of editsBetween(before, after)) {
    const group = groups.at(-1)
    if (group && edit.from - (group.at(-1)?.to ?? 0) <= 2 * contextLines) group.push(edit)
    else groups.push([edit])
  }
  let shift = 0
  return groups.map((edits) => {
    const start = Math.max(0, (edits[0]?.from ?? 0) - contextLines)
    const end = Math.min(before.length, (edits.at(-1)?.to ?? 0) + contextLines)
    const lines = edits.flatMap(({ from, to, lines }, at) => [
      signed(' ', before.slice(edits[at - 1]?.to ?? start, from)),
      signed('-', before.slice(from, to)),
      signed('+', lines),
    ])
    const growth = edits.reduce((sum, { from, to, lines }) => sum + lines.length - (to - from), 0)
    const newStart = start + shift + 1
    shift += growth
    return {
      oldStart: start + 1,
      oldLines: end - start,
      newStart,
      newLines: end - start + growth,
      lines: [...lines, signed(' ', before.slice(edits.at(-1)?.to, end))].flat(),
    }
  })
}
