import { join } from 'node:path'
import { crashAt, pointNamed, test } from './crash-points'
import { ChatDriver } from '../support/chat-driver'
import { expect } from '../support/fixtures'

// `npm run soak` goes through 200 such points.
test(
  'nothing is lost, doubled, stuck or left running when a process is killed',
  { tag: '@slow' },
  async ({ desk }) => {
    for (const name of [
      'bridge killed between writes, renaming',
      'bridge killed between writes, streaming in tab',
      'tab killed while saving in tab',
      'CLI killed while streaming in Neovim',
      'Neovim killed while saving in Neovim',
    ])
      await test.step(name, () => crashAt(desk, 1, pointNamed(name)))
  },
)

test('a queue that a kill left between two turns comes back once, also if still in the draft', async ({
  machine,
  client,
}) => {
  let chat = await ChatDriver.create(client)
  await chat.call('draft', { base: '', text: 'second' })
  await chat.call('markRead')
  await machine.stopBridge('SIGKILL')
  const path = join(machine.data, 'chats', chat.id, 'memory.json')
  const memory = JSON.parse(machine.read(path))
  memory.data.queue = ['first', 'second'].map((text) => ({ id: text, text, typed: true }))
  machine.write(path, JSON.stringify(memory))

  await machine.startBridge()
  await client.reconnect()
  chat = await ChatDriver.open(client, chat.id)
  await chat.idle()
  expect(machine.read(chat.path)).toMatch(/unsent -->\n\nfirst\n\nsecond\n$/)
  // Or the tab that sent it would put it back too.
  expect(await chat.call('received', { messageId: 'second' })).toBe(true)
})
