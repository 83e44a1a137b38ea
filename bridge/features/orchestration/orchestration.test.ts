import { expect, test } from 'vitest'
import { fakeBridge, until } from '../../../e2e/support/fake-agent'

async function withWorker() {
  const bridge = fakeBridge()
  const top = bridge.newChat()
  await bridge.send(top, 'Split the work.')
  const topTurn = await bridge.nextTurn()
  const { file_path } = await topTurn.call('nvim_chat_create', {})
  await topTurn.call('nvim_chat_send_message', { file_path, message: 'Do your half.' })
  const worker = bridge.kernel.addresses.atPath(top.projectId, file_path)
  return { ...bridge, top, topTurn, worker, workerTurn: await bridge.nextTurn() }
}

test('reports that wait for a busy chat start one turn together', async () => {
  const { top, topTurn, workerTurn, nextTurn } = await withWorker()
  expect(workerTurn.prompt).toMatchObject({ text: expect.stringContaining('Do your half.'), typed: false })
  for (const message of ['Part one.', 'Part two.']) {
    const report = { file_path: top.shownPath, message, queue_if_busy: true }
    expect(await workerTurn.call('nvim_chat_send_message', report)).toMatchObject({ queued: true })
  }
  topTurn.end()
  expect((await nextTurn()).prompt.text).toMatch(/Part one\..*Part two\./s)
})

test('a chat is told when its worker fails', async () => {
  const { topTurn, workerTurn, nextTurn } = await withWorker()
  topTurn.end()
  workerTurn.end('The API is down.', 'failed')
  expect((await nextTurn()).prompt.text).toMatch(/status: error.*The API is down\./s)
})

test('two chats stop waking each other at the limit, until the person writes', async () => {
  const { settings, top, topTurn, worker, workerTurn, send, nextTurn } = await withWorker()
  const again = { file_path: worker.shownPath, message: 'Again.' }
  let turn = workerTurn
  for (let sent = 1; sent < settings.get('agent.chat_notifications.max_round_trips'); sent++) {
    turn.end()
    await until(worker, 'idle')
    await topTurn.call('nvim_chat_send_message', again)
    turn = await nextTurn()
  }
  turn.end()
  await until(worker, 'idle')
  await expect(topTurn.call('nvim_chat_send_message', again)).rejects.toThrow('Limit reached')
  await send(top, 'Go on.')
  expect(await topTurn.call('nvim_chat_send_message', again)).toMatchObject({ queued: false })
})

test('narrowing a chat narrows its worker in mid-turn', async () => {
  const { root, top, workerTurn, send } = await withWorker()
  const write = () => workerTurn.use('Write', { file_path: `${root}/b.txt`, content: 'b' })
  expect(await write()).toEqual({ allowed: true })
  await send(top, '/deny Write')
  expect(await write()).toMatchObject({ allowed: false })
})
