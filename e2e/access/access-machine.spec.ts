import { execFileSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { appCalls } from '#core/protocol/app-calls'
import { AppClient, closeCodeAfter } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import { newNode, putRecords } from '../support/map-records'
import { forbids, mapped } from '../support/rules'

test('sockets and secrets are private, and a loose or linked folder stops the start', async ({ machine }) => {
  const umask = process.umask(0)
  const link = machine.startBridge()
  process.umask(umask)
  await AppClient.pair(await link)
  const mode = (path: string) => statSync(join(machine.data, path)).mode & 0o777
  expect(['.', 'run', 'run/bridge.sock', 'run/neovim.sock', 'pairings.json'].map(mode)).toEqual([
    0o700, 0o700, 0o600, 0o600, 0o600,
  ])
  await machine.stopBridge()

  const run = join(machine.data, 'run')
  chmodSync(run, 0o755)
  expect((await machine.vibeward('--no-open')).stderr).toContain('is open to other users')
  rmSync(run, { recursive: true })
  symlinkSync(machine.home, run)
  expect((await machine.vibeward('--no-open')).stderr).toContain('is a symbolic link')
})

test('trust belongs to one real folder and its own worktrees', async ({ machine, client }) => {
  const trustOf = async (path: string) => (await client.call('projects.add', { path })).trusted
  machine.git('worktree', 'add', '-q', '../linked')
  cpSync(machine.project, join(machine.root, 'copy'), { recursive: true })
  cpSync(join(machine.root, 'linked'), join(machine.root, 'borrowed'), { recursive: true })

  expect(await trustOf(join(machine.project, 'src'))).toBe(true)
  expect(await trustOf(join(machine.root, 'linked/src'))).toBe(true)
  expect(await trustOf(join(machine.root, 'copy'))).toBe(false)
  expect(await trustOf(join(machine.root, 'borrowed'))).toBe(false)
})

test('no screen, command or hook starts git or an agent before trust', async ({ machine }) => {
  const started = join(machine.root, 'started')
  machine.write(started, '')
  machine.write('CLAUDE.md', '# Rules\nBe brief.\n')
  machine.write('.vibing/plugins/kit/.claude-plugin/plugin.json', '{"name": "kit"}')
  for (const program of ['git', 'claude', 'codex']) {
    machine.write(
      join(machine.root, 'stubs', program),
      `#!/bin/sh\necho ${program} "$@" >> ${started}\nexit 1\n`,
    )
    chmodSync(join(machine.root, 'stubs', program), 0o755)
  }
  machine.env.PATH = `${machine.root}/stubs:${machine.env.PATH}`
  const client = await AppClient.pair(await machine.startBridge())
  await putRecords(client, mapped('Logging', 'Use the logger.', ['src/**'], forbids('text', 'console.log')))
  const chat = await ChatDriver.create(client)

  const params = {
    projectId: client.projectId,
    id: chat.id,
    path: 'CLAUDE.md',
    file: 'CLAUDE.md',
    keys: [],
    base: '',
    text: 'Go',
    typed: '/',
    messageId: 'first',
    instruction: '',
    node: {
      id: 'Logging',
      name: 'Logging',
      type: 'rule',
      scopeLevel: 'project',
      scopeName: '',
      content: 'Log',
    },
  }
  const refusals: string[] = []
  const attempt = (name: string, more = {}) =>
    client.call(name, { ...params, ...more }).catch((error) => refusals.push(`${name}: ${error.message}`))
  for (const name of Object.keys(appCalls).filter((each) => !/^(projects|pairings|settings)\./.test(each)))
    await attempt(name)
  const menus = await Promise.all(
    ['chats.commands', 'chat.commands'].map((name) => client.call(name, params)),
  )
  for (const { name } of menus.flat().filter((each) => !each.name.includes('delete')))
    await attempt('chat.command', { name, argument: '' })
  await Promise.all([machine.vibeward('scan'), machine.vibeward('search', 'logger')])
  const hook = { hook_event_name: 'PreToolUse', session_id: 's', cwd: machine.project, tool_use_id: 't' }
  execFileSync(process.execPath, [machine.cli, 'hook'], {
    env: machine.env,
    input: JSON.stringify({ ...hook, tool_name: 'Bash', tool_input: { command: 'touch x' } }),
  })
  expect(machine.read(started)).toBe('')
  for (const name of ['chat.send', 'chat.command', 'history.list', 'copilot.suggest'])
    expect(refusals).toContainEqual(expect.stringMatching(`^${name}: shop is not trusted`))

  await client.call('projects.trust', { id: client.projectId, trusted: true })
  await attempt('history.list')
  expect(machine.read(started)).toContain('git')
})

test("a repository's links lead no read or write out of it", async ({ machine, client }) => {
  const [secret, made] = [join(machine.root, 'secret'), join(machine.root, 'made')]
  machine.write(secret, 'marker\n')
  const chat = await ChatDriver.create(client)
  mkdirSync(join(machine.project, '.vibing/worktrees'))
  symlinkSync(made, join(machine.project, '.vibing/worktrees/.gitignore'))
  await chat.command('worktree-new', 'topic')
  expect(existsSync(made)).toBe(false)

  rmSync(join(machine.project, chat.path))
  symlinkSync(secret, join(machine.project, chat.path))
  await expect(client.call('chats.read', { id: chat.id })).rejects.toThrow('has become a link')
  await client.call('chats.list', { projectId: client.projectId })
  expect(chat.text).not.toContain('marker')

  machine.write(join(machine.root, 'private/key'), 'marker\n')
  mkdirSync(join(machine.root, 'clone'))
  symlinkSync('../private', join(machine.root, 'clone/.vibing'))
  await client.call('projects.add', { path: join(machine.root, 'clone') })
  const backup = join(machine.root, 'backup.tar.gz')
  await machine.vibeward('backup', backup)
  expect(gunzipSync(readFileSync(backup)).includes('marker')).toBe(false)
})

test("a chat's variables and a session's key stay where they belong", async ({ machine, client }) => {
  machine.write(
    '.vibing/chat/keyed.md',
    '---\nvibing.nvim: true\nenv:\n  - KEY=marker-value\nagent: codex\n---\n',
  )
  const chat = await ChatDriver.open(client, '.vibing/chat/keyed.md')
  await chat.call('confirm', { shown: chat.state.unconfirmed, accept: true })
  await client.call('settings.set', { key: 'agent.env', value: { OTHER: 'marker-setting' } })
  const wire = join(machine.root, 'wire')
  machine.write(join(machine.root, 'tapped'), `#!/bin/sh\ntee ${wire} | codex "$@"\n`)
  chmodSync(join(machine.root, 'tapped'), 0o755)
  await client.call('settings.set', { key: 'codex.executable', value: join(machine.root, 'tapped') })
  await chat.turn('Hello')

  const token = /"VIBEWARD_KEY":"([^"]+)"/.exec(machine.read(wire))![1]
  expect(await closeCodeAfter(machine.origin, JSON.stringify({ token }), 'junk')).toBe(4001)
  const stranger = connect(join(machine.data, 'run/agents.sock'))
  stranger.write(`${randomUUID()}${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' })}\n`)
  await once(
    stranger.on('data', () => stranger.destroy(new Error('It answered.'))),
    'close',
  )

  await putRecords(client, [newNode({ name: 'Money', content: 'In cents.' })])
  await client.call('review.export', { projectId: client.projectId })
  const exported = readdirSync(join(machine.project, 'spec-map'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => machine.read(`spec-map/${name}`))
  const forBrowser = (await client.call('chats.read', { id: chat.id })).text
  expect(forBrowser).toContain('Hello')
  for (const text of [forBrowser, ...exported, machine.bridgeOutput, machine.model.last('Hello').raw])
    expect(text).not.toMatch(new RegExp(`marker-|${token}|${client.token}`))
})
