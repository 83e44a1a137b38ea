import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import type { Machine } from './machine'

/** The agent CLIs as a person runs them, with no Vibeward. */
export class Terminal {
  constructor(
    private readonly machine: Machine,
    private readonly cwd = machine.project,
  ) {}

  /** One turn. Gives the session's id. */
  async claude(prompt: string, ...flags: string[]): Promise<string> {
    const args = ['-p', prompt, '--output-format=json', '--allowedTools=Bash,Agent', ...flags]
    return JSON.parse(await this.#run('claude', args)).session_id
  }

  /** One turn. Gives the thread's id. */
  async codex(prompt: string, resume?: string): Promise<string> {
    const flags = ['--json', '--dangerously-bypass-approvals-and-sandbox']
    const output = await this.#run('codex', ['exec', ...flags, ...(resume ? ['resume', resume] : []), prompt])
    return JSON.parse(output.split('\n')[0]).thread_id
  }

  /** What Codex's own interface does through the protocol: forks, reverts and compaction. */
  async codexServer() {
    const child = spawn('codex', ['app-server'], { cwd: this.cwd, env: this.machine.env })
    const lines = createInterface(child.stdout).setMaxListeners(0)
    const next = (matches: (message: any) => boolean) =>
      new Promise<any>((resolve) => {
        const listen = (line: string) => {
          const message = JSON.parse(line)
          if (!matches(message)) return
          lines.off('line', listen)
          resolve(message)
        }
        lines.on('line', listen)
      })
    let count = 0
    async function request(method: string, params: object) {
      const id = ++count
      child.stdin.write(`${JSON.stringify({ id, method, params })}\n`)
      const { result, error } = await next((message) => message.id === id && !message.method)
      if (error) throw new Error(error.message)
      return result
    }
    async function run(method: string, params: any): Promise<string> {
      const done = next(
        (each) => each.method === 'turn/completed' && each.params.threadId === params.threadId,
      )
      await request(method, params)
      return (await done).params.turn.id
    }
    await request('initialize', {
      clientInfo: { name: 'terminal', version: '1' },
      capabilities: { experimentalApi: true },
    })
    return {
      request,
      turn: (threadId: string, said: string) =>
        run('turn/start', { threadId, input: [{ type: 'text', text: said }] }),
      compact: (threadId: string) => run('thread/compact/start', { threadId }),
      end: () => (child.stdin.end(), once(child, 'close')),
    }
  }

  /** Every transcript of either CLI, by its path. */
  transcripts(): Record<string, string> {
    const { home } = this.machine
    const paths = [join(home, '.claude/projects'), join(home, '.codex/sessions')]
      .filter((folder) => existsSync(folder))
      .flatMap((folder) =>
        readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
      )
      .filter((path) => path.endsWith('.jsonl'))
    return Object.fromEntries(paths.map((path) => [path, readFileSync(path, 'utf8')]))
  }

  transcriptOf(id: string): string {
    return Object.keys(this.transcripts()).find((path) => path.endsWith(`${id}.jsonl`))!
  }

  async #run(cli: string, args: string[]): Promise<string> {
    const child = spawn(cli, args, { cwd: this.cwd, env: this.machine.env })
    child.stdin.end()
    const [output, complaint] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ])
    if (child.exitCode !== 0) throw new Error(`${cli} failed: ${complaint}${output}`)
    return output
  }
}
