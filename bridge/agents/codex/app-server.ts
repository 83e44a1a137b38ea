import { version } from '#core/protocol/version'
import { messageOf } from '#core/text/message-of'
import type { Place } from '../backend'
import { CliProcess } from '../cli-process'
import { reportUnknown } from '../unknown-messages'
import { installedVersionProblem, versionProblem, type Requirement } from '../versions'
import { notLoggedIn } from './failures'
import {
  Account,
  Configuration,
  Envelope,
  Initialized,
  Notification,
  ServerRequest,
  unwantedNotifications,
} from './messages'

export const requirement: Requirement = {
  name: 'Codex',
  oldestVersion: '0.177.0',
  installCommand: 'npm install -g @openai/codex',
}

/** Codex records it as the originator of our threads. */
export const clientName = 'vibeward'

type Id = string | number

interface Client {
  notified(notification: Notification): void
  answer(request: ServerRequest, signal: AbortSignal): Promise<object>
  trace(line: string): void
}

/** For a process that serves no chat. */
export const unattended: Client = {
  notified() {},
  answer: () => Promise.reject(new Error('Nobody can be asked here.')),
  trace() {},
}

/** A `codex app-server` process: JSON-RPC in both directions. */
export class AppServer {
  /** Settles with words for the person. */
  readonly ended: Promise<string>
  readonly #process: CliProcess
  readonly #sent = new Map<Id, { resolve(result: unknown): void; reject(error: Error): void }>()
  readonly #received = new Map<Id, AbortController>()
  #lastId = 0
  #gone: Error | undefined

  constructor(
    private readonly place: Place,
    overrides: string[],
    private readonly client: Client,
  ) {
    this.#process = new CliProcess(place, ['app-server', ...overrides.flatMap((each) => ['-c', each])], {
      message: (message) => this.#read(message),
      // The configuration holds keys and variables.
      trace: (line) =>
        client.trace(line.includes('"mcp_servers":') ? `${line.split(/"config":/)[0]}…` : line),
    })
    this.ended = this.#process.ended.then((cause) => {
      this.#gone = new Error(`Codex ended unexpectedly (${cause}). Send a message to go on.`)
      for (const open of this.#received.values()) open.abort()
      for (const waiting of this.#sent.values()) waiting.reject(this.#gone)
      return this.#gone.message
    })
  }

  get pid() {
    return this.#process.pid
  }

  /** Throws if Codex is too old. */
  async greet(): Promise<void> {
    const greeting = await this.request('initialize', {
      clientInfo: { name: clientName, title: 'Vibeward', version },
      capabilities: { experimentalApi: true, optOutNotificationMethods: unwantedNotifications },
    }).catch(async (error: unknown) => {
      throw new Error((await installedVersionProblem(requirement, this.place)) ?? messageOf(error))
    })
    const problem = versionProblem(requirement, Initialized.parse(greeting).userAgent)
    if (problem) throw new Error(problem)
    this.#process.write({ method: 'initialized' })
  }

  /** Greets, and gives the person's configuration. Throws if Codex is not logged in. */
  async initialize(): Promise<Configuration> {
    await this.greet()
    const [configuration, login] = await Promise.all([
      this.request('config/read', { cwd: this.place.cwd }),
      // If this cannot be told now, the first request to the model tells.
      this.request('account/read', {}).catch(() => undefined),
    ])
    const { account, requiresOpenaiAuth } = Account.safeParse(login).data ?? {}
    if (requiresOpenaiAuth && !account) throw new Error(notLoggedIn)
    return Configuration.parse(configuration).config
  }

  request(method: string, params: object): Promise<unknown> {
    if (this.#gone) return Promise.reject(this.#gone)
    const id = ++this.#lastId
    this.#process.write({ id, method, params })
    return new Promise((resolve, reject) => this.#sent.set(id, { resolve, reject }))
  }

  async end(): Promise<void> {
    await this.#process.end()
    await this.ended
  }

  #read(json: unknown): void {
    const { id, method, result, error } = Envelope.parse(json)
    if (method !== undefined)
      return id === undefined ? this.#notify(method, json) : void this.#respond(id, method, json)
    const waiting = this.#sent.get(id ?? '')
    this.#sent.delete(id ?? '')
    if (error) waiting?.reject(new Error(error.message))
    else waiting?.resolve(result)
  }

  #notify(method: string, json: unknown): void {
    const notification = Notification.safeParse(json).data
    if (!notification) return reportUnknown('Codex', method)
    if (notification.method === 'serverRequest/resolved')
      this.#received.get(notification.params.requestId)?.abort()
    this.client.notified(notification)
  }

  /** Codex takes an error for a refusal. */
  async #respond(id: Id, method: string, json: unknown): Promise<void> {
    const open = new AbortController()
    this.#received.set(id, open)
    let outcome: object
    try {
      const request = ServerRequest.safeParse(json).data
      if (!request) {
        reportUnknown('Codex', method)
        throw new Error(`Vibeward does not handle ${method}.`)
      }
      outcome = { result: await this.client.answer(request, open.signal) }
    } catch (error) {
      outcome = { error: { code: -32_603, message: messageOf(error) } }
    }
    this.#received.delete(id)
    if (!open.signal.aborted) this.#process.write({ id, ...outcome })
  }
}
