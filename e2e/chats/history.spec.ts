import { randomUUID } from 'node:crypto'
import { readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { expect } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { test } from '../support/neovim'
import { screenshots } from '../support/screenshots'
import { use } from '../support/script'
import { Terminal } from '../support/terminal'

function scriptTools({ model }: Machine): void {
  const echo = (word: string) => ({ name: 'Bash', input: { command: `echo ${word}` } })
  model.on(
    'Use tools',
    { thinking: 'Two at once.', text: 'Looking.\n## User', tools: [echo('one'), echo('two')] },
    use('Agent', {
      description: 'Dig',
      prompt: 'Dig deeper',
      subagent_type: 'general-purpose',
      run_in_background: false,
    }),
    'All done.',
  )
  model.on('Dig deeper', { tools: [echo('dug')] }, 'Found a bone.')
}

const list = (client: AppClient) => client.call('history.list', { projectId: client.projectId })

/** The new chats, by the id of the session that each was made from. */
async function importAll(client: AppClient): Promise<Record<string, ChatDriver>> {
  const keys = (await list(client)).conversations.map(({ key }) => key)
  const { chatIds, unreadable } = await client.call('history.import', { projectId: client.projectId, keys })
  expect(unreadable).toEqual([])
  const chats = await Promise.all(chatIds.map((id: string) => ChatDriver.open(client, id)))
  return Object.fromEntries(chats.map((chat) => [/^session_id: (.*)/m.exec(chat.text)![1], chat]))
}

const messagesOf = ({ text }: ChatDriver) =>
  [...text.matchAll(/^## User <!-- \d.*\n\n(.*)/gm)].map(([, said]) => said)

async function expectToolsIn(chat: ChatDriver): Promise<void> {
  expect(chat.text).toContain('💭 Two at once.\n\nLooking.\n\\## User\n')
  for (const word of ['one', 'two']) expect(chat.text).toContain(`⏺ Bash(echo ${word})\n  ⎿  ${word}\n`)
  const { steps } = await chat.call('tool', { turn: chat.turns[0].key, index: 2 })
  expect(steps).toMatchObject([{ name: 'Bash', output: 'dug' }, { text: 'Found a bone.' }])
  expect(chat.text).toContain('> The conversation was compacted.')
}

test(
  "Claude's conversations come in once, and go on without touching the terminal's",
  { tag: '@slow' },
  async ({ machine, client }) => {
    const terminal = new Terminal(machine)
    scriptTools(machine)
    const long = await terminal.claude('Use tools', '--name', 'Bones: a/b')
    await terminal.claude('/compact', '--resume', long)
    await terminal.claude('After compacting', '--resume', long)

    machine.model.on('Trunk', 'Trunk reply.')
    const branched = await terminal.claude('Trunk')
    const rows = machine
      .read(terminal.transcriptOf(branched))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
    const trunk = rows.findLast(({ type }) => type === 'assistant').uuid
    await terminal.claude('Dead end', '--resume', branched)
    await terminal.claude('Second try', '--resume', branched, '--resume-session-at', trunk)
    const forked = await terminal.claude('In the fork', '--resume', branched, '--fork-session')
    machine.git('worktree', 'add', '-q', '.vibing/worktrees/side')
    const inWorktree = await new Terminal(machine, join(machine.project, '.vibing/worktrees/side')).claude(
      'Aside',
    )
    // Its slug begins with the project's.
    machine.write(`${machine.project}-other/file`, '')
    await new Terminal(machine, `${machine.project}-other`).claude('Elsewhere')
    const broken = join(dirname(terminal.transcriptOf(long)), `${randomUUID()}.jsonl`)
    machine.write(broken, '\0\0\0\n')

    const own = await ChatDriver.create(client)
    await own.turn('Our own')
    await own.command('delete')
    expect((await list(client)).unreadable).toEqual([
      { what: broken, problem: expect.stringContaining('Line 1') },
    ])
    const chats = await importAll(client)
    expect(Object.keys(chats).sort()).toEqual([long, branched, forked, inWorktree].sort())
    await expectToolsIn(chats[long])
    expect(chats[long].state.name).toBe('Bones: a/b')
    expect(messagesOf(chats[long])).toEqual(['Use tools', '/compact', 'After compacting'])
    expect(chats[long].text).toMatch(/\/compact\n\n## Assistant .*\n> The conversation was compacted/)
    expect(messagesOf(chats[branched])).toEqual(['Trunk', 'Second try'])
    expect(messagesOf(chats[forked])).toEqual(['Trunk', 'Second try', 'In the fork'])
    expect(chats[inWorktree].state.workingDir).toBe('.vibing/worktrees/side')

    await terminal.claude('Later in the terminal', '--resume', branched)
    const before = terminal.transcripts()
    await chats[branched].turn('Go on')
    await chats[branched].turn('And on')
    const { raw } = machine.model.last('And on')
    for (const said of ['Trunk reply.', 'Second try', 'Go on']) expect(raw).toContain(said)
    for (const unsaid of ['Dead end', 'Later in the terminal']) expect(raw).not.toContain(unsaid)
    await chats[long].turn('More bones')
    expect(machine.model.last('More bones').raw).toMatch(/being continued.*After compacting/)
    expect(chats[long].text + chats[branched].text).not.toContain('no longer has')
    expect(await list(client)).toMatchObject({ conversations: [], importedBefore: 4 })
    await machine.stopBridge()
    expect(terminal.transcripts()).toMatchObject(before)
  },
)

test("Codex's conversations do too, through its forks and reverts", async ({ machine, client }) => {
  const terminal = new Terminal(machine)
  scriptTools(machine)
  const server = await terminal.codexServer()
  const start = { approvalPolicy: 'never', sandbox: 'danger-full-access' }
  const long = (await server.request('thread/start', start)).thread.id
  await server.turn(long, 'Use tools')
  await expect
    .poll(() => Object.values(terminal.transcripts()).join().split('"task_complete"').length)
    .toBeGreaterThan(2)
  await server.compact(long)
  await server.request('thread/name/set', { threadId: long, name: 'Bones' })
  const reverted = await terminal.codex('Trunk')
  await server.request('thread/resume', { threadId: reverted })
  await server.request('thread/revert', {
    threadId: reverted,
    beforeTurnId: await server.turn(reverted, 'Dead end'),
  })
  await server.turn(reverted, 'Second try')
  const forked = (await server.request('thread/fork', { threadId: reverted })).thread.id
  await server.turn(forked, 'In the fork')
  await server.end()
  const [firstRow] = machine.read(terminal.transcriptOf(long)).split('\n')
  const broken = terminal.transcriptOf(long).replace(long, randomUUID())
  machine.write(broken, `${firstRow.replaceAll(long, broken.slice(-42, -6))}\n{"torn\n`)

  const own = await ChatDriver.create(client, 'codex')
  await own.turn('Our own')
  // Codex may report a turn's end before it has written that down.
  await expect
    .poll(() => terminal.transcripts()[terminal.transcriptOf(own.turns[0].sessionId)])
    .toContain('"task_complete"')
  const before = terminal.transcripts()
  expect((await list(client)).unreadable).toEqual([
    { what: broken, problem: expect.stringContaining('Line 2') },
  ])
  const chats = await importAll(client)
  expect(Object.keys(chats).sort()).toEqual([long, reverted, forked].sort())
  await expectToolsIn(chats[long])
  expect(chats[long].state).toMatchObject({ name: 'Bones', agent: 'codex' })
  expect(messagesOf(chats[reverted])).toEqual(['Trunk', 'Second try'])
  expect(messagesOf(chats[forked])).toEqual(['Trunk', 'Second try', 'In the fork'])

  for (const id of [reverted, forked]) {
    await chats[id].turn('Go on')
    expect(machine.model.last('Go on').raw).toMatch(/"Trunk".*"Second try"/)
    expect(machine.model.last('Go on').raw).not.toContain('Dead end')
  }
  expect(await list(client)).toMatchObject({ conversations: [], importedBefore: 3 })

  // As if copied from another computer: Codex's database knows nothing of it.
  const copied = randomUUID()
  machine.write(
    terminal.transcriptOf(long).replace(long, copied),
    before[terminal.transcriptOf(long)].replaceAll(long, copied),
  )
  expect(messagesOf((await importAll(client))[copied])).toEqual(['Use tools'])
  expect(terminal.transcripts()).toMatchObject(before)
})

test(
  'the app and Neovim offer them, and a long import can be cancelled',
  { tag: '@slow' },
  async ({ machine, app, neovim }) => {
    const terminal = new Terminal(machine)
    machine.model.on('parser', 'The marmalade rule is at fault.')
    await terminal.codex('Add a health check')
    const first = await terminal.claude('Why is the parser slow?')
    await terminal.claude('Rename the cart')
    const folder = dirname(terminal.transcriptOf(first))
    machine.write(join(folder, `${randomUUID()}.jsonl`), 'not a transcript\n')

    await app.goto(`${machine.origin}/chats`)
    await app.getByRole('button', { name: 'Import past conversations' }).click()
    const dialog = app.getByRole('dialog')
    await expect(dialog).toContainText('Line 1 is not a row of a Claude Code transcript.')
    await dialog.getByLabel('Rename the cart').uncheck()
    await screenshots(app, 'history')
    await dialog.getByRole('button', { name: 'Import 2' }).click()
    await expect(app.getByLabel('Chat list').getByRole('link')).toHaveText([/parser slow/, /health check/])
    await app.getByRole('link', { name: 'Search' }).click()
    await app.getByRole('main').locator('input').first().fill('marmalade')
    await expect(app.getByRole('main')).toContainText('Why is the parser slow?')

    const nvim = await neovim()
    await nvim.willAnswer('Rename the cart (Claude Code')
    await nvim.command('VibingImportHistory')
    await nvim.notified('Imported 1 conversation.')
    await nvim.shows('Could not be read')
    await nvim.keys('q')
    await nvim.holds('Rename the cart')

    const spoken = machine
      .read(terminal.transcriptOf(first))
      .replace(/^.*"(attachment|api-request).*\n/gm, '')
    for (let copy = 0; copy < 900; copy++) machine.write(join(folder, `${randomUUID()}.jsonl`), spoken)
    await app.getByRole('link', { name: 'Chats' }).click()
    await expect(app.getByLabel('Chat list').getByRole('link')).toHaveCount(3)
    await app.keyboard.press('ControlOrMeta+p')
    await app.getByRole('option', { name: 'Import past conversations' }).click()
    await dialog.getByRole('button', { name: 'Import 900' }).click()
    await expect(dialog).toContainText(/[1-9]\d* of 900/)
    await app.keyboard.press('Escape')
    const count = Number(/\d+/.exec(await app.getByText('Cancelled after').innerText())![0])
    expect(readdirSync(join(machine.project, '.vibing/chat'))).toHaveLength(count + 3)
  },
)
