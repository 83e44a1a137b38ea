import { once } from 'node:events'
import { Readable } from 'node:stream'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { ChatDocument } from '#core/chat/document'
import type { AgentEvent } from '#core/chat/reply/events'
import { parseReply } from '#core/chat/reply/reply-parts'
import { ReplyWriter } from '#core/chat/reply/reply-writer'
import { shapedLike } from '../../e2e/support/shaped'
import { onLines } from '../base/lines'
import { messageSchemas } from './claude/messages'
import { Translator as ClaudeTranslator } from './claude/translator'
import { Notification } from './codex/messages'
import { Threads } from './codex/threads'
import { ToolRuns } from './codex/tool-runs'
import { Translator as CodexTranslator } from './codex/translator'

const seeded = { seed: 1, numRuns: 150 }
const header = '\n## User <!-- unsent -->\n'
const awkward = [
  '',
  'a',
  header,
  header.trim(),
  '## Us',
  'er\n',
  '```',
  '\r',
  '\ud83d',
  'constructor',
  '⏺ Bash(',
]
const words: [field: RegExp, words: string[]][] = [
  [/^type$/, ['tool_use', 'tool_result', 'tool_use', 'tool_result', 'message_start', 'content_block_stop']],
  [/^subtype$/, ['init', 'status', 'compact_boundary', 'api_retry', 'local_command_output', 'task_started']],
  [/^(status|state|kind|tool)$/, ['completed', 'failed', 'started', 'rejected', 'spawnAgent', 'constructor']],
  [/^(name|server|subagent_type)$/, ['Bash', 'TodoWrite', 'TaskUpdate', 'Agent', 'constructor', header]],
  [/^key$/, ['command', 'file_path', 'todos', 'taskId', 'description']],
  [/^parent_tool_use_id$/, ['', '', 'a']],
  [/^(task_id|agentThreadId)$/, ['a', header]],
  [/id$/i, ['a', 'a', 'b']],
]
const textsFor = (field: string) => words.find(([name]) => name.test(field))?.[1] ?? awkward

const { assistant, user } = messageSchemas
// Tool calls and their results are drawn more often, so that they meet.
const claude = z.union([
  ...Object.values(messageSchemas),
  ...Array.from({ length: 6 }, () => [assistant, user]).flat(),
])
const backends = [
  ['Claude Code', claude, (emit) => new ClaudeTranslator(emit)],
  [
    'Codex',
    Notification,
    (emit) => {
      const threads = Object.assign(new Threads(), { mainId: 'a' })
      return new CodexTranslator(threads, new ToolRuns(threads, emit), emit)
    },
  ],
]

test.each(backends)(
  'whatever %s says, in any order, the turn ends and its reply stays one section',
  (_, schema, open) => {
    const messages = fc.array(shapedLike(schema, textsFor), { minLength: 20, maxLength: 60 })
    const seen = new Set<string>()
    fc.assert(
      fc.property(messages, (stream) => {
        const events: AgentEvent[] = []
        const translator = open((event) => events.push(event))
        translator.beginTurn()
        for (const { data } of stream.map((message) => schema.safeParse(message)))
          if (data) translator.read(data)
        translator.endTurn({ outcome: 'stopped' })

        const count = (type: string) => events.filter((event) => event.type === type).length
        expect(count('turn-end')).toBe(count('unprompted') + 1)
        const todos = events.flatMap((event) => (event.type === 'todos' ? event.todos : []))
        for (const { status } of todos) expect(status).toBeTypeOf('string')
        const writer = new ReplyWriter({
          markers: { default: '⏺' },
          results: 'full',
          subagentText: 'labelled',
        })
        const reply = events.map((event) => writer.fold(event)).join('')
        expect(ChatDocument.from(`## Assistant${reply}\n`).headers()).toEqual([{ kind: 'Assistant' }])
        expect(parseReply(reply).filter(({ kind }) => kind === 'tool').length).toBeLessThanOrEqual(
          count('tool-end'),
        )
        expect(reply).not.toContain('[native code]')
        for (const { type } of events) seen.add(type)
      }),
      seeded,
    )
    expect([...seen]).toEqual(expect.arrayContaining(['text', 'thinking', 'tool-start', 'tool-end']))
  },
)

test('lines come out as they went in, wherever their bytes are cut', async () => {
  const values = fc.array(fc.oneof(fc.jsonValue({ stringUnit: 'binary' }), fc.constant('a\u2028é\r😀')))
  await fc.assert(
    fc.asyncProperty(values, fc.integer({ min: 1, max: 9 }), async (sent, size) => {
      const lines = sent.map((value) => JSON.stringify(value))
      const bytes = Buffer.from(lines.map((line) => `${line}\n`).join(''))
      const chunks = Array.from({ length: bytes.length / size + 1 }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      )
      const [stream, read] = [Readable.from(chunks, { objectMode: false }), []]
      onLines(stream, Infinity, (line) => read.push(line))
      await once(stream, 'end')
      expect(read).toEqual(lines)
    }),
    { seed: 1, numRuns: 50 },
  )
})
