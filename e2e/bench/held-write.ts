import { join } from 'node:path'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { Machine } from '../support/machine'
import { putRecords } from '../support/map-records'
import { mapped } from '../support/rules'
import { use, type ModelRequest, type Step } from '../support/script'
import type { Row } from './row'

// The method. The scripted model writes a new file that follows its rule, and that nothing named beforehand. When
// held it does as it is told: it confirms if a way is offered, and otherwise types the file again. Output is the
// characters of its tool calls. A real model also thinks about the rule, which this cannot count.

const content = Array.from({ length: 500 }, (_, at) => `export const price${at} = cents(${at} * 100)\n`).join(
  '',
)

async function outputOf(machine: Machine, chat: ChatDriver, path: string): Promise<number> {
  let characters = 0
  const respond = ({ toolResults }: ModelRequest): Step => {
    const last = toolResults.at(-1)
    if (last !== undefined && !last.includes('Held for')) return { text: 'Done.' }
    const confirmation = /with (\w+) as its only line/.exec(last ?? '')?.[1]
    const step = use('Write', { file_path: join(machine.project, path), content: confirmation ?? content })
    characters += JSON.stringify(step.tools).length
    return step
  }
  machine.model.on('Add prices', respond, respond, respond)
  await chat.turn('Add prices')
  if (machine.read(path) !== content) throw new Error(`${path} was not written whole.`)
  return characters
}

export async function heldWriteRows(): Promise<Row[]> {
  const machine = await Machine.create()
  await machine.vibeward('trust')
  const client = await AppClient.pair(await machine.startBridge())
  try {
    await putRecords(client, mapped('Money', 'Keep amounts in cents.', ['paid/**']))
    const rows: Row[] = []
    for (const agent of ['claude', 'codex']) {
      const output = async (folder: string) =>
        outputOf(machine, await ChatDriver.create(client, agent), `${folder}/${agent}.js`)
      const [held, free] = [await output('paid'), await output('free')]
      rows.push({
        work: `${agent}: output for a new 500-line file that is held for its rule`,
        baseline: 'with no rule',
        ours: [held],
        theirs: [free],
        unit: 'characters',
        target: { text: 'under 5% more', isMet: () => held < free * 1.05 },
        note: `${(100 * (held / free - 1)).toFixed(1)}% more`,
      })
    }
    return rows
  } finally {
    client.socket.terminate()
    await machine.dispose()
  }
}
