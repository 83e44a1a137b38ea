import { renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import { gate, say, use } from '../support/script'
import { sampleChats, vibingChats } from '../support/vibing-chats'

const agentPids = async (machine) =>
  JSON.parse((await machine.vibeward('status', '--json')).stdout).agents.map(({ pid }) => pid)

test('odd and huge prompts arrive whole, once, on one warm process', async ({ machine, client }) => {
  const chat = await ChatDriver.create(client)
  expect(await agentPids(machine)).toEqual([])
  const odd = '--help\n\n\n## User\n  indented\n## Assistant <!-- 2027-01-01 00:00:00 -->\nend'
  machine.model.on('--help', 'Quoting:\n\n## User <!-- unsent -->\n\nstill the reply')
  await chat.turn(odd)
  const pids = await agentPids(machine)
  expect(machine.model.last('--help').prompt).toBe(odd)
  expect(chat.text.match(/^## /gm)).toHaveLength(3)

  const huge = `huge ${'0123456789 '.repeat(95_000)}end`
  const message = { messageId: 'once', text: huge }
  await Promise.all([chat.send(huge, message), chat.send(huge, message)])
  await chat.idle()
  expect(machine.read(chat.path).split(huge)).toHaveLength(2)
  expect(machine.model.requests.filter(({ prompt }) => prompt.includes(huge))).toHaveLength(1)
  await expect(chat.send('x'.repeat(5 * 2 ** 20 + 1))).rejects.toThrow('The limit is 5 MB')
  expect(await agentPids(machine)).toEqual(pids)
  expect(machine.git('status', '--porcelain')).toBe('')
})

test('a killed bridge loses nothing: the reply so far, the queue and the session', async ({
  machine,
  client,
}) => {
  let chat = await ChatDriver.create(client)
  machine.model.on('Remember', 'The word is heron.')
  machine.model.on('Go on', say('Half a reply', gate().wait))
  await chat.turn('Remember a word')
  await chat.send('Go on', { messageId: 'go-on' })
  await chat.until(() => chat.text.includes('Half a reply'))
  await chat.send('Queued behind it')
  const session = /session_id: (.*)/.exec(chat.text)![1]

  await machine.stopBridge('SIGKILL')
  await machine.startBridge()
  await client.reconnect()
  chat = await ChatDriver.open(client, chat.id)
  await chat.idle()
  expect(machine.read(chat.path)).toMatch(
    /Half a reply\n\n\*\*Error:\*\* The bridge stopped.*unsent -->\n\nQueued behind it\n$/s,
  )

  await chat.send('Go on', { messageId: 'go-on' })
  await chat.turn('Which word?')
  expect(chat.text.match(/^Go on$/gm)).toHaveLength(1)
  expect(machine.model.last('Which word?').raw).toContain('heron')
  expect(chat.text).toContain(`session_id: ${session}`)
})

test('a dead session starts anew from the transcript, and a dead CLI is named', async ({
  machine,
  client,
}) => {
  const path = '.vibing/chat/old.md'
  const history =
    '## User <!-- 2026-01-01 10:00:00 -->\n\nPick a bird\n\n## Assistant\nA kestrel.\n\n## User <!-- unsent -->\n\n'
  machine.write(
    path,
    `---\nvibing.nvim: true\nsession_id: 11111111-2222-4333-8444-555555555555\nmine: kept\n---\n\n${history}`,
  )
  const chat = await ChatDriver.open(client, path)
  await chat.turn('Which bird?')
  expect(chat.text).toContain('A new one was started from the transcript')
  expect(chat.text).toContain('mine: kept')
  expect(chat.text).not.toContain('11111111')
  expect(machine.model.last('Which bird?').raw).toContain('A kestrel.')

  machine.model.on('Slowly', say('Partly', gate().wait))
  await chat.send('Slowly')
  await chat.until(() => chat.text.includes('Partly'))
  process.kill((await agentPids(machine))[0], 'SIGKILL')
  await chat.idle()
  expect(chat.text).toContain('Partly\n\n**Error:** Claude Code ended unexpectedly (signal SIGKILL)')
  await chat.turn('Again')
  expect(chat.state.status).toBe('idle')
})

test('a CLI that is not logged in says so', async ({ machine }) => {
  delete machine.env.ANTHROPIC_API_KEY
  await machine.vibeward('trust')
  const chat = await ChatDriver.create(await AppClient.pair(await machine.startBridge()))
  await chat.turn('Hello')
  expect(chat.text).toContain('Hello\n\n## Assistant')
  expect(chat.text).toContain('**Error:** Claude Code is not logged in')
})

test('the file may be edited, renamed and deleted on disk during a reply', async ({ machine, client }) => {
  const chat = await ChatDriver.create(client)
  const [first, second, third] = [gate(), gate(), gate()]
  machine.model.on('Stream', say('one ', first.wait, 'two ', second.wait, 'three ', third.wait, 'four'))
  await chat.send('Stream')
  await chat.until(() => chat.text.includes('one '))
  await chat.command('save')

  machine.write(chat.path, `${machine.read(chat.path)}typed in an editor\n`)
  first.open()
  await chat.until(() => chat.text.includes('one two ') && chat.text.includes('typed in an editor'))
  await chat.command('save')
  renameSync(join(machine.project, chat.path), join(machine.project, '.vibing/chat/renamed.md'))
  await chat.until(() => chat.path.endsWith('renamed.md'))
  second.open()
  await chat.until(() => chat.text.includes('three'))
  rmSync(join(machine.project, chat.path))
  third.open()
  await chat.idle()

  expect(machine.read('.vibing/chat/renamed.md')).toBe(chat.text)
  expect(chat.text).toMatch(/one two three four.*typed in an editor\n$/s)
  expect(await client.call('chats.list', { projectId: client.projectId })).toMatchObject([
    { id: chat.id, name: 'renamed.md' },
  ])
})

test('an approval left open by vibing.nvim can still be answered, for that command once', async ({
  machine,
  client,
}) => {
  const sample = sampleChats['approval-pending.md'] ?? vibingChats['asking.md']
  machine.write('.vibing/chat/pending.md', sample)
  const status = use('Bash', { command: 'git status --short' })
  machine.model.on('I approved', status, status)
  const chat = await ChatDriver.open(client, '.vibing/chat/pending.md')
  expect(machine.read(chat.path)).toBe(sample)
  await expect(chat.send('')).rejects.toThrow('nothing to send')

  await chat.answer('allow_once')
  await chat.asked()
  expect(chat.text.match(/⏺ Bash\(git status --short\)/g)).toHaveLength(1)
})
