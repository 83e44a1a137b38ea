import fc from 'fast-check'
import { expect, test } from 'vitest'
import { splitDocument, splitFrontmatter } from './split-frontmatter'

test('a file as people save it splits like a clean one', () => {
  const lines = fc.array(fc.constantFrom('a: 1', '', '# note', '  ---', '----', '--- x', '...'))
  const around = fc.record({
    lead: fc.constantFrom('', '\uFEFF', '\n \n'),
    end: fc.constantFrom('\n', '\r\n', ' \t\n'),
    rest: fc.constantFrom('', 'Text\n---\nMore'),
  })
  fc.assert(
    fc.property(lines, around, (inside, { lead, end, rest }) => {
      const fields = inside.map((line) => line + end).join('')
      const opening = `${lead}---${end}`
      expect(splitFrontmatter(`${opening}${fields}---${end}${rest}`)).toEqual({
        fields,
        fieldsAt: opening.length,
        body: `\n${rest}`,
      })
    }),
    { seed: 1 },
  )
})

test('frontmatter may end the file, or never end', () => {
  expect(splitFrontmatter('---\na: 1\n---')).toMatchObject({ fields: 'a: 1\n', body: '' })
  expect(splitFrontmatter('---\na: 1\nText')).toMatchObject({ fields: 'a: 1\nText', body: undefined })
  expect(splitFrontmatter('Text\n---\na: 1\n---\n')).toBeUndefined()
})

test("a document's frontmatter may end in dots, and a horizontal rule opens none", () => {
  expect(splitDocument('---\n# note\n\n a: 1\n...\nText\n---\n')?.body).toBe('\nText\n---\n')
  expect(splitDocument('---\n---\nText')?.body).toBe('\nText')
  expect(splitDocument('---\nhttps://example.com\n---\n')).toBeUndefined()
})
