import { randomUUID } from 'node:crypto'
import { dirname, join } from 'node:path'
import { AppClient } from '../support/app-client'
import { Machine } from '../support/machine'
import { use } from '../support/script'
import { Terminal } from '../support/terminal'
import { timed, type Row } from './row'

const conversations = 200

export async function historyRows(): Promise<Row[]> {
  const machine = await Machine.create()
  try {
    machine.model.on('Look', use('Bash', { command: 'seq 300' }), 'It counts to three hundred.\n'.repeat(20))
    const terminal = new Terminal(machine)
    const id = await terminal.claude('Look')
    const path = terminal.transcriptOf(id)
    const text = machine.read(path)
    for (const copy of Array.from({ length: conversations - 1 }, () => randomUUID()))
      machine.write(join(dirname(path), `${copy}.jsonl`), text.replaceAll(id, copy))

    await machine.vibeward('trust')
    const client = await AppClient.pair(await machine.startBridge())
    const { projectId } = client
    await client.call('chats.list', { projectId })
    let [keys, count] = [[] as string[], 0]
    const listing = await timed(async () => {
      keys = (await client.call('history.list', { projectId })).conversations.map(({ key }) => key)
    })
    const time = await timed(async () => {
      count = (await client.call('history.import', { projectId, keys })).chatIds.length
    })
    client.socket.terminate()
    const note = `${Math.round(text.length / 1024)} KB each, listed in ${Math.round(listing)} ms`
    return [{ work: `Import ${count} Claude conversations`, baseline: '', ours: [time], theirs: [], note }]
  } finally {
    await machine.dispose()
  }
}
