import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { sampleChats, vibingChats } from '../../e2e/support/vibing-chats'
import { newChatText } from './chat-fields'
import { ChatDocument, replyKeys } from './document'
import { addSection, ensureDraft, readDraft, writeAskBlock, writeDraft } from './edits'
import { escapeText, trimBlankLines, unescapeText } from './escape'
import { Frontmatter } from './frontmatter'
import { mergeTexts } from './merge'
import { parseReply } from './reply/reply-parts'
import { ReplyWriter } from './reply/reply-writer'
import { splitMarkdown } from './reply/split-markdown'
import { findSummary } from './summary'

const seeded = { seed: 7, numRuns: 400 }
// oxfmt-ignore
const fragments = [
  '\n', '\n', '\n\n', ' ', '\\', '\r', '\u2028', 'text', '😀', '## ', 'User', '## User', '## assistant', '## Users',
  '## User <!-- unsent -->', '## Report <!-- 2027-01-02 10:00:00 from a.md -->', '### Modified Files', '### Tokens',
  '⏺ Bash(ls)', '  ⎿  out', '> x(', '💭 ', '**Error:** ', '<!-- patch: x -->', '⚠️  Tool approval required', '---', '     ',
]
const tricky = fc.array(fc.constantFrom(...fragments), { maxLength: 14 }).map((parts) => parts.join(''))
const edit = (document, spec) => document.apply(document.changes(spec))
const newChat = () => ChatDocument.from(newChatText({}, new Date(2027, 0, 2)))
const style = { markers: {}, results: 'full', subagentText: 'hidden' } as const

test('any text is escaped reversibly, and adds no section', () => {
  fc.assert(
    fc.property(tricky, tricky, (message, draft) => {
      expect(unescapeText(escapeText(message))).toBe(message)
      let document = newChat()
      document = edit(document, writeDraft(document, draft))
      document = edit(
        document,
        addSection(document, { kind: 'User', stamp: '2027-01-02 10:00:00' }, trimBlankLines(message)),
      )
      const reread = ChatDocument.from(document.toString())
      expect(reread.sectionCount).toBe(2)
      expect(reread.message(reread.section(0))).toBe(trimBlankLines(message))
      expect(readDraft(reread)).toEqual({ block: '', text: trimBlankLines(draft) })
    }),
    seeded,
  )
})

test('sections after any edits are those of the same text read afresh', () => {
  const change = fc.tuple(fc.nat(), fc.nat(30), tricky)
  fc.assert(
    fc.property(tricky, fc.array(change, { maxLength: 8 }), (start, changes) => {
      let [document, text] = [ChatDocument.from(start), start]
      for (const [at, length, insert] of changes) {
        const from = at % (text.length + 1)
        const to = Math.min(text.length, from + length)
        document = edit(document, { from, to, insert })
        text = text.slice(0, from) + insert + text.slice(to)
      }
      expect(document.toString()).toBe(text)
      expect(document.sections()).toEqual(ChatDocument.from(text).sections())
      expect(edit(document, ensureDraft(document)).draft).toBeDefined()
    }),
    seeded,
  )
})

test('a reply reads back as what the model said, however its stream was cut', () => {
  fc.assert(
    fc.property(tricky, tricky, fc.integer({ min: 1, max: 9 }), (said, output, size) => {
      const text = `Start\n${said}`
      const writer = new ReplyWriter(style)
      let body = writer.fold({
        type: 'tool-start',
        id: '1',
        name: 'Bash',
        input: { command: 'a\n## User\nb' },
      })
      body += writer.fold({ type: 'tool-end', id: '1', output: `x${output}y`, isError: false })
      for (let at = 0; at < text.length; at += size)
        body += writer.fold({ type: 'text', text: text.slice(at, at + size) })
      body += writer.fold({ type: 'turn-end', outcome: 'done' })

      const document = ChatDocument.from(`## Assistant${body}\n`)
      expect(document.sectionCount).toBe(1)
      expect(parseReply(document.body(document.section(0)))).toEqual([
        { kind: 'tool', name: 'Bash', argument: 'a\n## User\nb', result: `x${output}y` },
        { kind: 'text', text: trimBlankLines(text) },
      ])
    }),
    seeded,
  )
})

test('a fence left open by a stopped reply is closed', () => {
  const writer = new ReplyWriter(style)
  const body =
    writer.fold({ type: 'text', text: '````js\nlet a' }) +
    writer.fold({ type: 'turn-end', outcome: 'stopped' })
  expect(body).toBe('\n````js\nlet a\n````\n\n> Stopped.')
})

test('headers pasted into the draft stay part of it', () => {
  const document = ChatDocument.from(`${newChat().toString()}see:\n## User\nhi\n## Assistant\nyo\n`)
  expect(readDraft(document).text).toBe('see:\n## User\nhi\n## Assistant\nyo')
})

test('an ask comes and goes around the draft without changing it', () => {
  const block = '⚠️  Tool approval required\n\nTool: Bash\n\nPlease select and press <CR> to send.'
  let document = newChat()
  document = edit(document, writeDraft(document, 'half a thought'))
  const before = document.toString()
  document = edit(document, writeAskBlock(document, block))
  expect(readDraft(document)).toEqual({ block, text: 'half a thought' })
  expect(edit(document, writeAskBlock(document, '')).toString()).toBe(before)
})

test('replies to messages of the same second get different keys', () => {
  const [user, reply] = [{ kind: 'User', stamp: 'T' }, { kind: 'Assistant' }] as const
  expect(replyKeys([user, reply, user, reply, reply])).toEqual([undefined, 'T#1', undefined, 'T#2', 'T#3'])
})

test('a merge keeps what either side inserted', () => {
  const words = fc.array(fc.constantFrom('one ', 'two ', 'three\n', '\n'), { maxLength: 12 })
  const edited = (base: string[], [at, cut]: number[], mark: string) => base.toSpliced(at, cut, mark).join('')
  const place = fc.tuple(fc.nat(12), fc.nat(4))
  fc.assert(
    fc.property(words, place, place, (base, mine, theirs) => {
      const merged = mergeTexts(base.join(''), edited(base, mine, 'AAA'), edited(base, theirs, 'BBB'))
      expect([merged.split('AAA').length, merged.split('BBB').length]).toEqual([2, 2])
    }),
    seeded,
  )
  expect(mergeTexts('send this', '', 'send this and more')).toBe(' and more')
})

test('long Markdown is cut between blocks, never inside a fence, and loses nothing', () => {
  const fence = `\`\`\`\n${'code\n\n'.repeat(3000)}\`\`\`\n`
  const text = `${'A paragraph.\n\n'.repeat(500)}${fence}\n${'😀'.repeat(20_000)}`
  const pieces = splitMarkdown(text)
  expect(pieces.join('')).toBe(text)
  expect(pieces.filter((piece) => piece.includes(fence))).toHaveLength(1)
  expect(
    pieces
      .filter((piece) => !piece.includes(fence))
      .every((piece) => piece.length <= 8002 && piece.isWellFormed()),
  ).toBe(true)
})

test('a long table keeps its head, a list is cut between items, and plain text anywhere', () => {
  const head = '| a | b |\n|---|:-:|\n'
  const table = splitMarkdown(`Intro\n\n${head}${'| 1 | 2 |\n'.repeat(500)}\n${'After.\n\n'.repeat(500)}`)
  expect(table.map((piece) => piece.includes(head))).toEqual([true, true, true, false, false])
  const list = splitMarkdown('1. Item\n    - nested\n'.repeat(1000))
  expect(list.length > 5 && list.every((piece) => piece.startsWith('1. Item'))).toBe(true)
  const log = `\`\`\`\n${'line\n'.repeat(20_000)}\`\`\``
  const plain = splitMarkdown(log, { isPlain: true })
  expect([plain.join(''), plain.length]).toEqual([log, 13])
})

describe('chats of vibing.nvim', () => {
  const chats: Record<string, string> = { ...vibingChats, ...sampleChats }
  const text = (name: string) => chats[name]
  const read = (name: string) => ChatDocument.from(text(name))
  const replies = (name: string) =>
    read(name)
      .sections()
      .filter(({ header }) => header.kind === 'Assistant')
      .map((section) => parseReply(read(name).body(section)))

  test('each has its frontmatter and a draft, and needs no change', () => {
    for (const name of Object.keys(chats)) {
      expect(Frontmatter.parse(text(name)).list('permissions_allow')).toContain('StructuredOutput')
      expect(ensureDraft(read(name))).toEqual([])
      expect(read(name).toString()).toBe(text(name))
    }
  })

  test('tools, changes, errors, summaries and drafts are read', () => {
    expect(replies('edited.md')[0]).toMatchObject([
      { name: 'Read', argument: '/srv/shop/price.js', result: expect.stringContaining('\n2\t') },
      { name: 'Edit' },
      { kind: 'text' },
      { files: ['price.js'], patch: expect.stringMatching(/4c1e0a\.patch$/) },
    ])
    expect(readDraft(read('edited.md')).text).toBe('値段 👍')
    expect(replies('failed.md')[0]).toMatchObject([{ kind: 'error' }])
    expect(findSummary(read('failed.md').preamble)?.text).toBe('### Open\n\n- Discounts.')
    expect(readDraft(read('asking.md'))).toEqual({ block: expect.stringContaining('deny_once'), text: '' })
    expect(Frontmatter.parse(text('empty.md')).text('session_id')).toBeUndefined()
  })

  test.runIf('plain.md' in sampleChats)('and so are those that it really wrote', () => {
    expect(replies('tools-modified-files.md')[0]).toMatchObject([
      { name: 'Read', argument: '/home/user/project/src/greet.js' },
      { name: 'Edit' },
      { name: 'Write' },
      { kind: 'text' },
      { files: ['src/greet.js', 'CHANGES.md'], patch: expect.stringMatching(/b1738b\.patch$/) },
    ])
    expect(replies('approval-answered.md')[2][0].result.split('\n')).toHaveLength(3)
    expect(replies('error.md')[0]).toMatchObject([{ kind: 'error' }])
    expect(findSummary(read('summary.md').preamble)?.text).toMatch(/^### Decided.*yet\.$/s)
    expect(readDraft(read('cjk-emoji.md')).text).toHaveLength(8)
    expect(readDraft(read('approval-pending.md'))).toEqual({
      block: expect.stringContaining('deny_for_session'),
      text: '',
    })
    expect(Frontmatter.parse(text('fork.md')).list('permissions_ask')).toEqual([])
    expect(Frontmatter.parse(text('new.md')).text('session_id')).toBeUndefined()
  })
})
