import { expect, test } from 'vitest'
import { isSameFailure, trimmedOutput } from './command-output'
import { quotesFiles, shellArguments } from './passes'

test('a long output keeps its failures and its end', () => {
  const passing = Array.from({ length: 2000 }, (_, at) => `\x1b[32m ✓ handles error ${at}\x1b[0m`)
  const failure = [
    ' FAIL cart.test.ts',
    'AssertionError: expected 1 to be 2',
    '    at run (node_modules/a.js:1:1)',
  ]
  const trimmed = trimmedOutput([...passing, ...failure, ...passing, '10%\r100%', '1 failed'].join('\r\n'))
  expect(trimmed.split('\n')).toEqual([
    '…',
    ...failure.slice(0, 2),
    '…',
    '100%',
    '1 failed',
    '(4001 of 4005 lines left out)',
  ])
})

test('a failure is the same though its line or time differs, and not once there is more of it', () => {
  const before = 'a.ts:3:1 error no-var\nDone in 1.2s'
  const others = [
    'a.ts:9:1 error no-var\nDone in 900ms',
    `a.ts:1:1 error no-var\n${before}`,
    'b.ts:3:1 error no-var',
  ]
  expect(others.map((now) => isSameFailure(before, now))).toEqual([true, false, false])
})

test("a file's name is neither code nor an option", () => {
  expect(shellArguments('lint {files}', ['--fix', '$(a) b'])).toEqual([
    '-c',
    'lint "$@"',
    'sh',
    './--fix',
    '$(a) b',
  ])
  expect(['sh -c "lint {files} -q"', `lint 'a' {files} "b"`].map(quotesFiles)).toEqual([true, false])
})
