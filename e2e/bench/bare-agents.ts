import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { EventEmitter, on, once } from 'node:events'
import { createInterface } from 'node:readline'
import type { Machine } from '../support/machine'

/** Times from sending a prompt, in milliseconds. */
export interface Timing {
  firstText: number
  whole: number
}

export interface Runner {
  turn(prompt: string): Promise<Timing>
  end(): Promise<unknown>
}

/** A CLI with nothing of ours around it. */
export class Bare extends EventEmitter {
  readonly #child: ChildProcessWithoutNullStreams
  readonly #closed: Promise<unknown>

  constructor(machine: Machine, agent: string, args: string[]) {
    super()
    this.#child = spawn(agent, args, { cwd: machine.project, env: machine.env })
    this.#closed = once(this.#child, 'close')
    this.#child.stderr.resume()
    createInterface({ input: this.#child.stdout }).on('line', (line) =>
      this.emit('message', JSON.parse(line)),
    )
  }

  get pid(): number {
    return this.#child.pid!
  }

  write(message: object): void {
    this.#child.stdin.write(`${JSON.stringify(message)}\n`)
  }

  async next(matches: (message: any) => unknown): Promise<any> {
    for await (const [message] of on(this, 'message', { signal: AbortSignal.timeout(60_000) }))
      if (matches(message)) return message
  }

  async time(
    send: () => unknown,
    isText: (message: any) => unknown,
    isEnd: (message: any) => unknown,
    start = performance.now(),
  ) {
    const at = (matches: typeof isText) => this.next(matches).then(() => performance.now() - start)
    const [firstText, whole] = await Promise.all([at(isText), at(isEnd), send()])
    return { firstText, whole }
  }

  end(input = ''): Promise<unknown> {
    this.#child.stdin.end(input)
    return this.#closed
  }
}

const streaming = '-p --output-format stream-json --verbose --include-partial-messages --model sonnet'.split(
  ' ',
)
const isClaudeText = ({ event }: any) => event?.delta?.text
const isClaudeEnd = ({ type }: any) => type === 'result'

export async function warmClaude(machine: Machine): Promise<Runner & { pid: number }> {
  const cli = new Bare(machine, 'claude', [
    ...streaming,
    '--input-format=stream-json',
    '--permission-mode=acceptEdits',
  ])
  cli.on('message', ({ type, request_id }) => {
    if (type === 'control_request')
      cli.write({ type: 'control_response', response: { subtype: 'success', request_id, response: {} } })
  })
  cli.write({
    type: 'control_request',
    request_id: 'first',
    request: { subtype: 'initialize' },
  })
  const send = (content: string) => cli.write({ type: 'user', message: { role: 'user', content } })
  return {
    turn: (prompt) => cli.time(() => send(prompt), isClaudeText, isClaudeEnd),
    end: () => cli.end(),
    pid: cli.pid,
  }
}

/** With an empty hook, and every approval accepted at once. It has no sandbox, as we have none outside auto mode. */
export async function warmCodex(machine: Machine): Promise<Runner> {
  const cli = new Bare(machine, 'codex', [
    'app-server',
    '-c',
    'hooks.PreToolUse=[{hooks=[{type="command",command="true"}]}]',
  ])
  let lastId = 0
  const request = async (method: string, params: object) => {
    const id = ++lastId
    cli.write({ id, method, params })
    return (await cli.next((message) => message.id === id && !message.method)).result
  }
  cli.on(
    'message',
    ({ id, method }) =>
      method?.endsWith('requestApproval') && cli.write({ id, result: { decision: 'accept' } }),
  )
  await request('initialize', {
    clientInfo: { name: 'bare', version: '1' },
    capabilities: { experimentalApi: true },
  })
  const [{ key, currentHash }] = (await request('hooks/list', { cwds: [machine.project] })).data[0].hooks
  const config = { 'hooks.state': { [key]: { trusted_hash: currentHash } } }
  const { thread } = await request('thread/start', {
    approvalPolicy: 'on-request',
    sandbox: 'read-only',
    config,
  })
  // Plain `codex` and our chats both run in its sandbox, which takes some 45 ms a call.
  await request('thread/settings/update', { threadId: thread.id, permissions: ':workspace' })
  const send = (text: string) =>
    request('turn/start', {
      threadId: thread.id,
      input: [{ type: 'text', text }],
    })
  const is =
    (wanted: string) =>
    ({ method }: any) =>
      method === wanted
  return {
    turn: (prompt) => cli.time(() => send(prompt), is('item/agentMessage/delta'), is('turn/completed')),
    end: () => cli.end(),
  }
}

/** A process for each turn of one conversation, as vibing.nvim runs them. */
export function spawnedPerTurn(machine: Machine, agent: string): Runner {
  let session: string[] = []
  return {
    async turn(prompt) {
      const start = performance.now()
      const cli = new Bare(
        machine,
        agent,
        agent === 'claude' ? [...streaming, ...session] : ['exec', '--json', ...session, '-'],
      )
      cli.on('message', ({ session_id, thread_id }) => {
        if (session_id ?? thread_id) session = session_id ? ['--resume', session_id] : ['resume', thread_id]
      })
      const isText = (message: any) => isClaudeText(message) || message.item?.type === 'agent_message'
      return cli.time(
        () => cli.end(prompt),
        isText,
        (message) => isClaudeEnd(message) || message.type === 'turn.completed',
        start,
      )
    },
    end: async () => {},
  }
}
