import { randomUUID } from 'node:crypto'
import { expect, test } from 'vitest'
import { fakeBridge, until } from '../../../e2e/support/fake-agent'
import { chooseNumber } from '../../neovim/chat/answers'
import { send } from './sending'

/** A chat that is asked a question while `begun` stands in its draft. */
async function askedWhileTyping(begun: string, multiSelect = false) {
  const bridge = fakeBridge()
  const chat = bridge.newChat()
  await bridge.send(chat, 'Go')
  const { host } = await bridge.nextTurn()
  chat.editDraft('', begun)
  const question = { question: 'Format?', multiSelect, options: [{ label: 'JSON' }, { label: 'TOML' }] }
  const answers = host.askQuestions([question], new AbortController().signal)
  await until(chat, 'asked_question')
  function sendDraft(text: string) {
    chat.editDraft(chat.draft, text)
    return send(chat, { messageId: randomUUID(), base: text, text, mayAnswer: true }, bridge.kernel)
  }
  return { chat, answers, sendDraft }
}

test.each([false, true])('a message begun before a question is queued (multiSelect: %s)', async (isMulti) => {
  const { chat, answers, sendDraft } = await askedWhileTyping('Also', isMulti)
  await sendDraft('Also mend the docs')
  expect(chat.stored.data.queue).toMatchObject([{ text: 'Also mend the docs' }])
  expect(chat.asks.all).toHaveLength(1)
  await sendDraft('Also YAML')
  expect(await answers).toEqual(['Also YAML'])
})

test('choosing an option leaves such a message in the draft', async () => {
  const { chat, answers, sendDraft } = await askedWhileTyping('Also mend')
  chooseNumber(chat, 2)
  await sendDraft('Also mend')
  expect(await answers).toEqual(['TOML'])
  expect(chat.draft).toBe('Also mend')
})
