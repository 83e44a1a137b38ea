import fc from 'fast-check'
import { expect, test } from 'vitest'
import { expectToCope, longTexts, type LongText } from '../e2e/support/long-text'
import { approvalIn, findAskBlock, plainQuestionIn } from './chat/asks/ask-block'
import { fieldWarnings } from './chat/chat-fields'
import { mentionsIn, parseContextLabel } from './chat/commands/context-entry'
import { fillTemplate } from './chat/commands/custom-command'
import { dailyFile } from './chat/commands/daily-summary'
import { ChatDocument } from './chat/document'
import { readDraft } from './chat/edits'
import { Frontmatter } from './chat/frontmatter'
import { mergeTexts } from './chat/merge'
import { parseReply } from './chat/reply/reply-parts'
import { ReplyWriter } from './chat/reply/reply-writer'
import { parseSendTime } from './chat/commands/send-time'
import { parseSlash, splitArguments } from './chat/commands/slash'
import { splitMarkdown } from './chat/reply/split-markdown'
import { findSummary } from './chat/summary'
import { tidySummary } from './chat/summary-edit'
import { headOf } from './map/heads'
import { offerOf } from './map/importers/test-offer'
import { mergeRecord } from './map/merge'
import { newNode } from './map/new-records'
import { chunksOf, sectionsOf } from './map/outline'
import { readRecordFile } from './map/sharing/record-file'
import { entryProblem } from './permissions/patterns'
import { actionOn, onFile } from './permissions/test-project'

const signsIn = (list: string) => list.split('¦')
const markdown = signsIn('# ¦## ¦### ¦```¦`¦<!--¦-->¦---\n¦- ¦- [ ] ¦*¦**¦[¦]¦(¦)¦<¦>¦\\¦.¦:¦,¦\t¦/¦@¦_¦"¦|')
const yaml = signsIn(`---\n¦env:¦globs: ¦title: ¦[¦]¦{¦}¦,¦"¦'¦# ¦\n  - ¦- ¦: ¦&a ¦*a ¦|\n¦\t¦*¦/`)
const chat = [
  ...markdown,
  ...signsIn(
    '## User <!-- unsent¦ from ¦\n## Assistant\n¦⏺ Bash(¦\n  ⎿  ¦### Tokens <!--¦### Modified Files\n¦<!-- patch: ¦⚠️  Tool approval required\n¦1. allow_once - ¦\n## summary\n',
  ),
]
const tasks = [
  ...markdown,
  ...signsIn('- [ ] 1.1 ¦- [x] T001 ¦\n  - ¦_Requirements: ¦## Phase 1: ¦### Requirement 1\n¦src/'),
]
const sources =
  `README.md CLAUDE.md .cursor/rules/a.mdc docs/adr/1-a.md .kiro/specs/a/tasks.md .kiro/specs/a/requirements.md
  .kiro/steering/tech.md specs/001-a/tasks.md specs/001-a/plan.md openspec/changes/a/tasks.md backlog/tasks/a.md
  openspec/changes/a/proposal.md go.mod requirements.txt`.split(/\s+/)

function importFrom(paths: string[], text: string): void {
  for (const { reason } of offerOf(Object.fromEntries(paths.map((path) => [path, text]))).unreadable)
    expect(reason).toMatch(/^Its? /)
}

function readChat(text: string): void {
  const document = ChatDocument.from(text)
  for (const section of document.sections()) document.message(section)
  for (const read of [parseReply, findAskBlock, approvalIn, plainQuestionIn, findSummary]) read(text)
  readDraft(document)
}

function streamReply(text: string): void {
  const writer = new ReplyWriter({ markers: { default: '⏺' }, results: 'full', subagentText: 'hidden' })
  for (let at = 0; at < text.length; at += 20) writer.fold({ type: 'text', text: text.slice(at, at + 20) })
  writer.fold({ type: 'tool-start', id: '1', name: 'Bash', input: { command: text } })
  writer.fold({ type: 'tool-end', id: '1', output: text, isError: false })
  splitMarkdown(text)
}

function readFields(text: string): void {
  const frontmatter = Frontmatter.parse(`---\n${text}\n---\n`)
  fieldWarnings(frontmatter)
  frontmatter.text('title')
  frontmatter.items('globs')
}

function useAsNode(content: string): void {
  const base = newNode({ content })
  for (const read of [sectionsOf, chunksOf]) read(content)
  headOf(base)
  mergeRecord(base, { ...base, content: `first\n${content}` }, { ...base, content: `${content}\nlast` })
}

function useAsPattern(text: string): void {
  for (const entry of [text, `Bash(${text})`, `Read(${text})`]) {
    entryProblem(entry)
    for (const call of ['git status', onFile('Read', 'src/a.ts')])
      actionOn(call, { allow: [entry], deny: [entry] })
  }
}

/** The examples are inputs that once hung. */
// oxfmt-ignore
const readers: [name: string, signs: string[], read: (text: string) => unknown, examples?: LongText[]][] = [
  ['a chat', chat, readChat, [['### Tokens <!--', ' ', '\rx']]],
  ['a reply', chat, streamReply],
  ['an edit on disk', chat, (text) => mergeTexts(text, `first ${text} end`, `${text.slice(0, 999)}x${text.slice(999)}`)],
  ['a summary', chat, (summary) => [tidySummary(summary), dailyFile('2027-01-01', [{ name: 'shop', summary, files: [], exchanges: 1 }], new Date())], [['### ', ' ', '\nx']]],
  ["a chat's frontmatter", yaml, readFields, [['env: ', '[', '']]],
  ['a message', [...markdown, '@file:', ':L'], (text) => [mentionsIn(text, { bare: true }), parseSlash(`/${text}`), splitArguments(text), parseContextLabel(text)]],
  ['a custom command', signsIn('```!¦```¦!`¦`¦$¦{{¦}}¦"¦\\'), (body) => fillTemplate({ name: 'a', body }, body.slice(0, 9)), [['```!', '\n', ''], ['', '```!\n', '']]],
  ['a time', signsIn('h¦d¦:¦-'), (text) => parseSendTime(text, 0)],
  ['a permission pattern', signsIn('*¦**¦/¦[¦]¦{¦}¦,¦(¦)¦\\¦:¦?¦~¦..'), useAsPattern],
  ['a file to import', tasks, (text) => importFrom(sources, text), [['- [ ] 1. a\n  - _Requirements: ', '1', ''], ['- [x] T001 \n', '1', '']]],
  ['its frontmatter', yaml, (text) => importFrom(['.cursor/rules/a.mdc', 'backlog/tasks/a.md'], `---\nglobs: ${text}\n---\nText`), [['', '*a ', '']]],
  ['an exported file', yaml, (text) => readRecordFile(`---\n${text}\n---\n`), [['', '[ ', '']]],
  ['a node', markdown, useAsNode],
]

test.each(readers)('%s of any shape is read or refused, without hanging', (_, signs, read, examples = []) => {
  fc.assert(
    fc.property(longTexts(signs), (text) => expectToCope(read, text)),
    {
      seed: 1,
      numRuns: examples.length + 5,
      examples: examples.map((example) => [example]),
      endOnFailure: true,
    },
  )
})

test('YAML that nests too deep, and a glob that would take for ever, are refused by name', () => {
  const glob = `${'*a'.repeat(14)}*b`
  const { items, unreadable } = offerOf({
    '.cursor/rules/slow.mdc': `---\nglobs: ${glob}\n---\nSlow`,
    '.cursor/rules/wide.mdc': '---\nglobs: "{*.a,*.b,*.c,*.d,*.e,*.f,*.g}"\n---\nWide',
    'openspec/config.yaml': `context: ${'['.repeat(200)}`,
  })
  expect(items).toMatchObject([{ source: '.cursor/rules/wide.mdc' }])
  expect(unreadable.map(({ reason }) => reason)).toEqual([
    expect.stringContaining('minutes to match'),
    expect.stringContaining('nests more than 100 deep at line 1'),
  ])
  const exported = `---\nkind: mapping\nid: a\nnodeId: b\nglob: "${glob}"\n---\n`
  expect(() => readRecordFile(exported)).toThrow('minutes to match')
  expect(() => readRecordFile(exported.replace('id: a', 'id: a\nid: c'))).toThrow('must be unique at line 4')
})
