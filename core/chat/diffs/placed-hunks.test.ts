import { createPatch } from 'diff'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { diffLinesOf } from './diff-lines'
import { placeHunks } from './placed-hunks'

const textOf = (lines) => lines.map((line) => `${line}\n`).join('')
const lines = fc.array(fc.constantFrom('a', 'b', 'c', 'd', 'e', '}'), { minLength: 1, maxLength: 40 })

test('undoing the runs where they were placed gives the file as it was', () => {
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const diff = diffLinesOf(createPatch('f', textOf(before), textOf(after)))
      const undone = [...after]
      for (const { row, added, removed } of placeHunks(diff, after)
        .flatMap(({ runs }) => runs)
        .toReversed())
        undone.splice(row, added, ...removed)
      expect(undone).toEqual(before)
    }),
    { seed: 19 },
  )
})

test('a hunk follows its lines, and goes once they are rewritten', () => {
  const diff = diffLinesOf(createPatch('f', 'a\nb\nc\n', 'a\nB\nc\n'))
  expect(placeHunks(diff, ['new', 'A', 'B', 'c'])[0].runs).toEqual([{ row: 2, added: 1, removed: ['b'] }])
  expect(placeHunks(diff, ['a', 'mine', 'c'])).toEqual([])
})

test('a rewritten hunk is not taken for the same line elsewhere', () => {
  const before = Array.from({ length: 30 }, (_, at) => `line ${at}`)
  const after = before.with(4, 'return').with(24, 'return')
  const diff = diffLinesOf(createPatch('f', textOf(before), textOf(after)))
  expect(placeHunks(diff, after.with(4, 'mine'))).toMatchObject([{ hunk: 1, first: 24 }])
})

test('a removal stays in view when a line beside it is edited', () => {
  const diff = diffLinesOf(createPatch('f', 'a\nb\nc\n', 'a\nc\n'))
  expect(placeHunks(diff, ['mine', 'c'])[0].runs).toEqual([{ row: 1, added: 0, removed: ['b'] }])
})
