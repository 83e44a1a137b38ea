import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import type { Machine } from '../support/machine'
import { connectMcp } from '../support/mcp-client'
import { machineWithMap, phrases } from './map-machine'
import { interleave, percentile, timed, type Row } from './row'
import { slowerBy, within } from './targets'

const count = 10_000

export async function mapRows(): Promise<Row[]> {
  const { machine, client } = await machineWithMap(count)
  try {
    await client.call('projects.link', { id: 'bench', path: machine.project })
    await machine.stopBridge()
    return [await intentRow(machine), ...(await coldRows(machine))]
  } finally {
    await machine.dispose()
  }
}

function expectThat(holds: boolean, about: string): void {
  if (!holds) throw new Error(`The answer was wrong: ${about}`)
}

async function intentRow(machine: Machine): Promise<Row> {
  const mcp = await connectMcp(machine)
  const task = phrases(count, 12)
  async function intent(): Promise<void> {
    const text = await mcp.call('vibeless_declare_intent', { description: task() })
    expectThat(text.includes('starting points:\n'), text)
  }
  await intent()
  const samples = await interleave(
    100,
    () => timed(intent),
    () => timed(() => mcp.client.ping()),
  )
  await mcp.close()
  const more = percentile(samples.ours, 0.5) - percentile(samples.theirs, 0.5)
  return {
    work: `vibeless_declare_intent, ${count.toLocaleString('en')} nodes`,
    baseline: 'MCP ping',
    ...samples,
    target: within(10),
    note: `${more.toFixed(1)} ms more`,
  }
}

async function coldRows(machine: Machine): Promise<Row[]> {
  const start = (...args: string[]) =>
    spawn(process.execPath, args, { cwd: machine.project, env: machine.env })
  const query = phrases(count, 3)

  async function search(): Promise<void> {
    const { stdout, stderr } = await machine.vibeward('search', query(), '--json')
    expectThat(JSON.parse(stdout).length > 0, stderr)
  }

  /** As a client goes about it: the call follows the answer to `initialize`. */
  async function mcp(tool: string): Promise<number> {
    const began = performance.now()
    const child = start(machine.cli, 'mcp')
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]()
    const send = (message: object) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
    const clientInfo = { name: 'bench', version: '1' }
    send({
      id: 1,
      method: 'initialize',
      params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo },
    })
    expectThat((await lines.next()).value.includes('serverInfo'), 'initialize')
    send({ method: 'notifications/initialized' })
    send({
      id: 2,
      method: 'tools/call',
      params: { name: tool, arguments: { description: query(), query: query() } },
    })
    expectThat((await lines.next()).value.includes('[item-'), tool)
    const took = performance.now() - began
    child.stdin.end()
    await once(child, 'close')
    return took
  }

  const works = {
    'vibeward search': () => timed(search),
    'vibeward mcp to a declare_intent answer': () => mcp('vibeless_declare_intent'),
  }
  const rows: Row[] = []
  for (const [work, ours] of Object.entries(works)) {
    const samples = await interleave(7, ours, () => timed(() => once(start('-e', '0'), 'close')))
    rows.push({
      work: `Cold ${work}, ${count.toLocaleString('en')} nodes`,
      baseline: 'node -e 0',
      ...samples,
      target: slowerBy(4),
    })
  }
  return rows
}
