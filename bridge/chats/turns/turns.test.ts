import { once } from 'node:events'
import { expect, onTestFinished, test, vi } from 'vitest'
import { fakeBridge, until } from '../../../e2e/support/fake-agent'
import { utilityCall } from '../../agents/utility-call'
import { editQueued } from '../views/sending'

test('a message typed during a reply starts the next turn', async () => {
  const { newChat, send, nextTurn } = fakeBridge()
  const chat = newChat()
  await send(chat, 'first')
  const first = await nextTurn()
  await send(chat, 'second')
  first.end('One.')
  const second = await nextTurn()
  expect(second.prompt.text).toBe('second')
  second.end('Two.')
  await until(chat, 'idle')
  expect(chat.file.document.toString()).toMatch(/first.*One\..*second.*Two\./s)
})

test('after a failed turn, what was queued goes back to the draft', async () => {
  const { newChat, send, nextTurn } = fakeBridge()
  const chat = newChat()
  await send(chat, 'first')
  await send(chat, 'second')
  ;(await nextTurn()).end('No luck.', 'failed')
  await until(chat, 'error')
  expect(chat.draft).toBe('second')
})

test.each(['done', 'failed'] as const)(
  'a message that is being edited waits, though the turn is %s',
  async (outcome) => {
    const { kernel, newChat, send, nextTurn } = fakeBridge()
    const chat = newChat()
    await send(chat, 'first')
    await send(chat, 'second')
    const messageId = chat.stored.data.queue[0]!.id
    await editQueued(chat, { messageId, text: 'sec', held: true }, kernel)
    ;(await nextTurn()).end('One.', outcome)
    await once(chat, 'turnEnded')
    await editQueued(chat, { messageId, text: 'second, mended' }, kernel)
    expect([(await nextTurn()).prompt.text, chat.draft]).toEqual(['second, mended', ''])
  },
)

test('an erased message is not sent, and the one behind it is', async () => {
  const { kernel, newChat, send, nextTurn } = fakeBridge()
  const chat = newChat()
  for (const text of ['first', 'second', 'third']) await send(chat, text)
  const messageId = chat.stored.data.queue[0]!.id
  await editQueued(chat, { messageId, text: '', held: true }, kernel)
  ;(await nextTurn()).end()
  await until(chat, 'idle')
  await editQueued(chat, { messageId, text: '' }, kernel)
  expect((await nextTurn()).prompt.text).toBe('third')
})

test('Stop holds what was queued, rather than adding it to a scheduled message', async () => {
  const { kernel, newChat, send } = fakeBridge()
  const chat = newChat()
  await send(chat, 'first')
  await send(chat, 'second')
  chat.editDraft('', 'tomorrow')
  await kernel.commands.run(chat, 'schedule', '2h')
  await kernel.turns.stop(chat)
  expect(chat.draft).toBe('tomorrow')
  expect(chat.stored.data.queue).toMatchObject([{ text: 'second', held: true }])
})

test('a message sent while a question is open is queued, and answers nothing', async () => {
  const { newChat, send, nextTurn } = fakeBridge()
  const chat = newChat()
  await send(chat, 'first')
  const questions = [{ question: 'Which?', options: [{ label: 'This' }, { label: 'That' }] }]
  void (await nextTurn()).host.askQuestions(questions, new AbortController().signal)
  await until(chat, 'asked_question')
  await send(chat, 'second')
  expect([chat.status, chat.stored.data.queue]).toMatchObject(['asked_question', [{ text: 'second' }]])
})

test('a lost session starts again from the transcript', async () => {
  const { newChat, send, nextTurn } = fakeBridge()
  const chat = newChat()
  await send(chat, 'first')
  ;(await nextTurn()).end('One.')
  await until(chat, 'idle')
  await send(chat, 'second')
  ;(await nextTurn()).host.event({ type: 'turn-end', outcome: 'failed', sessionLost: true })
  expect((await nextTurn()).prompt).toMatchObject({
    text: 'second',
    context: ['The conversation so far:\n\n[User]\nfirst\n\n[Assistant]\nOne.'],
  })
})

test("the after-turn step sends the agent back to work, ahead of the person's queued message", async () => {
  const { kernel, newChat, send, nextTurn } = fakeBridge()
  kernel.features.push({
    turn: { afterTurn: (_, { message }) => (message?.text === 'first' ? 'The tests fail.' : undefined) },
  })
  const chat = newChat()
  await send(chat, 'first')
  await send(chat, 'second')
  ;(await nextTurn()).end()
  const again = await nextTurn()
  expect(again.prompt).toMatchObject({ text: expect.stringContaining('The tests fail.'), typed: false })
  expect(chat.turn?.timesSentBack).toBe(1)
  again.end()
  expect((await nextTurn()).prompt.text).toBe('second')
  expect(chat.turn?.timesSentBack).toBe(0)
})

test('no feature can send an agent back for ever', async () => {
  const { kernel, newChat, send, nextTurn } = fakeBridge()
  kernel.features.push({ turn: { afterTurn: () => 'Again.' } })
  const chat = newChat()
  await send(chat, 'first')
  await send(chat, 'second')
  for (let turn = 0; turn < 6; turn++) (await nextTurn()).end()
  expect((await nextTurn()).prompt.text).toBe('second')
})

test('Stop ends the after-turn step, hands the queue back, and the agent is not sent back', async () => {
  const { kernel, newChat, send, nextTurn } = fakeBridge()
  const started = new AbortController()
  kernel.features.push({
    turn: {
      async afterTurn(_, turn) {
        started.abort()
        await once(turn.stopped, 'abort')
        return 'The tests fail.'
      },
    },
  })
  const chat = newChat()
  await send(chat, 'first')
  const hasStarted = once(started.signal, 'abort')
  ;(await nextTurn()).end()
  await hasStarted
  expect(chat.status).toBe('responding')
  await send(chat, 'go')
  chat.editDraft('', 'good')
  await kernel.turns.stop(chat)
  expect([chat.status, chat.stored.data.queue, chat.draft]).toEqual(['idle', [], 'go\n\ngood'])
})

test('a turn ends although a feature throws', async () => {
  const { kernel, newChat, send, nextTurn } = fakeBridge()
  kernel.features.unshift({ turn: { afterTurn: () => Promise.reject(new Error('Broken.')) } })
  const chat = newChat()
  await send(chat, 'first')
  ;(await nextTurn()).end()
  await until(chat, 'idle')
  expect(chat.sidecar.turns).toMatchObject([{ outcome: 'done' }])
})

test('a chat that names an unknown agent is refused, and no other agent gets its text', async () => {
  const { kernel, settings, newChat, send } = fakeBridge()
  settings.set('adapter', 'fake')
  const chat = newChat()
  chat.setFields({ agent: 'grok' }, 'person')
  const refusal = /^There is no agent named "grok"\. Choose from: claude, /
  await expect(send(chat, 'Our secret')).rejects.toThrow(refusal)
  const title = { instructions: 'Name it.', text: 'Our secret', chat }
  await expect(utilityCall(kernel, chat.projectId, title)).rejects.toThrow(refusal)
  expect(kernel.sessions.all).toEqual([])
})

test('two minutes after their turns, only the chat in view keeps its process', async () => {
  const { kernel, newChat, send, nextTurn } = fakeBridge()
  const [behind, inView, closed] = [newChat(), newChat(), newChat()]
  for (const chat of [behind, inView, closed]) {
    if (chat !== closed) chat.holders.add('a view')
    await send(chat, 'hello')
    ;(await nextTurn()).end()
    await until(chat, 'idle')
  }
  kernel.sessions.reap()
  expect(kernel.sessions.all).toHaveLength(3)
  const later = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 120_000)
  onTestFinished(() => later.mockRestore())
  kernel.sessions.reap()
  expect(kernel.sessions.all.map(({ chat }) => chat.id)).toEqual([inView.id])
})

test('typing in a chat keeps its process, and so does a message that waits in one', async () => {
  const { kernel, newChat, send, nextTurn } = fakeBridge()
  const [typedIn, waiting, left] = [newChat(), newChat(), newChat()]
  for (const chat of [typedIn, waiting, left]) {
    await send(chat, 'hello')
    const turn = await nextTurn()
    if (chat === waiting) {
      await send(chat, 'next')
      await editQueued(chat, { messageId: chat.stored.data.queue[0]!.id, text: 'nex', held: true }, kernel)
    }
    turn.end()
    await once(chat, 'turnEnded')
  }
  const start = performance.now()
  const clock = vi.spyOn(performance, 'now').mockReturnValue(start + 60_000)
  onTestFinished(() => clock.mockRestore())
  kernel.turns.warm(typedIn)
  await typedIn.inOrder(() => {})
  clock.mockReturnValue(start + 120_000)
  kernel.sessions.reap()
  expect(kernel.sessions.all.map(({ chat }) => chat.id)).toEqual([typedIn.id, waiting.id])
})
