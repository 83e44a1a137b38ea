import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { filesUnder } from '../../bridge/base/files-under'
import { startCursor } from '#core/map/sync/messages'
import { installRelease, kindsIn, releases, type Written } from './release'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { nodeRow } from '../support/context-editor'
import { expect, test } from '../support/fixtures'
import type { Machine } from '../support/machine'

async function expectMapAndChat(client: AppClient, { projectId, records, chatId, patch }: Written) {
  const sync = { projectId, writer: 'wreader', cursor: startCursor, edits: [] }
  expect((await client.call('map.sync', sync)).changes.map(({ record }: any) => record)).toEqual(records)
  const chat = await ChatDriver.open(client, chatId)
  expect(chat.text).toMatch(/Add prices.*Prices are in\./s)
  expect(await chat.call('tool', { turn: chat.turns[0].key, index: 0 })).toMatchObject({ name: 'Write' })
  expect(await chat.call('image', { name: chat.turns[0].images[0] })).toMatch(/^data:image\/png;base64,iVBOR/)
  expect(await chat.call('diff', { patch, file: 'src/price.js' })).toContain('+export const price = 100')
  expect(await chat.call('verdicts', { patch })).toMatchObject([{ file: 'src/made.js' }])
  expect(await client.call('settings.list')).toContainEqual(
    expect.objectContaining({ key: 'language', value: 'de' }),
  )
  const waiting = await client.call('review.list', { projectId })
  expect(waiting.map(({ title }: any) => title)).toContain('Zebras')
  return chat
}

async function expectTickets(client: AppClient, { projectId, ticketChatId }: Written) {
  if (!ticketChatId) return
  const chat = await ChatDriver.open(client, ticketChatId)
  expect(chat.state.branchComments).toMatchObject([{ file: 'till/till.js', text: 'Louder' }])
  expect(await client.call('tickets.waiting', { projectId })).toMatchObject([{ id: 'count-the-till' }])
  expect(JSON.stringify(await client.call('review.list', { projectId }))).toContain('Receipts')
  expect(await client.call('settings.list')).toContainEqual(
    expect.objectContaining({ key: 'worktrees.setup', byProject: { [projectId]: 'touch built' } }),
  )
}

for (const release of releases()) {
  test(`all that ${release} stored opens whole`, async ({ machine, browser }) => {
    const written = installRelease(machine, release)
    const { projectId, patch } = written
    const kinds = kindsIn(machine.data)
    // A fixture holds nothing that is git's.
    if (written.ticketChatId) machine.git('worktree', 'add', '-q', '.vibing/worktrees/open-the-till')
    const found = await machine.vibeward('search', 'hats', '--json')
    expect(JSON.parse(found.stdout)).toContainEqual(expect.objectContaining({ id: 'manual' }))

    const client = await AppClient.pair(await machine.startBridge())
    const chat = await expectMapAndChat(client, written)
    await expectTickets(client, written)
    expect(chat.state).toMatchObject({ unconfirmed: [], permissions: { allow: ['Write', 'Bash(make:*)'] } })
    expect(chat.state.grants).toMatchObject([{ tool: 'Bash', inProject: true }])
    const listed = await client.call('chats.list', { projectId })
    expect(listed.flatMap(({ pending }: any) => pending?.kind ?? [])).toEqual(['parked'])
    const run = (name: string, argument = '') => client.call('chats.command', { projectId, name, argument })
    const { openChat } = await run('restore', (await run('restore')).pick.options[0].argument)
    expect((await ChatDriver.open(client, openChat)).text).toContain('Soon deleted')
    await run('unrevert', JSON.stringify({ patch }))
    expect(machine.read('src/made.js')).toBe('')
    expect((await chat.command('revert', JSON.stringify({ patch, commands: 'revert' }))).message).toBe(
      'Reverted 2 files.',
    )
    expect(existsSync(join(machine.project, 'src/price.js'))).toBe(false)
    expect((await chat.command('unrewind')).pick.options[0].label).toContain('A detour')
    expect(await client.call('review.export', { projectId })).toMatchObject({ written: 0, removed: 0 })

    // The browser is still paired, and has what only it had.
    const page = await (await browser.newContext({ storageState: written.browser })).newPage()
    await page.goto(`${machine.origin}/chats/${chat.id}`)
    await expect(page.getByLabel('Message', { exact: true })).toHaveValue('Typed offline')
    await page.getByRole('link', { name: 'Search', exact: true }).click()
    await page.locator('input[aria-label=Search]').fill('thirty')
    await expect(page.getByRole('main').getByText('Returns')).toBeVisible()
    await page.getByRole('link', { name: 'Context Editor' }).click()
    await expect(nodeRow(page, 'Returns')).toContainText('Thirty days')
    await expect.poll(async () => (await machine.vibeward('search', 'outbox')).stdout).toContain('Waiting')
    await page.getByRole('button', { name: 'Add Node' }).click()
    await expect(page.getByLabel('Name', { exact: true })).toHaveValue('Half typed')
    await page.keyboard.press('Escape')
    await page.getByRole('button', { name: 'Edit Returns' }).click()
    await page.getByRole('button', { name: 'History' }).click()
    await expect(page.getByText('Ten days')).toBeVisible()
    await page.context().close()

    await chat.turn('And now?')
    expect(machine.model.last('And now?').raw).toContain('Prices are in.')
    expect(machine.bridgeOutput).not.toMatch(/damaged|failed|was not/)
    // A file that it is still writing has a passing name.
    await machine.stopBridge()
    // A new kind of file needs a place in the next release's fixture, and perhaps in backups.
    if (release === releases().at(-1)) expect(kinds).toEqual(expect.arrayContaining(kindsIn(machine.data)))
  })

  test(`a backup of ${release} is restored, but not under a running bridge`, async ({ machine }) => {
    const written = installRelease(machine, release)
    const chats = `${readdirSync(join(machine.project, '.vibing/chat')).length} chats`
    for (const folder of [machine.data, join(machine.project, '.vibing')]) rmSync(folder, { recursive: true })
    const args = ['../backup.tar.gz', '--moved', `${written.root}=${machine.root}`]
    expect(await machine.vibeward('restore', ...args)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(new RegExp(`and ${chats} from.*--trust.*trust in`, 's')),
    })
    const client = await AppClient.pair(await machine.startBridge())
    const chat = await expectMapAndChat(client, written)
    expect(chat.state.unconfirmed).toContain('allows Bash(make:*)')
    await expect(chat.send('Go on')).rejects.toThrow('not trusted')
    expect((await machine.vibeward('restore', ...args)).stderr).toContain(
      'Run "vibeward stop", then restore.',
    )
    expect((await machine.vibeward('backup', '../again.tar.gz')).stdout).toContain(`1 project and ${chats}`)
  })
}

const version = /^((?:\s*\{\s*"format": ?)|.*?\n(?:vibeward_format|# vibeward-format|format): )\d+\b/s

/** Gives a check that none of them has been changed or removed. */
function makeNewer(machine: Machine, names: string[]): () => void {
  const read = (name: string) => readFileSync(join(machine.root, name), 'latin1')
  const newer = names.map((name) => {
    expect(read(name), `${name} has a version`).toMatch(version)
    return Buffer.from(read(name).replace(version, '$199'), 'latin1')
  })
  names.forEach((name, at) => machine.write(join(machine.root, name), newer[at]))
  const isKept = (name: string, at: number) =>
    existsSync(join(machine.root, name)) && read(name) === newer[at].toString('latin1')
  return () => expect(names.filter((name, at) => !isKept(name, at))).toEqual([])
}

test('each file of a newer format is refused by name, and left untouched', async ({ machine }) => {
  const { projectId, chatId, patch } = installRelease(machine, releases().at(-1)!)
  // What is known of a tree between commands is a cache, which a bridge clears.
  const all = [...filesUnder(machine.root, (path) => path !== 'data/changes/trees')]
  const format = machine.read(join(machine.data, 'format.json'))
  const expectFolderKept = makeNewer(machine, ['data/format.json'])
  await expect(machine.startBridge()).rejects.toThrow('format.json was written by a newer Vibeward')
  expectFolderKept()
  machine.write(join(machine.data, 'format.json'), format)

  // These are read only when they are used. The rest of the data folder goes by format.json.
  const used = /^data\/(.+\/.+\.(jsonl?|log|tsv)|own-sessions\.jsonl)$|\.patch$|spec-map\/README\.md$/
  const opensChat = /^data\/chats\/\w+\/(memory\.json|turns\.jsonl)$/
  const keptTurns = all.filter((name) => name.startsWith('data/changes/turns/'))
  const expectKept = makeNewer(
    machine,
    all.filter((name) => used.test(name) && !opensChat.test(name) && !keptTurns.includes(name)),
  )
  const client = await AppClient.pair(await machine.startBridge())
  const chat = await ChatDriver.open(client, chatId)
  const edits = [{ n: 1, next: { kind: 'mapping', id: 'new', updatedAt: 1, nodeId: 'money', glob: '*' } }]
  const calls = {
    'map.log': () => client.call('map.sync', { projectId, writer: 'wone', cursor: startCursor, edits }),
    'tools.jsonl': () => chat.call('tool', { turn: chat.turns[0].key, index: 0 }),
    '.patch': () => chat.call('diff', { patch, file: 'src/price.js' }),
    '.patch.json': () => chat.call('verdicts', { patch }),
    '.json': () => chat.command('unrewind'),
    'edges.tsv': () => client.call('topology.edges', { projectId }),
  }
  for (const [name, call] of Object.entries(calls))
    await expect(call()).rejects.toThrow(`${name} was written by a newer Vibeward`)
  // A diff reads these before its patch.
  const expectTurnsKept = makeNewer(machine, keptTurns)
  await expect(calls['.patch']()).rejects.toThrow(/changes\/turns.* was written by a newer Vibeward/)
  await machine.stopBridge()

  const expectChatsKept = makeNewer(
    machine,
    all.filter((name) => opensChat.test(name)),
  )
  await machine.startBridge()
  await client.reconnect()
  await expect(ChatDriver.open(client, chatId)).rejects.toThrow('memory.json was written by a newer Vibeward')
  await machine.stopBridge()
  expectKept()
  expectTurnsKept()
  expectChatsKept()
})
