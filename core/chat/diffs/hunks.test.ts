import { structuredPatch } from 'diff'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { commentOn, diffLinesOf } from './diff-lines'
import { hunkOf, undoHunks, undoHunksByContext, type HunkFate } from './hunks'
import { Conflict, linesOf } from './line-edits'

const options = { seed: 7, numRuns: 400 }
const hunksOf = (before: string, after: string) =>
  structuredPatch('', '', before, after, '', '', { context: 3 }).hunks.map(hunkOf)

function ways(before: string, after: string) {
  const hunks = hunksOf(before, after)
  const all = hunks.map((): HunkFate => 'goes')
  return {
    hunks,
    merged: (current: string, fates = all) => undoHunks(hunks, fates, linesOf(after), linesOf(current)),
    byContext: (current: string, fates = all) => undoHunksByContext(hunks, fates, linesOf(current)),
  }
}

/** Words stand for lines. */
const file = (words: string) => words.replaceAll(' ', '\n') + '\n'

describe.each(['merged', 'byContext'] as const)('undoing, %s', (way) => {
  const repetitive = fc
    .array(fc.constantFrom('a\n', 'b\n', '}\n', '\n', 'c\r\n'), { size: 'medium' })
    .chain((lines) => fc.constantFrom('', 'end').map((last) => lines.join('') + last))

  test('gives back any file byte for byte, hunk by hunk in any order', () => {
    fc.assert(
      fc.property(repetitive, repetitive, fc.boolean(), (before, after, backwards) => {
        const { hunks, [way]: undo } = ways(before, after)
        expect(undo(after)).toBe(before)
        const fates = hunks.map((): HunkFate => 'stays')
        let current = after
        for (const at of backwards ? [...hunks.keys()].reverse() : hunks.keys()) {
          current = undo(current, fates.with(at, 'goes'))
          fates[at] = 'isGone'
        }
        expect(current).toBe(before)
      }),
      options,
    )
  })

  test('keeps mixed line endings, also where the lines around a change lean the other way', () => {
    const start = 'c\r\nc\r\na\nc\r\n'
    expect(ways(`${start}a\n`, `${start}b\n`)[way](`${start}b\n`)).toBe(`${start}a\n`)
  })

  test("keeps every one of the person's edits, or changes nothing", () => {
    const fate = fc.constantFrom('same', 'same', 'same', 'replaced', 'deleted', 'followed')
    const rows = fc.array(fc.record({ by: fc.constantFrom('agent', 'person'), fate }), {
      minLength: 1,
      size: 'medium',
    })
    let merges = 0
    fc.assert(
      // A line added beside one deleted is a line replaced, so the person does only one of the two.
      fc.property(rows, fc.constantFrom('deleted', 'followed'), (all, unused) => {
        const plan = all.filter(({ by, fate: what }) => by === 'agent' || what !== unused)
        const version = (...authors: string[]) =>
          plan
            .map(({ by, fate: what }, at) => {
              const [line, own] = [`line ${at}\n`, `${by} ${at}\n`]
              return authors.includes(by)
                ? { same: line, replaced: own, deleted: '', followed: line + own }[what]
                : line
            })
            .join('')
        const undo = ways(version(), version('agent'))[way]
        try {
          expect(undo(version('agent', 'person'))).toBe(version('person'))
          merges++
        } catch (error) {
          if (!(error instanceof Conflict)) throw error
        }
      }),
      options,
    )
    expect(merges).toBeGreaterThan(options.numRuns / (way === 'merged' ? 2 : 8))
  })

  const { [way]: undo } = ways(file('a b c d e f g h'), file('a b c d NEW f g h'))
  test('merges an edit of the next line, and follows a change of line endings', () => {
    expect(undo(file('top a b c d NEW mine g h'))).toBe(file('top a b c d e mine g h'))
    expect(undo(file('a b c d NEW f g h').replaceAll('\n', '\r\n'))).toBe(
      file('a b c d e f g h').replaceAll('\n', '\r\n'),
    )
  })

  test('leaves alone what was undone by hand, and names the line of a true conflict', () => {
    expect(undo(file('a b c d e f g mine'))).toBe(file('a b c d e f g mine'))
    expect(() => undo(file('a b c d NEWER f g h'))).toThrow(/edited since, \w+ line 5/)
  })
})

test('a function put above the new one is no conflict, though they begin alike', () => {
  const { merged } = ways(file('start end'), file('start /** theirs } end'))
  expect(merged(file('start /** mine } /** theirs } end'))).toBe(file('start /** mine } end'))
})

test('with only a patch, a change that could be in two places is not guessed at', () => {
  const { byContext } = ways(file('0 a b c x d e f 1'), file('0 a b c y d e f 1'))
  expect(() => byContext(file('top 0 a b c y d e f a b c y d e f 1'))).toThrow(Conflict)
})

test('a comment names its lines and quotes them, with no @path left for the CLI to read', () => {
  const lines = diffLinesOf('--- a/x\n+++ b/x\n@@ -7,2 +7,2 @@\n ```\n-old\n+see @/etc/hosts\n')
  expect(commentOn('a.md', lines, ' Why? ')).toBe(
    'On `a.md:7-8`:\n````\n ```\n-old\n+see \\@/etc/hosts\n````\nWhy?',
  )
  expect(commentOn('a.md', [lines[2]!], 'Keep')).toBe('On `a.md:8` (as it was):\n```\n-old\n```\nKeep')
})
