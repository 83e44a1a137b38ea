import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { fakeBridge, until } from '../../../e2e/support/fake-agent'

async function inTurn() {
  const bridge = fakeBridge()
  const chat = bridge.newChat()
  await bridge.send(chat, 'go')
  return { ...bridge, chat, agent: await bridge.nextTurn() }
}

test('an answer for the chat also settles the same call that waits behind it', async () => {
  const { chat, agent } = await inTurn()
  const both = Promise.all([1, 2].map(() => agent.use('Bash', { command: 'npm test' })))
  await expect.poll(() => chat.asks.all.length).toBe(2)
  chat.asks.answer(chat.asks.all[0].id, { action: 'allow_for_session' })
  expect(await both).toEqual([{ allowed: true }, { allowed: true }])
  expect(chat.asks.all).toEqual([])
})

test('a kept prefix settles what waits in every chat of the project', async () => {
  const { chat, agent, newChat, send, nextTurn } = await inTurn()
  const other = newChat()
  await send(other, 'go')
  const waiting = [agent, await nextTurn()].map((each, at) =>
    each.use('Bash', { command: `node --test ${at}.js` }),
  )
  await Promise.all([chat, other].map((each) => until(each, 'waiting_approval')))
  const [ask] = chat.asks.all
  expect(ask).toMatchObject({ prefixes: ['node --test *'] })

  const keep = (prefix: string) =>
    chat.asks.answer(ask.id, { action: 'allow_for_project', prefixes: [prefix] })
  expect(() => keep('node *')).toThrow('would let node run any code')
  expect(() => keep('npm test *')).toThrow('would not allow this command')
  keep('node --test *')
  expect(await Promise.all(waiting)).toEqual([{ allowed: true }, { allowed: true }])
})

test('the Sandboxed mode is refused, with what to install, where no sandbox works', async () => {
  const { newChat, send } = fakeBridge()
  const chat = newChat()
  chat.backend.sandbox = { problem: async () => 'Install a box' }
  await expect(send(chat, '/permission sandboxed')).rejects.toThrow('does not work here. Install a box')
  expect(chat.permissions.current.mode).toBe('acceptEdits')
  chat.permissions.set({ ...chat.permissions.current, mode: 'sandboxed' })
  await expect(send(chat, 'go')).rejects.toThrow('Install a box')
})

test("the person's Claude settings open more folders, and let the sandbox answer", async () => {
  const { root, newChat, send, nextTurn } = fakeBridge()
  const settings = {
    permissions: { additionalDirectories: ['~/notes'] },
    sandbox: { enabled: true, autoAllowBashIfSandboxed: true },
  }
  mkdirSync(join(root, '../.claude'))
  writeFileSync(join(root, '../.claude/settings.json'), JSON.stringify(settings))
  const chat = newChat()
  chat.backend.sandbox = { problem: async () => undefined, followsClaudeSettings: true }
  await send(chat, 'go')
  const { host } = await nextTurn()
  const calls = [
    ...['notes/a.md', 'notes/.env', 'other/a.md'].map((path) => ({
      tool: 'Write',
      input: { file_path: join(root, '..', path) },
    })),
    ...[true, false].map((inSandbox) => ({ tool: 'Bash', input: { command: 'make' }, inSandbox })),
  ]
  const actions: string[] = []
  for (const call of calls)
    actions.push((await host.beforeTool({ id: String(actions.length), calls: [call] })).action)
  expect(actions).toEqual(['allow', 'ask', 'ask', 'allow', 'ask'])
})

test("a denial carries the person's words, and no feature is told that the call runs", async () => {
  const { kernel, chat, agent } = await inTurn()
  const ran: unknown[] = []
  kernel.features.push({ tool: { beforeRun: (_, use) => void ran.push(use) } })
  const decision = agent.use('Bash', { command: 'npm publish' })
  await until(chat, 'waiting_approval')
  chat.asks.answer(chat.asks.all[0].id, { action: 'deny_once', message: 'Not yet.' })
  expect(await decision).toEqual({
    allowed: false,
    denial: 'You denied it: Not yet.',
    message: expect.stringContaining('Not yet.'),
  })
  expect(ran).toEqual([])
})

test("a feature's refusal comes before the person is asked", async () => {
  const { kernel, agent } = await inTurn()
  kernel.features.push({ tool: { guard: () => ({ refusal: 'Never publish.' }) } })
  expect(await agent.use('Bash', { command: 'npm publish' })).toEqual({
    allowed: false,
    message: 'Never publish.',
  })
})

test.each(['guard', 'beforeRun'])('an allowed call is denied when a feature fails in %s', async (hook) => {
  const { kernel, root, agent } = await inTurn()
  const read = () => agent.use('Read', { file_path: `${root}/a.txt` })
  expect(await read()).toEqual({ allowed: true })
  kernel.features.push({ tool: { [hook]: () => Promise.reject(new Error('The disk is full.')) } })
  expect(await read()).toEqual({ allowed: false, message: expect.stringContaining('The disk is full.') })
})

test('an approval leaves out arguments that have no value', async () => {
  const { newChat, send, nextTurn } = fakeBridge()
  const chat = newChat()
  await send(chat, 'first')
  void (await nextTurn()).use('mcp__vibing-nvim__nvim_get_buffer', { file_path: '/elsewhere/chat.md' })
  await until(chat, 'waiting_approval')
  expect(chat.asks.all).toMatchObject([{ details: [{ label: 'File', value: '/elsewhere/chat.md' }] }])
})
