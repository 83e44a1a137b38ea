import { readFileSync } from 'node:fs'
import { Conflict, editsBetween, linesOf, mergeEdits, withLf } from '#core/chat/diffs/line-edits'
import type { ParamsOf, ResultOf } from '#core/protocol/call'
import type { codeCalls } from '#core/protocol/neovim-calls'

type Call = typeof codeCalls.mergeUnsaved

/** The edits that put what a person typed back into a file that the agent has changed meanwhile. */
export function mergeUnsaved({ path, saved, text, row }: ParamsOf<Call>): ResultOf<Call> {
  const disk = linesOf(
    withLf(readFileSync(path, 'utf8'))
      .replace(/^\uFEFF/, '')
      .replace(/(?<!\n)$/, '\n'),
  )
  const [base, typed] = [linesOf(saved), linesOf(text)]
  const theirs = editsBetween(base, disk)
  if (theirs.length === 0) return undefined
  let merged: string[]
  try {
    merged = linesOf(mergeEdits(base, theirs, typed))
  } catch (error) {
    if (!(error instanceof Conflict)) throw error
    throw new Error(
      "You and the agent changed the same lines. The buffer keeps your text, and the file has the agent's.",
      { cause: error },
    )
  }
  const above = editsBetween(typed, merged).filter(({ to }) => to <= row)
  return {
    disk: disk.join(''),
    edits: editsBetween(disk, merged)
      .map(({ from, to, lines }) => ({ from, to, lines: lines.map((line) => line.replace(/\n$/, '')) }))
      .toReversed(),
    row: above.reduce((moved, { from, to, lines }) => moved + lines.length - (to - from), row),
  }
}
