import { limits } from '../../core/protocol/limits'
import { inTime, MB, test, writeHuge } from '../limits/capped-bridge'
import { ChatDriver } from '../support/chat-driver'
import { chatFile } from '../support/chat-files'
import { callTools, count, makeWorker, messageTo } from '../support/chat-tools'
import { test as base, expect } from '../support/fixtures'
import { putRecords } from '../support/map-records'
import { firstScan, forbids, mapped } from '../support/rules'
import { gate, say } from '../support/script'

// The limits that take long to reach. The rest are in e2e/limits/limits.spec.ts.
test.setTimeout(600_000)

test('a project of too many files is refused by name', async ({ machine, client }) => {
  for (let at = 0; at <= limits.projectFiles; at++) machine.write(`many/${at % 500}/${at}.txt`, '')
  const files = () => client.call('map.matchFiles', { projectId: client.projectId, glob: '**' })
  await inTime('listing', () => expect(files()).rejects.toThrow('more than 300,000 files and folders'))
})

test('too much text to import is refused by name', async ({ machine, client }) => {
  for (let at = 0; at < 100; at++)
    machine.write(`docs/${at}.md`, `# Page ${at}\n\n${'Some words. '.repeat(400_000)}`)
  const scan = () => client.call('import.scan', { projectId: client.projectId })
  await inTime('scanning', () => expect(scan()).rejects.toThrow('The limit is 200 MB.'))
})

test('a plugin of too many files is named and left out', async ({ machine, client }) => {
  machine.write('.vibing/plugins/big/.claude-plugin/plugin.json', '{"name": "big"}')
  for (let at = 0; at < 4 * limits.pluginFiles; at++) machine.write(`.vibing/plugins/big/data/${at}.txt`, '')
  await inTime('opening a chat', async () =>
    expect((await ChatDriver.create(client)).state.warnings.join()).toContain('more than 5000 files'),
  )
})

test('checks name a file that is too large, and go on', async ({ machine, client }) => {
  await putRecords(client, mapped('Logging', 'Use the logger.', ['src/**'], forbids('regex', 'console')))
  await firstScan(machine, client)
  writeHuge(machine, 'src/huge.js', 'console.log(1)\n')
  machine.write('src/small.js', 'console.log(1)\n')
  const places = async () =>
    (await client.call('review.list', { projectId: client.projectId })).map(({ path }) => path)
  await expect.poll(places).toEqual(['src/small.js:1', 'src/huge.js'])
})

test('a chat takes no message that would make it too large to open, in any script', async ({
  machine,
  client,
}) => {
  const reply = `${'語'.repeat(341)}\n`.repeat(99 * 1024)
  machine.write('.vibing/chat/full.md', chatFile({ reply }))
  const [{ id }] = await client.call('chats.list', { projectId: client.projectId })
  const send = () => client.call('chat.send', { id, messageId: 'm', base: '', text: '語'.repeat(MB) })
  await inTime('sending', () => expect(send()).rejects.toThrow('The limit is 100 MB.'))
})

base(
  'a worker goes on after three kills in a row, and its lead hears of the fourth',
  async ({ machine, client }) => {
    let lead = await ChatDriver.create(client)
    let worker = await makeWorker(machine, lead)
    let held = gate()
    for (const words of ['Take your time', 'cut your last turn short'])
      machine.model.on(words, ({ raw }) => (raw.includes('Errand') ? say('Noted') : say('Busy', held.wait)))
    await callTools(machine, lead, messageTo(worker, 'Take your time'))
    for (let kills = 0; kills <= limits.resumptions; kills++) {
      await held.reached
      held = gate()
      await machine.stopBridge('SIGKILL')
      await machine.startBridge()
      await client.reconnect()
      ;[lead, worker] = await Promise.all([lead, worker].map(({ id }) => ChatDriver.open(client, id)))
    }
    await lead.until(() => lead.text.includes('it does not go on by itself'))
    expect([worker.state.status, count(worker.text, 'cut your last turn short')]).toEqual(['error', 3])
  },
)
