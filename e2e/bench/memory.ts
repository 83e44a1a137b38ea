import { on, once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { WebSocket } from 'ws'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { Machine } from '../support/machine'
import { use } from '../support/script'
import { installedApp } from './installed-app'
import { residentMb } from './processes'
import { rest } from './rest'
import { timed, type Row } from './row'
import { under } from './targets'

const turnsPerChat = 50
/** V8 gives memory back once a process has been idle for a while. */
const restMs = 20_000
/** A chat that nobody has open is closed within two minutes. */
const closingMs = 120_000
const megabytes = (work: string, used: number): Row => ({
  work,
  baseline: '',
  ours: [used],
  theirs: [],
  unit: 'MB',
})

async function turnRows(): Promise<Row[]> {
  const machine = await Machine.create()
  try {
    await machine.vibeward('trust')
    const client = await AppClient.pair(await machine.startBridge())
    await sleep(3000)
    const fresh = residentMb(machine)
    const read = use('Read', { file_path: join(machine.project, 'src/greet.js') })
    machine.model.on('Go on', read, 'A reply of usual length. '.repeat(80))
    for (let turns = 0; turns < 1000; turns += turnsPerChat) {
      const chat = await ChatDriver.create(client)
      for (let turn = 0; turn < turnsPerChat; turn++) await chat.turn('Go on')
      await chat.call('leave')
      machine.model.requests.length = 0
    }
    await rest(closingMs + restMs)
    const late = residentMb(machine)
    client.socket.terminate()
    return [
      { ...megabytes('Idle bridge, just started', fresh), target: under(100, 'MB') },
      { ...megabytes('Idle bridge after 1,000 turns', late), target: under(100, 'MB') },
    ]
  } finally {
    await machine.dispose()
  }
}

/** Playwright has no session for a worker, so this asks the browser's own debugging socket. */
async function workerMb(profile: string): Promise<number> {
  const [port] = readFileSync(join(profile, 'DevToolsActivePort'), 'utf8').split('\n')
  const targets = await (await fetch(`http://127.0.0.1:${port}/json/list`)).json()
  const socket = new WebSocket(
    targets.find(({ url }: any) => url.includes('search-worker')).webSocketDebuggerUrl,
  )
  await once(socket, 'open')
  let reply: any
  for (const [id, method] of ['HeapProfiler.collectGarbage', 'Runtime.getHeapUsage'].entries()) {
    socket.send(JSON.stringify({ id, method }))
    for await (const [message] of on(socket, 'message')) {
      reply = JSON.parse(String(message))
      if (reply.id === id) break
    }
  }
  socket.close()
  return (reply.result.usedSize + reply.result.backingStorageSize) / 2 ** 20
}

async function itemRows(count: number): Promise<Row[]> {
  const { machine, client, context, page, refill } = await installedApp(count)
  const size = `${count.toLocaleString('en')} nodes`
  const search = async () => {
    await page.goto(`${machine.origin}/search`)
    return timed(async () => {
      await page.getByRole('searchbox').fill('install')
      await page.locator('.search-result').first().waitFor()
    })
  }
  try {
    const first = await search()
    machine.model.on(
      'Look it up',
      use('mcp__vibeward__vibeless_declare_intent', { description: 'install' }),
      'Found.',
    )
    await (await ChatDriver.create(client)).turn('Look it up')
    await sleep(restMs)
    const [worker, bridge] = [await workerMb(join(machine.root, 'profile')), residentMb(machine)]
    const alone = { baseline: '', theirs: [] }
    return [
      { work: `Filling an empty browser with ${size}`, ours: [refill], ...alone },
      { work: `The app's first search ever, ${size}`, ours: [first], ...alone },
      { work: `The app's first search after a restart, ${size}`, ours: [await search()], ...alone },
      megabytes(`The search worker's heap and buffers, ${size}`, worker),
      megabytes(`The bridge, soon after an agent has searched ${size}`, bridge),
    ]
  } finally {
    await context.close()
    await machine.dispose()
  }
}

export async function memoryRows(): Promise<Row[]> {
  return [...(await itemRows(100_000)), ...(await turnRows())]
}
