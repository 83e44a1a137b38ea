import type { StructuredPatchHunk } from 'diff'
import {
  Conflict,
  editInKind,
  editsBetween,
  haveSameEffect,
  mergeEdits,
  withLf,
  type LineEdit,
} from './line-edits'

/** A hunk of a patch, as what it takes to undo it. */
export interface Hunk {
  /** Where `after` stands in the changed file, counted from 0. */
  start: number
  /** Its lines after the change, with their context. */
  after: string[]
  /** The edits that turn `after` back into the lines before the change. */
  undo: LineEdit[]
}

export type HunkFate = 'stays' | 'isGone' | 'goes'

const contextLines = 3

export function hunkOf({ newStart, lines }: StructuredPatchHunk): Hunk {
  const hunk: Hunk = { start: newStart - 1, after: [], undo: [] }
  for (const [at, written] of lines.entries()) {
    const [sign = ' '] = written
    if (sign === '\\') continue
    const line = written.slice(1) + (lines[at + 1]?.startsWith('\\') ? '' : '\n')
    const here = hunk.after.length
    if (sign !== ' ' && hunk.undo.at(-1)?.to !== here) hunk.undo.push({ from: here, to: here, lines: [] })
    const edit = hunk.undo.at(-1)
    if (sign === '-') edit?.lines.push(line)
    else hunk.after.push(line)
    if (sign === '+' && edit) edit.to++
  }
  return hunk
}

export function fitsFile(hunks: Hunk[], after: string[]): boolean {
  return hunks.every((hunk) => hunk.after.every((line, at) => line === after[hunk.start + at]))
}

/** For each hunk, whether `other` has it with no edit in or next to it. `after` is the whole file as the patch left it. */
export function hunksIn(other: string[], hunks: Hunk[], after: string[]): boolean[] {
  const plain = after.map(withLf)
  const theirs = editsBetween(plain, other.map(withLf))
  return hunks.map(({ start, undo }) =>
    undo.every(({ from, to, lines }) => {
      const edit = { from: start + from, to: start + to, lines: lines.map(withLf) }
      const touches = (their: LineEdit) => their.from <= edit.to && edit.from <= their.to
      return !theirs.some((their) => touches(their) || haveSameEffect(plain, edit, their))
    }),
  )
}

/** Takes hunks out of `current` by a three-way merge. `after` is the whole file as the patch left it. */
export function undoHunks(hunks: Hunk[], fates: HunkFate[], after: string[], current: string[]): string {
  const pieces: string[][] = []
  const edits: LineEdit[] = []
  let [read, shift] = [0, 0]
  for (const [index, { start, undo }] of hunks.entries()) {
    for (const { from, to, lines } of undo) {
      if (fates[index] === 'goes') edits.push({ from: start + from + shift, to: start + to + shift, lines })
      if (fates[index] !== 'isGone') continue
      pieces.push(after.slice(read, start + from), lines)
      read = start + to
      shift += lines.length - (to - from)
    }
  }
  return mergeEdits([...pieces, after.slice(read)].flat(), edits, current)
}

/** The same with nothing but the patch to go by: each change is looked for by the lines around it. */
export function undoHunksByContext(hunks: Hunk[], fates: HunkFate[], current: string[]): string {
  // Every line has its ending, so an empty string can mark each end of the file.
  const file = ['', ...current.map(withLf), '']
  const edits: LineEdit[] = []
  let shift = 0
  for (const [index, { start, after, undo }] of hunks.entries()) {
    const atEnd = after.length - (undo.at(-1)?.to ?? 0) < contextLines
    const around = [...(start <= 0 ? [''] : []), ...after.map(withLf), ...(atEnd ? [''] : [])]
    const lead = start <= 0 ? 1 : 0
    for (const { from, to, lines } of undo) {
      const growth = lines.length - (to - from)
      if (fates[index] === 'isGone') shift += growth
      if (fates[index] !== 'goes') continue
      const expected = Math.max(0, start) + from + 1
      const found = locate(
        file,
        around,
        { from: from + lead, to: to + lead, lines: lines.map(withLf) },
        expected + shift,
      )
      if (!found || found.at - 1 < (edits.at(-1)?.to ?? 0))
        throw new Conflict(`was edited since, near line ${Math.max(1, expected + shift)}`)
      if (!found.isUndone) edits.push({ from: found.at - 1, to: found.at - 1 + to - from, lines })
      shift = found.at - expected + (found.isUndone ? growth : 0)
    }
  }
  return editInKind(
    current,
    edits,
    hunks.flatMap(({ after }) => after),
  )
}

/**
 * Finds a change by the lines around it, trying less context each time. Away from its expected place, only a unique
 * match counts.
 */
function locate(file: string[], around: string[], { from, to, lines }: LineEdit, expected: number) {
  function find(middle: string[], above: number, below: number): number | undefined {
    const before = around.slice(Math.max(0, from - above), from)
    const wanted = before.concat(middle, around.slice(to, to + below))
    const isAt = (at: number) => wanted.every((line, offset) => file[at - before.length + offset] === line)
    if (above === contextLines && below === contextLines && isAt(expected)) return expected
    const [only, second] = [...file.keys()].filter(isAt)
    return second === undefined ? only : undefined
  }

  const added = around.slice(from, to)
  for (let context = contextLines; context > 0; context--) {
    const at = find(added, context, context)
    if (at !== undefined) return { at, isUndone: false }
    const undoneAt = find(lines, context, context)
    if (undoneAt !== undefined) return { at: undoneAt, isUndone: true }
  }
  const at = added.length > 0 ? (find(added, contextLines, 0) ?? find(added, 0, contextLines)) : undefined
  return at === undefined ? undefined : { at, isUndone: false }
}
