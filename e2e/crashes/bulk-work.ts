import { randomUUID } from 'node:crypto'
import { readdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Page } from '@playwright/test'
import { ChatDriver } from '../support/chat-driver'
import { addNode } from '../support/context-editor'
import { expect } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { use } from '../support/script'
import { Terminal } from '../support/terminal'
import { Words, type Activity } from './activity'
import type { Desk } from './desk'
import { filesUnder, quickly } from './soundness'

let made = 0

/** The content of each node in the bridge's replica, as a new browser would get it. */
async function replicaText({ client }: Desk): Promise<string> {
  const contents = new Map<string, string>()
  for (let taken = 0; ;) {
    const request = { projectId: client.projectId, writer: 'wcheck', edits: [] }
    const { changes, cursor } = await client.call('map.sync', {
      ...request,
      cursor: { epoch: '', seen: 0, taken },
    })
    if (changes.length === 0) return [...contents.values()].join(' ')
    for (const { id, record } of changes) contents.set(id, record?.content ?? '')
    taken = cursor.taken
  }
}

async function contextEditor(desk: Desk): Promise<Page> {
  const tab = await desk.tab('/context')
  await tab.reload()
  return desk.tab('/context')
}

const syncing: Activity = {
  name: 'syncing',
  victims: ['bridge', 'tab'],
  ms: 1500,
  writes: 4,
  async begin(desk) {
    const [words, tab] = [new Words(), await contextEditor(desk)]
    return {
      step: () => words.write((word) => addNode(tab, `Node ${++made}`, word)),
      async check() {
        await desk.tab('/context')
        await expect.poll(async () => words.faultsIn(await replicaText(desk)), quickly).toEqual([])
      },
    }
  },
}

const importingDocs: Activity = {
  name: 'importing docs',
  victims: ['bridge', 'tab'],
  ms: 800,
  writes: 2,
  async begin(desk) {
    const words = new Words()
    rmSync(join(desk.machine.project, 'docs'), { recursive: true, force: true })
    for (let count = 0; count < 300; count++)
      await words.write(async (word) =>
        desk.machine.write(`docs/${++made}.md`, `# Page ${made}\n\n${word}\n`),
      )
    async function offer() {
      const tab = await contextEditor(desk)
      await tab.getByRole('button', { name: 'Import', exact: true }).click()
      await expect(tab.getByRole('dialog').getByRole('status')).toContainText('selected')
      return tab.getByRole('button', { name: 'Approve all' })
    }
    const approve = await offer()
    let clicked: Promise<void> | undefined
    return {
      step: () => (clicked ??= approve.click()).then(() => approve.page().waitForTimeout(20)),
      async check() {
        const rest = await offer()
        if (await rest.isEnabled()) await rest.click()
        await expect.poll(async () => words.faultsIn(await replicaText(desk)), quickly).toEqual([])
      },
    }
  },
}

const transcripts = new WeakMap<Machine, { id: string; path: string }>()

const importingChats: Activity = {
  name: 'importing conversations',
  victims: ['bridge'],
  ms: 600,
  writes: 40,
  async begin({ machine, client }) {
    if (!transcripts.has(machine)) {
      const terminal = new Terminal(machine)
      const id = await terminal.claude('PLACEHOLDER')
      transcripts.set(machine, { id, path: terminal.transcriptOf(id) })
    }
    const { id, path } = transcripts.get(machine)!
    const [words, project, keys] = [new Words(), { projectId: client.projectId }, [] as string[]]
    async function converse(word: string) {
      const copy = randomUUID()
      const text = machine.read(path).replaceAll(id, copy).replaceAll('PLACEHOLDER', word)
      machine.write(join(dirname(path), `${copy}.jsonl`), text)
      keys.push(copy)
    }
    async function importAll() {
      const { conversations } = await client.call('history.list', project)
      const own = conversations.map(({ key }) => key).filter((key) => keys.some((copy) => key.includes(copy)))
      expect((await client.call('history.import', { ...project, keys: own })).unreadable).toEqual([])
    }
    return {
      async step() {
        for (let count = 0; count < 5; count++) await words.write(converse)
        await importAll()
      },
      async check() {
        await importAll()
        const chats = filesUnder(join(machine.project, '.vibing/chat')).filter((file) => file.endsWith('.md'))
        expect(words.faultsIn(chats.map((file) => machine.read(file)).join())).toEqual([])
      },
    }
  },
}

const reverting: Activity = {
  name: 'reverting',
  victims: ['bridge'],
  ms: 600,
  writes: 120,
  async begin({ machine, client }) {
    const folder = `many-${++made}`
    for (let at = 0; at < 8; at++) machine.write(`${folder}/${at}.txt`, `${at}\n`)
    const tree = () =>
      readdirSync(join(machine.project, folder)).map((name) => `${name} ${machine.read(`${folder}/${name}`)}`)
    const before = tree()
    const chat = await ChatDriver.create(client)
    await chat.command('permission', 'bypassPermissions')
    const command = `cd ${folder}; for file in *; do echo agent >> $file; done; mv 0.txt moved.txt; rm 1.txt; echo new > new.txt`
    machine.model.on('Change them', use('Bash', { command }))
    await chat.turn('Change them')
    const [changed, patch] = [
      tree(),
      JSON.stringify({ patch: chat.turns.at(-1).changes.patch, commands: 'revert' }),
    ]
    expect(changed).not.toEqual(before)
    /** What the files may be: the last answered command's result, or that of the one under way. */
    let [answered, asked] = [changed, changed]
    async function toggle() {
      asked = answered === changed ? before : changed
      await chat.command(asked === before ? 'revert' : 'unrevert', patch)
      answered = asked
    }
    return {
      step: toggle,
      async check() {
        // This waits its turn behind a revert that is being finished.
        await chat.command('keep', JSON.stringify({ ...JSON.parse(patch), isKept: false }))
        expect([answered, asked]).toContainEqual(tree())
        answered = String(tree()) === String(before) ? before : changed
        await toggle()
        expect(tree()).toEqual(answered)
      },
    }
  },
}

export const bulkWork = [syncing, importingDocs, importingChats, reverting]
