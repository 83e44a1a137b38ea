import { createPatch } from 'diff'
import { expect, test } from 'vitest'
import { glimpseOf } from './glimpse'

const approval = (fields) => ({ id: 'a', kind: 'approval', tool: 'Bash', details: [], ...fields })
const running = (value) => glimpseOf(approval({ details: [{ label: 'Command', value }] }))

test('every line of a command is shown, also one that looks like the header of a diff', () => {
  expect(running('ls\n--- ; touch a\n===== ; touch b')).toEqual([
    'Tool: Bash',
    'Command: ls',
    '--- ; touch a',
    '===== ; touch b',
  ])
})

test('a diff loses its header and nothing else', () => {
  const diff = createPatch('a.sql', '-- why\n', '++ n\n')
  expect(glimpseOf(approval({ diff })).slice(1)).toEqual(['@@ -1,1 +1,1 @@', '--- why', '+++ n'])
})

test('one line that would fill the screen is not answered from a glimpse', () => {
  expect(running('x'.repeat(5000))).toBeUndefined()
})

test('an approval says why it is asked', () => {
  expect(glimpseOf(approval({ reason: 'It is a protected file.' }))).toContain('It is a protected file.')
})
