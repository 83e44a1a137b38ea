import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { chatFile } from '../support/chat-files'
import { Machine } from '../support/machine'
import { interleave, timed, type Row } from './row'

const lines = (count: number) => 'The parser reads one line at a time and keeps its place.\n'.repeat(count)

/** The only other way to learn what a CLI offers is to start it and ask. */
async function askClaudeForCommands({ env, project }: Machine): Promise<number> {
  const args = '-p --input-format stream-json --output-format stream-json --verbose'.split(' ')
  const cli = spawn('claude', args, { cwd: project, env })
  const request = { type: 'control_request', request_id: '1', request: { subtype: 'initialize' } }
  cli.stdin.write(`${JSON.stringify(request)}\n`)
  const time = await timed(() => once(cli.stdout, 'data'))
  cli.stdin.end()
  await once(cli, 'exit')
  return time
}

export async function commandRows(): Promise<Row[]> {
  const machine = await Machine.create()
  try {
    for (let at = 0; at < 100; at++) {
      const text = `---\nname: skill-${at}\ndescription: Does job ${at}\n---\n${lines(100)}`
      machine.write(`.claude/commands/command-${at}.md`, text)
      machine.write(`.claude/skills/skill-${at}/SKILL.md`, text)
    }
    for (let at = 0; at < 1000; at++) {
      const fields = at % 100 === 0 ? 'continued_from: .vibing/chat/long.md' : ''
      const text = chatFile({ fields, reply: lines(500) })
      machine.write(`.vibing/chat/chat-20270101-${100_000 + at}-0-0.md`, text)
    }
    machine.write('.vibing/chat/long.md', chatFile({ reply: lines(10_000) }))
    await machine.vibeward('trust')
    const client = await AppClient.pair(await machine.startBridge())
    const chat = await ChatDriver.open(client, '.vibing/chat/long.md')

    const complete = () => timed(() => chat.call('complete', { typed: '/' }))
    const rows: Row[] = [
      {
        work: 'Offer 200 commands and skills with no CLI running',
        baseline: 'Starting Claude Code to list them',
        ...(await interleave(3, complete, () => askClaudeForCommands(machine))),
      },
    ]
    async function measure(work: string, rounds: number, run: (round: number) => Promise<unknown>) {
      const ours: number[] = []
      for (let round = 0; round < rounds; round++) ours.push(await timed(() => run(round)))
      rows.push({ work, baseline: '', ours, theirs: [] })
    }
    await measure('Rename a chat among 1,000, with links', 3, (round) =>
      chat.command('set-title', `Title ${round}`),
    )
    await measure('Fork a 10,000-line chat', 3, () => chat.command('fork'))
    client.socket.terminate()
    return rows
  } finally {
    await machine.dispose()
  }
}
