import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { acpAgents, installAcpAgents } from '../support/acp-agents'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { Machine } from '../support/machine'
import { use } from '../support/script'
import { executableOf } from '../support/tools'
import { firstTexts, gap, inTurns, throughBridge, wholes } from './agents'
import { Bare, type Runner } from './bare-agents'
import type { Row } from './row'
import { faster, within } from './targets'

const calls = 5

/** With no hook and no server of ours. */
async function bareOverAcp(machine: Machine, agent: string): Promise<Runner> {
  const cli = new Bare(machine, agent, [agent === 'opencode' ? 'acp' : '--acp'])
  let lastId = 0
  const send = (method: string, params: object) => cli.write({ jsonrpc: '2.0', id: ++lastId, method, params })
  const isAnswer = ({ id, method }: any) => id === lastId && !method
  send('initialize', { protocolVersion: 1, clientCapabilities: {} })
  await cli.next(isAnswer)
  send('session/new', { cwd: machine.project, mcpServers: [] })
  const { sessionId } = (await cli.next(isAnswer)).result
  const isText = ({ params }: any) => params?.update?.content?.text === 'Answered'
  return {
    turn: (text) =>
      cli.time(
        () => send('session/prompt', { sessionId, prompt: [{ type: 'text', text }] }),
        isText,
        isAnswer,
      ),
    end: () => cli.end(),
  }
}

function oneShot(machine: Machine, agent: string): Pick<Runner, 'turn'> {
  return {
    async turn(prompt) {
      const start = performance.now()
      const args = agent === 'opencode' ? ['run', prompt] : ['-s', '-p', prompt]
      const cli = spawn(executableOf(agent), args, {
        cwd: machine.project,
        env: machine.env,
        stdio: ['ignore', 'pipe', 'ignore'],
      })
      let firstText: number | undefined
      cli.stdout.on(
        'data',
        (text) => String(text).includes('Answered') && (firstText ??= performance.now() - start),
      )
      await once(cli, 'close')
      if (firstText === undefined) throw new Error(`${agent} did not answer.`)
      return { firstText, whole: performance.now() - start }
    },
  }
}

async function rowsFor(agent: string, machine: Machine, client: AppClient): Promise<Row[]> {
  const bare = await bareOverAcp(machine, agent)
  const warm = throughBridge(await ChatDriver.create(client, agent))
  try {
    const [ours, ofBare] = (await inTurns(15, 'Say so', warm, bare)).map(firstTexts)
    const [ofOneShot] = (await inTurns(1, 'Say so', oneShot(machine, agent))).map(firstTexts)
    const [reading, bareReading] = (await inTurns(3, 'Read on', warm, bare)).map(wholes)
    const [work, baseline] = [`${agent}: send to first text, warm`, 'bare agent over ACP']
    return [
      {
        work,
        baseline: agent === 'opencode' ? 'opencode run' : 'copilot -p',
        ours,
        theirs: ofOneShot,
        target: faster(3),
      },
      { work, baseline, ours, theirs: ofBare, target: within(15), note: gap(ours, ofBare) },
      {
        work: `${agent}: a turn of ${calls} reads`,
        baseline,
        ours: reading,
        theirs: bareReading,
        note: `${gap(reading, bareReading, calls)} a call`,
      },
    ]
  } finally {
    await bare.end()
  }
}

export async function acpAgentRows(): Promise<Row[]> {
  const rows: Row[] = []
  for (const agent of acpAgents) {
    const machine = await Machine.create()
    installAcpAgents(machine)
    const reads = Array.from({ length: calls }, (_, at) => {
      machine.write(`src/${at}.js`, `export default ${at}\n`)
      return use('Read', { file_path: join(machine.project, `src/${at}.js`) })
    })
    machine.model.on('Say so', 'Answered')
    machine.model.on('Read on', ...reads, 'Answered')
    try {
      await machine.vibeward('trust')
      const client = await AppClient.pair(await machine.startBridge())
      rows.push(...(await rowsFor(agent, machine, client)))
      client.socket.terminate()
    } finally {
      await machine.dispose()
    }
  }
  return rows
}
