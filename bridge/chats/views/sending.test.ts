import { randomUUID } from 'node:crypto'
import { expect, test } from 'vitest'
import { writeDraft } from '#core/chat/edits'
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
    chat.file.edit(writeDraft(chat.file.document, text), 'person')
    return send(chat, { messageId: randomUUID(), base: text, text, mayAnswer: true }, bridge.kernel)
  }
  return { chat, answers, sendDraft }
}

test.each([false, true])('a message begun before a question is queued (multiSelect: %s)', async (isMulti) => {
  const { chat, answers, sendDraft } = await askedWhileTyping('Also', isMulti)
  await sendDraft('And also mend the docs')
  expect(chat.stored.data.queue).toMatchObject([{ text: 'And also mend the docs' }])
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

test('a comment on a diff that is added while a question waits is no answer to it', async () => {
  const { chat, answers, sendDraft } = await askedWhileTyping('')
  chat.editDraft('', 'a.js:1: rename this')
  chooseNumber(chat, 1)
  await sendDraft(chat.draft)
  expect(await answers).toEqual(['JSON'])
  expect(chat.draft).toBe('a.js:1: rename this')
})
