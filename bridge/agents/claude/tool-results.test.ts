import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchTree } from '../../../e2e/support/scratch-tree'
import { outcomeOf } from './tool-results'

const told = { output: 'Preview', isError: false }

test('a long output is shown by its end', () => {
  const persistedOutputPath = join(scratchTree({ out: `First\n${'ok\n'.repeat(20_000)}Last\n` }), 'out')
  const { output } = outcomeOf('Bash', told, { interrupted: false, persistedOutputPath })
  expect(output).toMatch(/^This is the end of 60,011 bytes\. .*\n(ok\n)+Last\n$/)
})

test('an exit code is given only where it is known', () => {
  const codeOf = (result: object) => outcomeOf('Bash', told, { interrupted: false, ...result }).exitCode
  expect(
    [{}, { backgroundTaskId: 'b' }, { returnCodeInterpretation: 'No matches found' }].map(codeOf),
  ).toEqual([0, undefined, undefined])
})
