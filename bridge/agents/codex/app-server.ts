import { version } from '#core/protocol/version'
import { messageOf } from '#core/text/message-of'
import { ReceivedRequests, SentRequests } from '../../base/requests'
import type { CliInFolder } from '../backend'
import { CliProcess } from '../cli-process'
import { reportUnknown } from '../unknown-messages'
import { installedVersionProblem, versionProblem, type Requirement } from '../versions'
import { notLoggedIn } from './failures'
import { ignoredNotifications } from './ignored'
import { Account, Configuration, Envelope, Initialized, Notification, ServerRequest } from './messages'

const payers: Record<string, string> = { apiKey: 'API key', chatgpt: 'subscription' }

export const requirement: Requirement = {
  name: 'Codex',
  oldestVersion: '0.177.0',
  installCommand: 'npm install -g @openai/codex',
  updateCommand: 'codex update',
}

/** Codex records it as the originator of our threads. */
export const clientName = 'vibeward'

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
  /** Settles when the process ends, with why, in words for the person. */
  readonly ended: Promise<string>
  readonly #process: CliProcess
  readonly #sent = new SentRequests()
  readonly #received = new ReceivedRequests()

  constructor(
    private readonly place: CliInFolder,
    overrides: string[],
    private readonly client: Client,
  ) {
    this.#process = new CliProcess(place, ['app-server', ...overrides.flatMap((each) => ['-c', each])], {
      message: (message) => this.#read(message),
      // The trace leaves out the configuration, which may hold API keys.
      trace: (line) =>
        client.trace(line.includes('"mcp_servers":') ? `${line.split(/"config":/)[0]}…` : line),
    })
    this.ended = this.#process.ended.then((cause) => {
      const reason = `Codex ended unexpectedly (${cause}). Send a message to go on.`
      this.#sent.close(reason)
      this.#received.close()
      return reason
    })
  }

  get pid() {
    return this.#process.pid
  }

  /** Throws if Codex is too old. */
  async greet(): Promise<void> {
    const greeting = await this.request('initialize', {
      clientInfo: { name: clientName, title: 'Vibeward', version },
      capabilities: { experimentalApi: true, optOutNotificationMethods: ignoredNotifications },
    }).catch(async (error: unknown) => {
      throw new Error((await installedVersionProblem(requirement, this.place)) ?? messageOf(error))
    })
    const problem = versionProblem(requirement, this.place.executable, Initialized.parse(greeting).userAgent)
    if (problem) throw new Error(problem)
    this.#process.write({ method: 'initialized' })
  }

  /** Greets, and gives the person's configuration. Throws if Codex is not logged in. */
  async initialize(): Promise<Configuration> {
    await this.greet()
    const [configuration, login] = await Promise.all([
      this.request('config/read', { cwd: this.place.cwd }),
      // If this fails, a missing login shows up at the first request to the model.
      this.request('account/read', {}).catch(() => undefined),
    ])
    const { account, requiresOpenaiAuth } = Account.safeParse(login).data ?? {}
    if (requiresOpenaiAuth && !account) throw new Error(notLoggedIn)
    return { ...Configuration.parse(configuration).config, payer: payers[account?.type ?? ''] }
  }

  request(method: string, params: object): Promise<unknown> {
    return this.#sent.send((id) => this.#process.write({ id, method, params }))
  }

  async end(): Promise<void> {
    await this.#process.end()
    await this.ended
  }

  #read(json: unknown): void {
    const { id, method, result, error } = Envelope.parse(json)
    if (method === undefined) this.#sent.settle(id, { result, error: error?.message })
    else if (id === undefined) this.#notify(method, json)
    else this.#respond(id, method, json)
  }

  #notify(method: string, json: unknown): void {
    const notification = Notification.safeParse(json).data
    if (!notification) return reportUnknown('Codex', method)
    if (notification.method === 'serverRequest/resolved')
      this.#received.withdraw(notification.params.requestId)
    this.client.notified(notification)
  }

  /** Answers a request of Codex's. An error is a safe answer: Codex treats it as a refusal. */
  #respond(id: string | number, method: string, json: unknown): void {
    const work = (signal: AbortSignal) => {
      const request = ServerRequest.safeParse(json).data
      if (request) return this.client.answer(request, signal)
      const message = `Codex asked for ${method}, which Vibeward does not handle. It was refused.`
      this.client.notified({ method: 'warning', params: { message } })
      throw new Error(`Vibeward does not handle ${method}.`)
    }
    void this.#received.answer(id, work, ({ result, error }) =>
      this.#process.write(
        error === undefined ? { id, result } : { id, error: { code: -32_603, message: error } },
      ),
    )
  }
}
