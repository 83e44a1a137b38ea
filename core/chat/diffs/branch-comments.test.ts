import { expect, test } from 'vitest'
import { findingsIn } from './branch-comments'

test.each([
  'src/a b.ts:12: Off by one',
  '- `src/a b.ts:12`: Off by one',
  '- `src/a b.ts:12: Off by one',
  '3. **./src/a b.ts:12-14** — Off by one\r',
])('a finding is read from %j', (line) => {
  expect(findingsIn(`I looked.\n${line}\nother.ts:1: Not in the branch`, ['src/a b.ts'])).toEqual([
    { file: 'src/a b.ts', line: 12, text: 'Off by one' },
  ])
})
