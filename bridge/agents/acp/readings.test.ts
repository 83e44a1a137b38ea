import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchTree } from '../../../e2e/support/scratch-tree'
import { opencode } from '../opencode/opencode'
import { editOf, patchOf } from './readings'

test.each([
  ['one\ntwo', false, undefined],
  ['one\r\ntwo', false, undefined],
  ['one\n  two', false, 'is not in the file'],
  ['two', false, 'more than once'],
  ['two', true, undefined],
])('an edit of %j, in all places: %s', (old, isEverywhere, problem) => {
  const path = join(scratchTree({ 'a.txt': 'one\r\ntwo\r\ntwo\r\n' }), 'a.txt')
  expect(editOf(path, old, 'new', isEverywhere).problem).toEqual(problem && expect.stringContaining(problem))
})

test('opencode may not replace all with a text that it would expand', () => {
  const filePath = join(scratchTree({ 'a.sh': 'PID PID' }), 'a.sh')
  const problemOf = (newString: string) =>
    opencode.read({ tool: 'edit', args: { filePath, oldString: 'PID', newString, replaceAll: true } }, '/')
      ?.problem
  expect(problemOf('$$')).toContain('garble')
  expect(problemOf('$PID')).toBeUndefined()
})

const whole = (body: string) => `*** Begin Patch\n${body}\n*** End Patch\n`
const read = (body: string) =>
  patchOf(scratchTree({ 'a.txt': 'one\n\ntwo\n' }), { input: whole(body) }, 'input')

test.each([
  ['*** Add File:  .envrc \n+x', '*** Add File: .envrc\n+x'],
  ['*** Add File: .envrc\n*** Move to: b.txt\n+x', '*** Add File: .envrc\n+x'],
  ['*** Update File: a.txt\n one\n\n-two', '*** Update File: a.txt\n@@\n one\n \n-two'],
  [
    '*** Update File: a.txt\n@@ one\n-two\n*** End of File\n*** Move to:  b.txt',
    '*** Update File: a.txt\n*** Move to: b.txt\n@@ one\n-two\n*** End of File',
  ],
  ['*** Delete File: a.txt\n*** End Patch\n*** Add File: b.txt\n+x', '*** Delete File: a.txt'],
])('the patch %j runs as it was read', (given, run) => {
  const { args, problem } = read(given)
  expect({ args, problem }).toEqual({ args: { input: whole(run) } })
})

test.each([
  ['*** Add File: b.txt\n+x\n*** Add File:.envrc\n+x', 'cannot be read'],
  ['*** Delete File: a.txt\n*** Delete File:.envrc', 'cannot be read'],
  ['*** Update File: a.txt\n*** Move to:.envrc\n@@\n-two', 'cannot be read'],
  ['*** Add File:  ~/b.txt\n+x', 'Name each file'],
  ['*** Add File: .envrc\u0085\n+x', 'Name each file'],
])('the patch %j is refused', (given, problem) => {
  expect(read(given).problem).toContain(problem)
})
