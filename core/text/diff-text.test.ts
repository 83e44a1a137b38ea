import { expect, test } from 'vitest'
import { diffText } from './diff-text'

test('a diff has hunks only, and none for equal texts', () => {
  expect(diffText('a\nb\n', 'a\nb\n')).toBe('')
  expect(diffText('a\nb\n', 'a\nc\n')).toBe('@@ -1,2 +1,2 @@\n a\n-b\n+c\n')
  expect(diffText('', 'a\nb')).toBe('@@ -0,0 +1,2 @@\n+a\n+b\n')
})

test('texts that differ in too many lines are shown as replaced whole', () => {
  const diff = diffText(`kept\n${'a\n'.repeat(1100)}`, `kept\n${'b\n'.repeat(1100)}`)
  expect(diff).toBe(`@@ -1,1101 +1,1101 @@\n-kept\n${'-a\n'.repeat(1100)}+kept\n${'+b\n'.repeat(1100)}`)
})
