import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { startBridgeWith } from '../crashes/desk'
import { expectSound, filesUnder } from '../crashes/soundness'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { chatFile } from '../support/chat-files'
import { expect, test } from '../support/fixtures'
import { newNode, putRecords } from '../support/map-records'
import { gate, say, use } from '../support/script'

const dayMs = 86_400_000

test('an open chat follows its project when that is cleaned, moved or deleted', async ({
  machine,
  client,
}) => {
  const chat = await ChatDriver.create(client)
  const draft = (text: string) => chat.call('draft', { base: '', text })
  machine.git('clean', '-xfdq')
  await draft('cleaned')
  expect([machine.read(chat.path), machine.git('status', '--porcelain')]).toEqual([chat.text, ''])

  const [held, moved] = [gate(), join(machine.root, 'moved')]
  machine.model.on('Go', say('Before ', held.wait, 'and after.'))
  await chat.send('Go')
  await held.reached
  renameSync(machine.project, moved)
  held.open()
  await chat.idle()
  expect(existsSync(machine.project)).toBe(false)
  expect(chat.state.warnings.join()).toContain("is gone. Link the project's new folder")
  await expect(chat.send('Anyone?')).rejects.toThrow('is gone')

  await client.call('projects.link', { id: client.projectId, path: moved })
  await expect.poll(() => machine.read(join(moved, chat.path))).toContain('Before and after.')
  machine.write(join(moved, chat.path), chat.text.replace('cleaned', 'edited there'))
  await chat.until(() => chat.text.includes('edited there'))

  rmSync(moved, { recursive: true })
  await expect(draft('last words')).rejects.toThrow('A copy is at')
  expect([existsSync(moved), existsSync(machine.project)]).toEqual([false, false])
  expect(machine.read(join(machine.data, 'chats', chat.id, 'unsaved.md'))).toBe(chat.text)
})

test('a branch switch under open chats changes no branch and loses no reply', async ({ machine, client }) => {
  const [both, one] = ['.vibing/chat/both.md', '.vibing/chat/one.md']
  machine.write(both, chatFile({ reply: 'On main.' }))
  machine.commit('A chat')
  machine.git('switch', '-qc', 'other')
  machine.write(both, machine.read(both).replace('On main.', 'On the other.'))
  machine.write(one, chatFile())
  machine.commit('Another')
  const [shared, own] = [await ChatDriver.open(client, both), await ChatDriver.open(client, one)]
  const [held, live] = [gate(), await ChatDriver.create(client)]
  machine.write('.git/info/exclude', `${live.path}\n.vibing/plugins\n`)
  machine.model.on('Go', say('Before ', held.wait, 'and after.'))
  await live.send('Go')
  await held.reached

  machine.git('switch', '-q', 'main')
  await shared.until(() => shared.text.includes('On main.'))
  await own.until(() => own.state.warnings.join().includes('was deleted on disk'))
  held.open()
  await live.idle()
  expect(machine.read(live.path)).toContain('Before and after.')
  expect([shared.text, machine.git('status', '--porcelain')]).toEqual([machine.read(both), ''])

  machine.git('switch', '-q', 'other')
  await shared.until(() => shared.text.includes('On the other.'))
  await own.until(() => own.state.warnings.length === 0)
  await machine.stopBridge()
  expect(machine.git('status', '--porcelain')).toBe('')
})

test('of bridges started together one runs, also over what a killed one left', async ({ machine }) => {
  await machine.startBridge()
  await machine.stopBridge('SIGKILL')

  const folders = ['a', 'b', 'c'].map((name) => join(machine.root, name))
  const said = await Promise.all(
    folders.map(async (folder) => {
      mkdirSync(folder)
      const child = spawn(process.execPath, [machine.cli, folder, '--no-open'], { env: machine.env })
      const output = String(await Promise.race([once(child.stdout, 'data'), once(child.stderr, 'data')]))
      if (output.includes('Ctrl+C')) machine.bridge = child
      return output.split('.')[0]
    }),
  )
  expect(said.sort()).toEqual([...Array(2).fill('Vibeward is already running'), 'Vibeward is running'])
  const { projects } = JSON.parse((await machine.vibeward('status', '--json')).stdout)
  expect(projects.map(({ path }) => path).sort()).toEqual([...folders, machine.project])
})

test('a clock that jumps cuts no turn short, and sends what is due once', async ({ machine }) => {
  await machine.vibeward('trust')
  const client = await AppClient.pair(await startBridgeWith(machine, 'moved-clock.cjs'))
  const setClock = (days: number) => (machine.bridge!.send(days * dayMs), once(machine.bridge!, 'message'))
  const [chat, held] = [await ChatDriver.create(client), gate()]
  const path = join(machine.project, 'a.txt')
  machine.model.on(
    'Go',
    { ...use('Write', { file_path: path, content: 'a' }), text: ['Before', held.wait] },
    'After',
  )
  await chat.send('Go')
  await held.reached
  await setClock(400)
  held.open()
  await chat.idle()
  await setClock(-400)
  await chat.command('revert', JSON.stringify({ patch: chat.turns[0].changes.patch }))
  expect(existsSync(path)).toBe(false)

  await chat.call('draft', { base: '', text: 'Later' })
  await chat.command('schedule', '2h')
  await setClock(-399)
  await chat.until(() => chat.turns.length === 2)
  await setClock(-400)
  await chat.idle()
  await chat.turn('Now')
  expect(chat.turns.map(({ outcome }) => outcome)).toEqual(['done', 'done', 'done'])
  expect(new Set(chat.turns.map(({ key }) => key)).size).toBe(3)
  expect(machine.read(chat.path).match(/^(Go|After|Later|Now)$/gm)).toEqual(['Go', 'After', 'Later', 'Now'])

  await expectSound(machine, client)
})

test('damaged files in the data folder are rebuilt, or named if they hold a decision', async ({
  machine,
  client,
}) => {
  const project = { projectId: client.projectId }
  let chat = await ChatDriver.create(client)
  machine.model.on('Write', () =>
    use('Write', { file_path: join(machine.project, 'a.js'), content: `${chat.text.length}` }),
  )
  await putRecords(client, [newNode({ name: 'Zebra', content: 'Stripes. '.repeat(3000) })])
  await chat.turn('Write')
  await client.call('review.list', project)
  await machine.stopBridge()

  const originals = new Map(filesUnder(machine.data).map((path) => [path, readFileSync(path)]))
  for (const [path, bytes] of originals) machine.write(path, bytes.subarray(0, bytes.length / 2).toReversed())
  const named: string[] = []
  for (;;) {
    const refusal = await machine.startBridge().then(() => '', String)
    if (!refusal) break
    const path = /(\S+) is damaged. Mend it/.exec(refusal)?.[1] ?? refusal
    machine.write(path, originals.get(path)!)
    named.push(path.slice(machine.data.length + 1))
  }
  expect(named.sort()).toEqual(['allowances.json', 'format.json', 'pairings.json', 'projects.json'])

  await client.reconnect()
  chat = await ChatDriver.open(client, chat.path)
  await putRecords(client, [newNode({ name: 'Zebra', content: 'Stripes.' })])
  await client.call('review.list', project)
  await chat.turn('Write')
  expect(chat.turns.at(-1)).toMatchObject({ outcome: 'done', changes: { files: [{ path: 'a.js' }] } })
  expect((await machine.vibeward('search', 'stripes')).stdout).toContain('Zebra')
})
