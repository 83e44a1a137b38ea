import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { extname } from 'node:path'
import { z } from 'zod'
import type { PermissionMode } from '#core/permissions/types'
import { messageOf } from '#core/text/message-of'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import type { AgentSession, Catalog, Launch, Prompt, Resume, SessionHost, TurnSettings } from '../backend'
import { CliProcess, stopWithinMs } from '../cli-process'
import { reportUnknown } from '../unknown-messages'
import { installedVersionProblem, versionProblem } from '../versions'
import { cliMode, requirement, sessionArguments, sessionEnvironment, temporaryFolders } from './arguments'
import { CliRequests, hooks } from './cli-requests'
import { ControlChannel, withoutAnswer } from './control-channel'
import { ignoredMessages } from './ignored'
import { Initialized, messageSchemas, type Message } from './messages'
import { refusedLogins } from './notices'
import { OwnAgents } from './own-agents'
import { payerOf, type Account } from './payer'
import { holdsEveryCommand } from './sandbox'
import { Translator } from './translator'

const Typed = z.object({ type: z.string(), subtype: z.string().optional().catch(undefined) })
const isKnown = (type: string): type is keyof typeof messageSchemas => Object.hasOwn(messageSchemas, type)

export class ClaudeSession implements AgentSession {
  readonly catalog: Promise<Catalog>
  readonly ended: Promise<void>
  readonly #process: CliProcess
  readonly #control: ControlChannel
  readonly #translator: Translator
  /** What the CLI is set to now. */
  #applied: { model?: string; effort?: string; mode: string }
  #unreadable = ''
  readonly #requests: CliRequests
  #account: Account = {}
  #isUsingOverage = false
  #hasSpoken = false
  #isWindowKnown = false
  #hasAskedAboutServers = false
  #working = false
  #backgroundTasks: string[] = []
  readonly #agents = new OwnAgents()
  /** Keeps prompts and interrupts in order behind the start and any change of settings. */
  readonly #outgoing = oneAtATime()
  #stopping: NodeJS.Timeout | undefined

  constructor(
    launch: Launch,
    resume: Resume | undefined,
    settings: TurnSettings,
    private readonly host: SessionHost,
  ) {
    this.#applied = { ...settings, mode: cliMode(settings.mode) }
    this.#translator = new Translator(
      (event) => {
        if (event.type === 'turn-end') this.#clearStop()
        host.event(event)
        if (event.type === 'turn-end' && event.usage && !this.#isWindowKnown)
          this.#readContextWindow().catch(() => {})
      },
      resume?.todos,
      temporaryFolders(launch),
    )
    this.#requests = new CliRequests(
      host,
      this.#agents,
      launch.sandbox && {
        holdsEveryCommand: () =>
          this.#control.request('get_settings', {}).then(holdsEveryCommand, () => false),
      },
    )
    this.#process = new CliProcess(
      { ...launch, environment: sessionEnvironment(launch) },
      sessionArguments(launch, resume, settings, (problem) => this.#translator.say([problem])),
      { message: (message) => this.#read(message), trace: (line) => host.trace(withoutAnswer(line)) },
    )
    this.#control = new ControlChannel(
      (message) => this.#process.write(message),
      (request, signal) => this.#requests.answer(request, signal),
    )
    this.catalog = this.#initialize(launch, host)
    this.#outgoing(() => this.catalog.then(() => resume && this.#readCostSoFar())).catch(() => {})
    // The first prompt waits for this. If it fails, a rule that the CLI has loaded is merely sent again.
    this.#outgoing(() => this.catalog.then(() => this.#reportInstructions())).catch(() => {})
    this.ended = this.#process.ended.then(async (cause) => {
      const tooOld = this.#hasSpoken ? undefined : await installedVersionProblem(requirement, launch)
      const error = tooOld ?? `Claude Code ended unexpectedly (${cause}). Send a message to go on.`
      this.#translator.endTurn(this.#stopping ? { outcome: 'stopped' } : { outcome: 'failed', error })
      this.#control.close(error)
    })
  }

  get pid() {
    return this.#process.pid
  }

  get busy() {
    return this.#translator.inTurn || this.#working || this.hasBackgroundWork
  }

  get hasBackgroundWork() {
    return this.#backgroundTasks.length > 0
  }

  get wakeUps() {
    return this.#requests.wakeUps
  }

  get subagents() {
    return this.busy ? [...this.#agents.running.values()] : []
  }

  send(prompt: Prompt, settings: TurnSettings): void {
    if (!this.busy) this.#agents.running.clear()
    this.#translator.beginTurnForPrompt()
    this.#inOrder(async () => {
      await this.catalog
      this.#control.refuseIfClosed()
      await this.#apply(settings)
      if (this.#stopping) this.#translator.endTurn({ outcome: 'stopped' })
      else this.#write(prompt)
    })
  }

  steer(prompt: Prompt): void {
    this.#inOrder(() => this.#translator.inTurn && this.#write(prompt, prompt.id))
  }

  setMode(mode: PermissionMode): void {
    // `decide()` holds the mode even if the CLI refuses; the next turn tries again and reports.
    this.#inOrder(() => this.#applyMode(mode).catch(() => {}))
  }

  interrupt(): void {
    if (this.#translator.inTurn) this.#stopping ??= setTimeout(() => void this.end(), stopWithinMs)
    this.#inOrder(async () => {
      const stopping = this.#stopping
      // An interrupt leaves background commands running.
      await Promise.allSettled(
        this.#backgroundTasks.map((task_id) => this.#control.request('stop_task', { task_id })),
      )
      await this.#control.request('interrupt', { cancel_queued: true })
      // A prompt that had not started yet is dropped without a result.
      if (stopping && stopping === this.#stopping && !this.#working)
        this.#translator.endTurn({ outcome: 'stopped' })
    })
  }

  async end(): Promise<void> {
    await this.#process.end()
    await this.ended
  }

  #clearStop(): void {
    clearTimeout(this.#stopping)
    this.#stopping = undefined
  }

  #inOrder(step: () => unknown): void {
    this.#outgoing(step).catch((error: unknown) =>
      this.#translator.endTurn({ outcome: 'failed', error: messageOf(error) }),
    )
  }

  async #initialize(launch: Launch, host: SessionHost): Promise<Catalog> {
    const sdkMcpServers = host.toolServers.map(({ name }) => name)
    const answer = await this.#control.request('initialize', {
      hooks,
      sdkMcpServers,
      appendSystemPrompt: launch.instructions,
    })
    const { commands, agents, models, account, hook_on_failure_supported } = Initialized.parse(answer)
    const version = await this.#control.request('get_binary_version', {}).catch(() => undefined)
    const tooOld = version
      ? versionProblem(requirement, launch.executable, JSON.stringify(version))
      : await installedVersionProblem(requirement, launch)
    if (tooOld || !hook_on_failure_supported) {
      void this.end()
      throw new Error(tooOld ?? 'This Claude Code cannot be held to permissions. Update it, then send again.')
    }
    this.#account = account
    return {
      commands,
      subagents: agents.map(({ name }) => name),
      models: models.map((model) => ({
        id: model.value,
        name: model.displayName,
        efforts: model.supportedEffortLevels,
        isDefault: model.value === 'default',
      })),
    }
  }

  /** Asks which instruction files the CLI loaded as it started, which was before our hooks were set. */
  async #reportInstructions(): Promise<void> {
    const usage = await this.#control.request('get_context_usage', { detail: 'summary' })
    const { memoryFiles } = z.object({ memoryFiles: z.array(z.object({ path: z.string() })) }).parse(usage)
    for (const { path } of memoryFiles) this.host.event({ type: 'instructions', path, atStart: true })
  }

  /** Whether a resumed or forked session starts from its earlier cost depends on how the last process ended. */
  async #readCostSoFar(): Promise<void> {
    const { text } = z.object({ text: z.string() }).parse(await this.#control.request('get_session_cost', {}))
    this.#translator.costSoFar = Number(/\$(\d+\.\d+)/.exec(text)?.[1] ?? 0)
  }

  /**
   * Asks for the context window that the CLI really uses, which may be far smaller than the model's. It knows that only
   * after a request.
   */
  async #readContextWindow(): Promise<void> {
    this.#isWindowKnown = true
    const usage = await this.#control.request('get_context_usage', { detail: 'summary' })
    this.host.event({
      type: 'context-window',
      size: z.object({ maxTokens: z.number() }).parse(usage).maxTokens,
    })
  }

  /** The message that starts a turn says which MCP servers failed, but not why. */
  async #explainFailedServers({ mcp_servers = [] }: Message<'system'>): Promise<void> {
    if (this.#hasAskedAboutServers || !mcp_servers.some(({ status }) => status === 'failed')) return
    this.#hasAskedAboutServers = true
    this.#translator.say(refusedLogins(await this.#control.request('mcp_status', {})))
  }

  async #apply({ model, effort, mode, unreadable }: TurnSettings): Promise<void> {
    if (model !== this.#applied.model) {
      await this.#control.request('set_model', { model: model ?? 'default' })
      this.#isWindowKnown = false
    }
    this.#applied.model = model
    if (effort !== this.#applied.effort) {
      await this.#control.request('apply_flag_settings', { settings: { effortLevel: effort ?? null } })
    }
    this.#applied.effort = effort
    if (unreadable.join() !== this.#unreadable) {
      // Claude spells an absolute path with two slashes.
      const deny = unreadable.map((entry) => entry.replace(/^Read\(\/(?!\/)/, 'Read(//'))
      await this.#control.request('apply_flag_settings', { settings: { permissions: { deny } } })
    }
    this.#unreadable = unreadable.join()
    await this.#applyMode(mode)
  }

  async #applyMode(wanted: PermissionMode): Promise<void> {
    const mode = cliMode(wanted)
    if (mode !== this.#applied.mode) await this.#control.request('set_permission_mode', { mode })
    this.#applied.mode = mode
  }

  #write({ text, typed, context, imagePaths }: Prompt, steeringPromptId?: string): void {
    const images = imagePaths.map((path) => ({
      type: 'image',
      source: {
        type: 'base64',
        media_type: `image/${extname(path).slice(1)}`,
        data: readFileSync(path, 'base64'),
      },
    }))
    const write = (content: unknown, fields: object, promptId?: string) => {
      const uuid = randomUUID()
      this.#translator.expect(uuid, promptId)
      this.#process.write({ type: 'user', uuid, message: { role: 'user', content }, ...fields })
    }
    // A message of its own, or an `@path` in it would be read with no approval.
    if (context.length > 0) {
      write(`<system-reminder>\n${context.join('\n\n')}\n</system-reminder>`, {
        shouldQuery: false,
        client_composed: true,
      })
    }
    const content = images.length > 0 ? [...images, { type: 'text', text }] : text
    write(content, typed ? {} : { client_composed: true }, steeringPromptId)
  }

  #followPayer(message: Message): void {
    if (message.type === 'rate_limit_event')
      this.#isUsingOverage = message.rate_limit_info.isUsingOverage === true
    else if (message.type === 'system' && message.apiKeySource)
      this.#account.apiKeySource = message.apiKeySource
    else return
    this.host.event({ type: 'payer', payer: payerOf(this.#account, this.#isUsingOverage) })
  }

  #read(json: unknown): void {
    const { type, subtype } = Typed.parse(json)
    this.#hasSpoken = true
    const message: Message | undefined = isKnown(type) ? messageSchemas[type].safeParse(json).data : undefined
    const name = (type === 'system' && subtype) || type
    if (!message) return ignoredMessages.includes(name) ? undefined : reportUnknown('Claude', name)
    if (message.type === 'system') {
      if (message.subtype === 'session_state_changed') this.#working = message.state !== 'idle'
      if (message.subtype === 'background_tasks_changed')
        this.#backgroundTasks = message.tasks?.map(({ task_id }) => task_id) ?? []
      if (message.subtype === 'init') this.#explainFailedServers(message).catch(() => {})
      this.#agents.read(message)
      if (message.permissionMode) this.#applied.mode = message.permissionMode
    }
    this.#followPayer(message)
    this.#control.read(message)
    this.#translator.read(message)
  }
}
