import { on, once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { WebSocket } from 'ws'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { Machine } from '../support/machine'
import { use } from '../support/script'
import { installedApp, type App } from './installed-app'
import { residentMb } from './processes'
import { rest } from './rest'
import type { Row } from './row'
import { under } from './targets'

const turnsPerChat = 50
/** A chat that nobody has open is closed within two minutes, and V8 gives memory back once it has been idle for a while. */
const restMs = 140_000
const megabytes = (work: string, used: number): Row => ({
  work,
  baseline: '',
  ours: [used],
  theirs: [],
  unit: 'MB',
})

async function takeTurns(machine: Machine): Promise<void> {
  await machine.vibeward('trust')
  const client = await AppClient.pair(await machine.startBridge())
  const read = use('Read', { file_path: join(machine.project, 'src/greet.js') })
  machine.model.on('Go on', read, 'A reply of usual length. '.repeat(80))
  for (let turns = 0; turns < 1000; turns += turnsPerChat) {
    const chat = await ChatDriver.create(client)
    for (let turn = 0; turn < turnsPerChat; turn++) await chat.turn('Go on')
    await chat.call('leave')
    machine.model.requests.length = 0
  }
  client.socket.terminate()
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

async function searchRows({ machine, client, page }: App): Promise<Row[]> {
  await page.goto(`${machine.origin}/search`)
  await page.getByRole('searchbox').fill('install')
  await page.locator('.search-result').first().waitFor()
  machine.model.on(
    'Look it up',
    use('mcp__vibeward__vibeless_declare_intent', { description: 'install' }),
    'Found.',
  )
  await (await ChatDriver.create(client)).turn('Look it up')
  const worker = await workerMb(join(machine.root, 'profile'))
  await sleep(20_000)
  return [
    megabytes("The search worker's heap and buffers, 100,000 nodes", worker),
    megabytes('The bridge, 20 s after an agent has searched 100,000 nodes', residentMb(machine)),
  ]
}

export async function memoryRows(): Promise<Row[]> {
  const machine = await Machine.create()
  const large = installedApp(100_000)
  try {
    // Nothing here is timed, so the two can share the machine.
    const [ofSearch] = await Promise.all([large.then(searchRows), takeTurns(machine)])
    await rest(restMs)
    return [
      ...ofSearch,
      megabytes('The same once it has rested, with the app still open', residentMb((await large).machine)),
      { ...megabytes('Idle bridge after 1,000 turns', residentMb(machine)), target: under(100, 'MB') },
    ]
  } finally {
    await machine.dispose()
    await (await large).context.close()
    await (await large).machine.dispose()
  }
}
