// npm run build && npx tsx e2e/formats/write-release.ts
// Uses the product as a person would, and keeps all that it stored for later releases to open.
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { chromium, expect as baseExpect, type Page } from '@playwright/test'
import { create } from 'tar'
import { filesUnder } from '../../bridge/base/files-under'
import { ReplicaReader } from '../../bridge/map/replica-reader'
import type { MapRecord } from '../../core/map/records'
import { version } from '../../core/protocol/version'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { addNode, editNode } from '../support/context-editor'
import { Machine } from '../support/machine'
import { newEdge, newNode, putRecords } from '../support/map-records'
import { phase, ticket } from '../support/plan'
import { firstScan, forbids, mapped } from '../support/rules'
import { use } from '../support/script'
import { waitUntilInstalled } from '../support/service-worker'
import { checkout, findChromium } from '../support/tools'
import { kindsIn, releasesFolder, type Written } from './release'

const pixel =
  'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='

/** Each kind of record, with each optional field. */
const records: MapRecord[] = [
  ...mapped('money', 'Prices are whole cents. See src/greet.js.', ['src/**'], {
    name: 'Money',
    summary: 'Cents',
    ...forbids('text', 'parseFloat'),
    conflicts: [{ field: 'name', value: 'Argent €', against: 'Money' }],
    origin: { chatId: 'gone', turn: '2027-01-01 10:00:00#1' },
  }),
  newNode({ id: 'project-goal', name: 'Project Goal', content: 'Sell hats', mirrors: 'goal', order: 0 }),
  // Long enough that the replica gets a snapshot, and the browser its caches.
  newNode({ id: 'manual', name: 'Manual', content: 'Hats follow the Money rule.\n'.repeat(4000) }),
  ...mapped('mail', 'Mail quotes prices as the Money rule says. See [[Money]].', ['mail/**']),
  ...mapped('tested', 'The tests pass.', ['till/**'], {
    history: false,
    checks: [
      { kind: 'command', pattern: 'npm publish' },
      { kind: 'together', pattern: 'till/till.js' },
      { kind: 'passes', pattern: 'test -e built' },
      { kind: 'passes', pattern: 'true', when: 'merge' },
    ],
  }),
  newEdge('manual', 'depends_on', 'money'),
  phase('Launch', 0),
  ticket('Open the till', 0, {
    phaseId: 'launch',
    criteria: [{ text: 'It rings', done: true }],
    nodeIds: ['money'],
    dependsOn: [],
    source: { path: 'TODO.md', key: 'till', hash: 'abc' },
  }),
  ticket('Count the till', 1, { dependsOn: ['open-the-till'] }),
  {
    kind: 'decision',
    id: 'decided',
    updatedAt: 1,
    subject: 'an edge',
    verdict: 'dismissed',
    evidence: 'old',
  },
]

async function useChats(machine: Machine, client: AppClient) {
  const { model } = machine
  const file_path = join(machine.project, 'src/price.js')
  const write = use('Write', { file_path, content: "import './greet.js'\nexport const price = 100\n" })
  model.on(
    'Add prices',
    // The first is held, to hand over its rule.
    write,
    write,
    use('Bash', { command: 'touch src/made.js' }),
    use('mcp__vibeward__vibeless_propose', { name: 'Zebras', content: 'Stripes are white.' }),
    'Prices are in.',
  )
  const chat = await ChatDriver.create(client)
  await chat.call('setPermissions', {
    mode: 'acceptEdits',
    allow: ['Write', 'Bash(make:*)'],
    ask: [],
    deny: [],
  })
  await chat.call('attachImage', { dataUrl: pixel })
  await chat.send('Add prices')
  await chat.answer('allow_for_project')
  await chat.idle()
  const patch = /<!-- patch: (.*) -->/.exec(chat.text)![1]
  await chat.command('revert', JSON.stringify({ patch, file: 'src/made.js' }))
  await chat.turn('A detour')
  await chat.command('rewind', JSON.stringify({ turn: chat.turns.at(-1).key, what: 'conversation' }))

  const deleted = await ChatDriver.create(client, 'codex')
  await deleted.turn('Soon deleted')
  await deleted.command('delete')
  const parked = await ChatDriver.create(client, 'codex')
  model.on('Over the limit', { limit: { resetsAt: Math.round(Date.now() / 1000) + 3600 } })
  await parked.send('Over the limit')
  await parked.until(() => parked.state.pending)
  return { chatId: chat.id, patch }
}

/** One ticket gets a worktree and a comment on its branch, and the other waits for it. */
async function useTickets({ model, project }: Machine, client: AppClient) {
  const { projectId } = client
  await client.call('settings.set', { key: 'worktrees.setup', value: 'touch built', projectId })
  await client.call('rules.acceptCommands', { projectId, commands: ['test -e built'] })
  const file_path = join(project, '.vibing/worktrees/open-the-till/till/till.js')
  const write = use('Write', { file_path, content: 'ring\n' })
  const proposal = { name: 'Receipts', tickets: [{ name: 'Print one' }] }
  model.on(
    'Ticket: Open the till',
    write,
    write,
    use('mcp__vibing-nvim__nvim_propose_phase', proposal),
    'It rings.',
  )
  await client.call('tickets.start', { projectId, ticketIds: ['open-the-till', 'count-the-till'] })
  const listed = await client.call('chats.list', { projectId })
  const chat = await ChatDriver.open(client, listed.find((chat: any) => chat.ticket === 'open-the-till').id)
  await chat.until(() => chat.text.includes('It rings.'))
  await chat.idle()
  const lines = [{ kind: 'added', text: 'ring', new: 1, hunk: 0 }]
  await chat.command('worktree-comment', JSON.stringify({ file: 'till/till.js', lines, text: 'Louder' }))
  return { ticketChatId: chat.id }
}

async function rowsOf(page: Page, table: string): Promise<any[]> {
  const { origins }: any = await page.context().storageState({ indexedDB: true })
  return origins[0].indexedDB[0].stores.find(({ name }: any) => name === table).records
}

async function useApp(machine: Machine, page: Page, chatId: string): Promise<void> {
  const open = (name: string) => page.getByRole('link', { name, exact: true }).click()
  await open('Context Editor')
  await addNode(page, 'Returns', 'Ten days')
  await editNode(page, 'Returns', 'Thirty days')
  await open('Review')
  await page.getByRole('button', { name: 'Export map' }).click()
  await page.getByText('Exported to spec-map/').waitFor()
  await open('Search')
  await page.locator('input[aria-label=Search]').fill('hats')
  await page.getByText('Manual').first().waitFor()
  // The search index is saved after a pause.
  await expect.poll(async () => (await rowsOf(page, 'caches')).map(({ key }) => key)).toContain('search')
  await open('Topology')
  await page.getByText('src', { exact: true }).first().waitFor()
  await page.goto(`${machine.origin}/chats/${chatId}`)
  await page.getByText('Prices are in.').waitFor()
  await waitUntilInstalled(page)
  await expect.poll(() => rowsOf(page, 'chatFiles')).toHaveLength(3)

  await machine.stopBridge()
  await page.getByLabel('Message', { exact: true }).fill('Typed offline')
  await open('Context Editor')
  await addNode(page, 'Waiting', 'Only in the outbox')
  await page.getByRole('button', { name: 'Add Node' }).click()
  await page.getByLabel('Name', { exact: true }).fill('Half typed')
  await expect.poll(() => rowsOf(page, 'formDrafts')).toHaveLength(1)
}

const expect = baseExpect.configure({ timeout: 20_000 })
const machine = await Machine.create()
const browser = await chromium.launch({ executablePath: findChromium() })
try {
  machine.write('.vibing/.gitignore', '*\n')
  machine.write('.vibing/plugins/tidy/.claude-plugin/plugin.json', '{"name":"tidy"}')
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] }
  machine.write('.vibing/plugins/tidy/hooks/hooks.json', JSON.stringify({ hooks }))
  machine.write('mail/send.js', 'send\n')
  machine.commit('Send mail')
  await machine.vibeward('trust')
  const client = await AppClient.pair(await machine.startBridge())
  const { projectId } = client
  const page = await browser.newPage()
  await page.goto(await machine.pairingLink())
  await client.call('settings.set', { key: 'language', value: 'de' })
  await putRecords(client, records)
  await firstScan(machine, client)
  await client.call('rules.staleNodes', { projectId })
  machine.git('rm', '-rq', 'mail')
  machine.commit('Send no mail')
  await expect.poll(() => client.call('rules.staleNodes', { projectId })).toHaveProperty('mail')
  const used = { ...(await useChats(machine, client)), ...(await useTickets(machine, client)) }
  await client.call('topology.derive', { projectId })
  await useApp(machine, page, used.chatId)
  await machine.vibeward('backup', join(machine.root, 'backup.tar.gz'))

  const replica = new ReplicaReader(join(machine.data, 'maps', projectId))
  const written: Written = {
    at: Date.now(),
    root: machine.root,
    origin: machine.origin,
    projectId,
    ...used,
    records: [...replica.logIndex.after(0)].map((logged) => replica.readAt(logged)!),
    browser: await page.context().storageState({ indexedDB: true }),
  }
  machine.write(join(machine.root, 'written.json'), JSON.stringify(written))
  const leftOut = /^(home|bin|data\/run|shop\/\.git|shop\/\.vibing\/worktrees)$/
  const files = [...filesUnder(machine.root, (path) => !leftOut.test(path))]
  for (const name of files) {
    const text = machine.read(join(machine.root, name))
    if (text.includes(checkout) || text.includes(`${homedir()}/`))
      throw new Error(`${name} names this machine.`)
  }
  const file = join(releasesFolder, `${version}.tar.gz`)
  if (existsSync(file)) throw new Error(`${file} exists. Remove it only if ${version} was never released.`)
  await create({ file, cwd: machine.root, gzip: { level: 9 }, portable: true }, files)
  const tables = written.browser.origins[0].indexedDB[0].stores
  console.log(
    kindsIn(machine.data),
    tables.map(({ name, records }: any) => `${name}: ${records.length}`),
  )
} finally {
  await browser.close()
  await machine.dispose()
}
