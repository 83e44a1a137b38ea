import { expect, test } from 'vitest'
import { linkedPlace, splitAtPlaces } from './file-places'
import { lookupOf } from './reply/lookups'
import { factsOf } from './reply/tool-facts'
import { openingTitle, titleOfFile } from './titles'

const placesIn = (text: string, isCode = false) =>
  splitAtPlaces(text, { isCode }).flatMap(({ place }) => (place ? `${place.path} ${place.line}` : []))

test('files are found where a line is named, and hosts and times are not', () => {
  const text =
    'See ttl.go:6, (src/a.b/c.tsx:12:3) or 请看lib/x.rs#L4; not example.com:80, http://a.io/b.js:3, 1.2:30'
  expect(placesIn(text)).toEqual(['ttl.go 6', 'src/a.b/c.tsx 12', 'lib/x.rs 4'])
  expect(
    splitAtPlaces(text)
      .map((piece) => piece.text)
      .join(''),
  ).toBe(text)
  expect(placesIn('app/[id]/é.ts\nuser.name\nsrc/a.ts:3:const a\na/b', true)).toEqual([
    'app/[id]/é.ts undefined',
    'src/a.ts 3',
  ])
})

test('a link leads to a file unless it is an address', () => {
  expect(linkedPlace('my%20docs/a.md#L12-L20')).toEqual({ path: 'my docs/a.md', line: 12 })
  expect(linkedPlace('file:///shop/Makefile:3')).toEqual({ path: '/shop/Makefile', line: 3 })
  for (const href of ['https://a.io/b.ts', 'javascript:alert(1)', '#top', '//a.io', '/settings', ''])
    expect(linkedPlace(href)).toBeUndefined()
})

test.each([
  ["sed -n '1,80p' a.ts", 'read'],
  ['rg -n "a|b" src 2>/dev/null | head -20', 'search'],
  ['cat a > b', undefined],
  ['cat a; rm b', undefined],
  ['ls & rm b', undefined],
  ['find . -name x -delete', undefined],
  ['cat $(make)', undefined],
  ['sed -n 1p -i a', undefined],
])('%s is folded as: %s', (argument, lookup) => {
  expect(lookupOf({ name: 'Bash', argument })).toBe(lookup)
})

test('lines are counted from the diff, else from the input, and not for a call that failed', () => {
  const edit = { id: '', name: 'Edit', input: { old_string: 'a\nb', new_string: 'a\nc\nd' } }
  const done = { output: '', isError: false }
  expect(factsOf(edit, done, 0).lines).toEqual({ added: 2, removed: 1 })
  expect(factsOf(edit, { ...done, diff: '@@ -1 +1 @@\n--a\n-b\n+c' }, 0).lines).toEqual({
    added: 1,
    removed: 2,
  })
  expect(factsOf(edit, { ...done, isError: true }, 0).lines).toBeUndefined()
})

test.each([
  [['/model nonsense'], ''],
  [
    ['/model opus', 'hi', 'Why is **`total`** wrong in @src/cart.ts? It used to work.'],
    'Why is total wrong in src/cart.ts?',
  ],
  [['/review src/a.ts'], 'Review src/a.ts'],
  [['/tmp/a.log is huge'], '/tmp/a.log is huge'],
  [['```\nTypeError: x\n```\n\nFix this'], 'Fix this'],
  [['word '.repeat(40)], `${'word '.repeat(14).trim()}…`],
  [['Hello'], 'Hello'],
])('%j is titled "%s"', (messages, title) => {
  expect(openingTitle(messages)).toBe(title)
})

test('a title is kept as it was typed, until the file is named otherwise', () => {
  const typed = 'ABC-123 fix user_id'
  expect(titleOfFile('chat-20270102-ABC_123_fix_user_id_1.md', typed)).toEqual({ title: typed })
  expect(titleOfFile('chat-20270102-ABC_123_fix_user_id-fork-2-fork-1.md', typed)).toEqual({
    title: typed,
    fork: '2.1',
  })
  expect(titleOfFile('chat-20270102-Other_name.md', typed)).toEqual({ title: 'Other name' })
})
