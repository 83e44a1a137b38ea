import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { Machine } from '../support/machine'
import { use } from '../support/script'
import { interleave, timed, type Row } from './row'
import { slowerBy, under } from './targets'

const random = (megabytes: number, file: string) =>
  `head -c ${megabytes * 1024 * 1024} /dev/urandom > ${file}`

/** With a bridge of its own, whose CLI is warm and which has yet to read the tree. */
async function withChat<Result>(
  setUp: string,
  measure: (machine: Machine, chat: ChatDriver) => Promise<Result>,
) {
  const machine = await Machine.create()
  try {
    execFileSync('sh', ['-c', setUp], { cwd: machine.project })
    await machine.vibeward('trust')
    const client = await AppClient.pair(await machine.startBridge())
    const chat = await ChatDriver.create(client)
    await chat.command('permission', 'bypassPermissions')
    await chat.turn('Hello')
    return await measure(machine, chat).finally(() => client.socket.terminate())
  } finally {
    await machine.dispose()
  }
}

function run({ model }: Machine, chat: ChatDriver, command: string) {
  model.on('Run it', use('Bash', { command }))
  return chat.turn('Run it')
}

function peakRow(work: string, { bridge }: Machine, note: string): Row {
  const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${bridge!.pid}/status`, 'utf8'))![1]) / 1024
  return { work, baseline: '', ours: [peak], theirs: [], unit: 'MB', target: under(200, 'MB'), note }
}

const storedMb = ({ data, project }: Machine) =>
  Number(/(\d+)\ttotal/.exec(execFileSync('du', ['-skc', data, join(project, '.vibing')]).toString())![1]) /
  1024

const binaries = (count: number, megabytes: number) =>
  withChat('true', async (machine, chat) => {
    await run(
      machine,
      chat,
      `for at in $(seq ${count}); do ${random(megabytes, '$at.bin')}; done; echo more >> README.md`,
    )
    const { files, patch } = chat.turns.at(-1).changes
    const { message } = await chat.command('revert', JSON.stringify({ patch, commands: 'revert' }))
    await chat.command('unrevert', JSON.stringify({ patch }))
    const work = `Peak memory: a turn makes ${count} files of ${megabytes} MB, and is reverted and put back`
    return peakRow(work, machine, `${files.length} files listed. ${message}`)
  })

const database = () =>
  withChat(random(30, 'app.db'), async (machine, chat) => {
    await run(machine, chat, 'printf abc >> app.db')
    const first = storedMb(machine)
    for (let turn = 0; turn < 3; turn++) await run(machine, chat, 'printf abc >> app.db')
    const note = `${first.toFixed(1)} MB stored by the first turn, ${((storedMb(machine) - first) / 3).toFixed(2)} MB by each further one`
    return peakRow('Peak memory: each turn adds 3 bytes to a 30 MB file', machine, note)
  })

async function firstWrite(): Promise<Row[]> {
  let peak!: Row
  const sample = (setUp: string) =>
    withChat(setUp, async (machine, chat) => {
      const time = await timed(() => run(machine, chat, 'echo more >> README.md'))
      if (setUp !== 'true') peak = peakRow('Peak memory beside an untouched 200 MB file', machine, '')
      return time
    })
  const samples = await interleave(
    3,
    () => sample(random(200, 'big.bin')),
    () => sample('true'),
  )
  const work = 'The first turn that writes, beside an untouched 200 MB file'
  return [{ work, baseline: 'In a clean tree', target: slowerBy(2), ...samples }, peak]
}

export const sizeRows = async (): Promise<Row[]> => [
  await binaries(15, 30),
  await database(),
  ...(await firstWrite()),
]
