import { setTimeout as pause } from 'node:timers/promises'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { Machine } from '../support/machine'
import { spawnedPerTurn, warmClaude, warmCodex, type Runner, type Timing } from './bare-agents'
import { percentile, type Row } from './row'
import { faster, within } from './targets'

/** How long a person takes over a short message. */
const typingMs = 1000
/** Lets whatever a turn left running finish, so that it is not charged to the other side. */
const settleMs = 150

export function throughBridge(chat: ChatDriver): Runner {
  return {
    async turn(prompt) {
      const from = chat.text.lastIndexOf('## User')
      const start = performance.now()
      const sent = chat.send(prompt)
      await chat.until(() => chat.text.includes('Answered', from))
      const firstText = performance.now() - start
      await Promise.all([sent, chat.idle()])
      const whole = performance.now() - start
      const { outcome, failedTools } = chat.turns.at(-1)
      if (outcome !== 'done' || failedTools.length > 0) throw new Error(chat.text.slice(from))
      return { firstText, whole }
    },
    end: async () => {},
  }
}

/** The runners take turns. The first round warms up and is left out. */
export async function inTurns(
  rounds: number,
  prompt: string,
  ...runners: Pick<Runner, 'turn'>[]
): Promise<Timing[][]> {
  const timings = runners.map((): Timing[] => [])
  for (let round = 0; round <= rounds; round++) {
    for (const [at, runner] of runners.entries()) {
      timings[at].push(await runner.turn(prompt))
      await pause(settleMs)
    }
  }
  return timings.map((samples) => samples.slice(1))
}

export const firstTexts = (timings: Timing[]) => timings.map(({ firstText }) => firstText)
export const wholes = (timings: Timing[]) => timings.map(({ whole }) => whole)
export const gap = (ours: number[], theirs: number[], per = 1) => {
  const ms = (percentile(ours, 0.5) - percentile(theirs, 0.5)) / per
  return `${ms < 0 ? '' : '+'}${ms.toFixed(1)} ms`
}

async function rowsFor(agent: string, machine: Machine, client: AppClient): Promise<Row[]> {
  const isClaude = agent === 'claude'
  const [name, perTurn] = isClaude ? ['Claude', 'claude -p --resume'] : ['Codex', 'codex exec resume']
  const baseline = isClaude ? 'bare warm CLI' : 'bare warm CLI, empty hook'
  const bare = await (isClaude ? warmClaude : warmCodex)(machine)
  const spawned = spawnedPerTurn(machine, agent)
  const warm = throughBridge(await ChatDriver.create(client, agent))
  const justTyped = {
    async turn(prompt: string) {
      const chat = await ChatDriver.create(client, agent)
      await chat.call('warm')
      await pause(typingMs)
      return throughBridge(chat).turn(prompt)
    },
  }
  try {
    const [ours, ofBare, ofSpawned] = (await inTurns(11, 'Say so', warm, bare, spawned)).map(firstTexts)
    const work = `${name}: send to first text, warm`
    const rows: Row[] = [
      { work, baseline: perTurn, ours, theirs: ofSpawned, target: faster(isClaude ? 5 : 3) },
      { work, baseline, ours, theirs: ofBare, target: within(15), note: gap(ours, ofBare) },
    ]
    // Claude's is timed in the app.
    if (isClaude) return rows
    const [first, theirs] = (await inTurns(3, 'Say so', justTyped, spawned)).map(firstTexts)
    return [
      ...rows,
      {
        work: `${name}: first turn of a chat just typed in`,
        baseline: perTurn,
        ours: first,
        theirs,
        target: faster(3),
      },
    ]
  } finally {
    await bare.end()
  }
}

export async function agentRows(): Promise<Row[]> {
  const rows: Row[] = []
  for (const agent of ['claude', 'codex']) {
    const machine = await Machine.create()
    machine.model.on('Say so', 'Answered')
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
