import { randomUUID } from 'node:crypto'
import { EventEmitter, once } from 'node:events'
import type {
  AgentSession,
  Launch,
  Prompt,
  Resume,
  SessionHost,
  SettingsReader,
} from '../../bridge/agents/backend'
import { backendNamed } from '../../bridge/agents/backends'
import type { AgentEvent, TurnEnd } from '../../core/chat/reply/events'
import { initialOf, type Settings } from '../../core/protocol/settings'
import { test as base } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { executableOf } from '../support/tools'

interface Options {
  resume?: Resume
  launch?: Partial<Launch>
  host?: Partial<SessionHost>
  settings?: Partial<Settings>
}

const turnSettings = { mode: 'default' as const, unreadable: [] }

/** A backend's session with no bridge around it, for what only a feature of the bridge could ask of it. */
class BareSession {
  readonly events: AgentEvent[] = []
  readonly session: AgentSession
  readonly #ends = new EventEmitter()

  constructor(machine: Machine, agent: string, { resume, launch, host, settings }: Options) {
    const backend = backendNamed(agent)!
    const reader: SettingsReader = { get: (key) => settings?.[key] ?? initialOf(key) }
    const usual: Launch = {
      executable: executableOf(agent),
      dataFolder: machine.data,
      projectRoot: machine.project,
      cwd: machine.project,
      environment: machine.env,
      instructions: '',
      plugins: [],
      allowedUnseen: [],
      canSearchByShell: true,
      options: backend.launchOptions(reader, machine.project),
    }
    this.session = backend.start({ ...usual, ...launch }, resume, turnSettings, {
      toolServers: [],
      event: (event) => {
        this.events.push(event)
        if (event.type === 'turn-end') this.#ends.emit('end', event)
      },
      beforeTool: async () => ({ action: 'allow', by: 'list', reason: 'Allowed.' }),
      approve: async () => ({ allowed: false, message: 'Nobody was to be asked.' }),
      afterTool: async () => undefined,
      askQuestions: async () => undefined,
      approvePlan: async () => ({ allowed: true }),
      trace() {},
      ...host,
    })
    this.session.catalog.catch(() => {})
  }

  get id(): string {
    return this.events.findLast((event) => event.type === 'session')!.id
  }

  async turn(text: string, more: Partial<Prompt> = {}): Promise<TurnEnd> {
    const ended = once(this.#ends, 'end')
    this.session.send(
      { id: randomUUID(), text, typed: true, context: [], imagePaths: [], ...more },
      turnSettings,
    )
    return (await ended)[0]
  }
}

export const test = base.extend<{ start: (agent: string, options?: Options) => BareSession }>({
  start: async ({ machine }, use) => {
    const started: BareSession[] = []
    await use((agent, options = {}) => {
      started.unshift(new BareSession(machine, agent, options))
      return started[0]
    })
    await Promise.all(started.map(({ session }) => session.end()))
  },
})
