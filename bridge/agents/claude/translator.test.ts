import { expect, test } from 'vitest'
import { fakeBridge } from '../../../e2e/support/fake-agent'
import { messageSchemas } from './messages'
import { Translator } from './translator'

test('a result that comes before the prompt is written does not end its turn', () => {
  const translator = new Translator(() => {})
  const result = (...user_message_uuids: string[]) =>
    translator.read({ type: 'result', is_error: false, user_message_uuids })
  translator.beginTurnForPrompt()
  result()
  expect(translator.inTurn).toBe(true)
  translator.expect('prompt')
  result()
  expect(translator.inTurn).toBe(true)
  result('prompt')
  expect(translator.inTurn).toBe(false)
})

test('a refused response gives way to the fallback, even one that begins alike, and the change is said', async () => {
  const bridge = fakeBridge()
  const chat = bridge.newChat()
  await bridge.send(chat, 'Go')
  const turn = await bridge.nextTurn()
  const translator = new Translator((event) => turn.host.event(event))
  translator.beginTurn()
  function respond(id: string, text: string, supersedes?: string[]): void {
    translator.read({ type: 'stream_event', event: { type: 'message_start', message: { id } } })
    translator.read({
      type: 'stream_event',
      event: { type: 'content_block_delta', index: 0, delta: { text } },
    })
    translator.read({
      type: 'assistant',
      uuid: id,
      supersedes,
      message: { id, content: [{ type: 'text', text }] },
    })
    translator.read({ type: 'stream_event', event: { type: 'content_block_stop' } })
  }
  const system = (fields: object) =>
    translator.read(messageSchemas.system.parse({ type: 'system', ...fields }))
  respond('a', 'Here is')
  respond('b', 'Here is how.', ['a'])
  system({ subtype: 'model_refusal_fallback', content: 'Switched to Opus.', retracted_message_uuids: ['a'] })
  system({ subtype: 'init', mcp_servers: [{ name: 'linear', status: 'needs-auth' }] })
  expect(chat.file.document.toString()).toContain(
    '## Assistant\nHere is how.\n\n> Switched to Opus.\n\n> These MCP servers need a login: linear.',
  )
  turn.end()
})
