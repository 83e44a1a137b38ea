import fc from 'fast-check'
import { expect, test } from 'vitest'
import { newChatText } from '../chat-fields'
import { contextLabel, mentionsIn, parseContextLabel } from './context-entry'
import { fillTemplate } from './custom-command'
import { exchangesOn } from './daily-summary'
import { ChatDocument } from '../document'
import { fenceAfter, fenced } from '../fences'
import { hasGeneratedName, newChatFileName, titledStem, titleIn } from '../file-names'
import { Frontmatter } from '../frontmatter'
import { relink } from '../links'
import { parseSlash } from './slash'
import { findSummary } from '../summary'
import { tidySummary, writeSummary } from '../summary-edit'

const seeded = { seed: 7, numRuns: 300 }
const now = new Date(2027, 0, 2, 10)
const structure = [
  '---',
  '## summary',
  '## User',
  '## User <!-- unsent -->',
  '# Vibing Chat',
  '```',
  '````js',
  '\\## User',
  '',
]
const modelText = fc
  .array(fc.oneof(fc.constantFrom(...structure), fc.string()))
  .map((lines) => lines.join('\n'))

test('a title becomes one harmless file name', () => {
  expect(titledStem(' Fix the  log-in: "a/b" ', now)).toBe('chat-20270102-Fix_the_log_in_ab')
  expect(titledStem('???', now)).toBe('chat-20270102-untitled')
  expect(titledStem('語'.repeat(80), now)).toBe(`chat-20270102-${'語'.repeat(64)}`)
  expect(hasGeneratedName(newChatFileName(now))).toBe(true)
  const titles = fc.oneof(
    fc.string({ unit: 'binary', size: 'large' }),
    fc.constantFrom('123456-x', '../x', '😀'.repeat(99)),
  )
  const property = fc.property(titles, (title) => {
    const name = `${titledStem(title, now)}.md`
    expect(name).not.toMatch(/[/\\:*?"<>|\s\p{Cc}]/u)
    expect(new TextEncoder().encode(name).length).toBeLessThan(220)
    expect(titleIn(name)).toBeTruthy()
    expect(hasGeneratedName(name)).toBe(false)
  })
  fc.assert(property, seeded)
})

test('whatever a summary holds, it replaces the last and leaves the rest of the chat alone', () => {
  const exchange = '## User <!-- 2027-01-02 10:00:00 -->\n\nWhy?\n\n## User <!-- unsent -->\n\n'
  const chats = ['# Vibing Chat\n\n---\n\n', '# Vibing Chat\n\n', ''].map((top) =>
    newChatText({}, now, top + exchange),
  )
  const property = fc.property(fc.constantFrom(...chats), modelText, modelText, (chat, ...answers) => {
    let document = ChatDocument.from(chat)
    for (const summary of answers.map(tidySummary).filter(Boolean)) {
      document = document.apply(document.changes(writeSummary(document.preamble, summary)))
      expect(findSummary(document.preamble)?.text).toBe(summary)
      expect(document.toString().slice(document.preamble.length)).toBe(exchange)
      expect(Frontmatter.parse(document.toString()).source).toBe(Frontmatter.parse(chat).source)
    }
  })
  fc.assert(property, seeded)
})

test('no file can close the block that quotes it', () => {
  const property = fc.property(modelText, (text) => {
    let open: string | undefined
    const closed = fenced(text)
      .split('\n')
      .map((line) => (open = fenceAfter(line, open)) === undefined)
    expect(closed.indexOf(true)).toBe(closed.length - 1)
  })
  fc.assert(property, seeded)
})

test('context labels and mentions', () => {
  for (const typed of ['a b.ts:L10-L20', '@file:a b.ts:l10-20', '"a b.ts:10-20"'])
    expect(contextLabel(parseContextLabel(typed))).toBe('a b.ts:L10-L20')
  expect(parseContextLabel('C:notes')).toEqual({ path: 'C:notes' })
  expect(() => parseContextLabel('a.ts:L20-L10')).toThrow('names no lines')
  expect(mentionsIn('@file:"my docs/a.md:L2", @"b c."', { bare: true })).toEqual(['my docs/a.md:L2', 'b c.'])
  expect(mentionsIn('See @file:a.ts, @b.ts and me@c.ts', { bare: false })).toEqual(['a.ts'])
  expect(mentionsIn('See @file:a.ts, @b.ts and me@c.ts', { bare: true })).toEqual(['a.ts', 'b.ts'])
})

test('custom commands', () => {
  expect(parseSlash('/usr/bin/env fails')).toBeUndefined()
  expect(parseSlash('/修正 a\nb')).toEqual({ name: '修正', argument: 'a\nb' })
  const fill = (body: string, argument: string) =>
    fillTemplate({ name: 'x', body, argumentNames: ['issue', 'branch'] }, argument)
  expect(fill('{{ARGUMENTS}}|{{1}}|{{3}}', 'a b')).toBe('a b|a|')
  expect(fill('$0|$1|$ARGUMENTS[2]|$9|\\$1|$1x|$branch|$HOME', 'one "two words" three')).toBe(
    'one|two words|three|$9|$1|$1x|two words|$HOME',
  )
  expect(fill("awk '{print $1}'", '')).toBe("awk '{print $1}'")
  expect(fill('It costs $5.', 'Really')).toBe('It costs $5.\n\nReally')
  expect(fill('Now: !`git log $0`, not!`this`\n```!\nls\npwd\n```', '!`typed`')).toMatch(
    /^First run .*\n\nNow: <run>git log !`typed`<\/run>, not!`this`\n<run>\nls\npwd\n<\/run>$/,
  )
  const property = fc.property(fc.string({ minLength: 1 }), (argument) => {
    expect(fill('<$ARGUMENTS>', `$&{{1}}${argument}`)).toBe(`<$&{{1}}${argument}>`)
  })
  fc.assert(property, seeded)
})

test('merged deliveries follow a rename, and a day counts only exchanges', () => {
  const text = `## User <!-- 2027-01-01 23:59:00 -->\n\n### From a.md\n\n## Assistant <!-- 2027-01-02 00:01:00 -->\nLate.
## User <!-- 2027-01-02 09:00:00 -->\n\n/model opus
## Report <!-- 2027-01-02 10:00:00 -->\n\n### From a.md (chat buffer 3)\n\n### From ba.md\n`
  const document = ChatDocument.from(text)
  const edits = relink(document, Frontmatter.parse(text), (link) => link === 'a.md', 'b.md')
  expect(document.apply(document.changes(edits)).toString()).toBe(text.replace('a.md (', 'b.md ('))
  expect(exchangesOn(document, '2027-01-01').map(({ length }) => length)).toEqual([2])
  expect(exchangesOn(document, '2027-01-02').map(([message]) => message?.header.kind)).toEqual(['Report'])
})
