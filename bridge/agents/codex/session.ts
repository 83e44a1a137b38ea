import { randomUUID } from 'node:crypto'
import { setMaxListeners } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import type { AgentEvent } from '#core/chat/reply/events'
import type { PermissionMode } from '#core/permissions/types'
import { messageOf } from '#core/text/message-of'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import type { AgentSession, Catalog, Launch, Prompt, Resume, SessionHost, TurnSettings } from '../backend'
import { stopWithinMs } from '../cli-process'
import { compactFocusIn } from '../compact-focus'
import { AppServer } from './app-server'
import { failureOf, isLoginFailure, refusalOf } from './failures'
import { Gate } from './gate'
import { hookOverrides } from './hook'
import type { Notification, Turn } from './messages'
import { openThread, type Thread } from './open-thread'
import type { ProfileFile } from './profile'
import { Threads } from './threads'
import { ToolRuns } from './tool-runs'
import { Translator } from './translator'
import { catalogOf, inputOf, turnParams, usesSandbox } from './turn-params'

const relayExitMs = 50

export class CodexSession implements AgentSession {
  readonly catalog: Promise<Catalog>
  readonly ended: Promise<void>
  readonly #threads = new Threads()
  readonly #serving = new AbortController()
  readonly #runs: ToolRuns
  readonly #translator: Translator
  readonly #gate: Gate
  readonly #server: AppServer
  readonly #thread: Promise<Thread>
  /** Keeps prompts, steering and stops in order behind the start. */
  readonly #outgoing = oneAtATime()
  /** Set from a stop until all is quiet. It ends the process if that takes too long. */
  #stopping: NodeJS.Timeout | undefined
  #stated: Record<string, unknown> = {}
  #onBegun: (() => void) | undefined
  #onSent: (() => void) | undefined

  constructor(
    private readonly launch: Launch,
    resume: Resume | undefined,
    private settings: TurnSettings,
    private readonly host: SessionHost,
  ) {
    const emit = (event: AgentEvent) => host.event(event)
    this.#runs = new ToolRuns(this.#threads, emit)
    this.#translator = new Translator(this.#threads, this.#runs, emit)
    this.#gate = new Gate(host, () => this.#server, this.#threads, this.#runs)
    this.#server = new AppServer(launch, hookOverrides, {
      notified: (notification) => this.#read(notification),
      answer: (request, signal) => this.#gate.answer(request, signal),
      trace: (line) => host.trace(line),
    })
    setMaxListeners(0, this.#serving.signal)
    this.#thread = openThread(this.#server, launch, resume, {
      servers: [this.#gate.hook, ...host.toolServers],
      until: this.#serving.signal,
      report: (problem) => this.#translator.notice(problem),
      confirm: (profile) => this.#confirm(profile),
    }).then(
      (thread) => {
        this.#threads.mainId = thread.id
        emit({ type: 'payer', payer: thread.person.payer })
        for (const path of thread.instructionFiles) emit({ type: 'instructions', path, atStart: true })
        return thread
      },
      async (error: unknown) => {
        // The next message gets a new process, which sees what the person has put right.
        await this.#server.end()
        throw error
      },
    )
    this.catalog = this.#thread.then(catalogOf)
    this.ended = this.#server.ended.then((error) => {
      this.#serving.abort()
      this.#onBegun?.()
      for (const id of this.#threads.ids) this.#threads.turnEnded(id)
      this.#inOrder(() =>
        this.#translator.endTurn(this.#stopping ? { outcome: 'stopped' } : { outcome: 'failed', error }),
      )
    })
  }

  get pid() {
    return this.#server.pid
  }

  get busy() {
    return this.#translator.turn !== undefined || this.hasBackgroundWork
  }

  get hasBackgroundWork() {
    return this.#threads.running.length > 0 || this.#runs.hasCommands
  }

  get subagents() {
    return this.#threads.subagents
  }

  send(prompt: Prompt, settings: TurnSettings): void {
    this.settings = settings
    this.#translator.beginTurn()
    this.#onSent?.()
    this.#inOrder(async (thread) => {
      if (this.#stopping) return
      // An item of its own, or a `$name` in it would load that skill.
      if (prompt.context.length > 0)
        await this.#tell('user', `<context>\n${prompt.context.join('\n\n')}\n</context>`)
      const focus = compactFocusIn(prompt)
      await (focus === undefined ? this.#startTurn(thread, inputOf(prompt, thread)) : this.#compact(focus))
    })
  }

  steer(prompt: Prompt): void {
    this.#inOrder(async (thread) => {
      this.#translator.turn?.steers.add(prompt.id)
      const params = {
        threadId: thread.id,
        expectedTurnId: this.#threads.mainTurn,
        clientUserMessageId: prompt.id,
        input: inputOf(prompt, thread),
      }
      // A turn that is over, or is compacting, refuses; the message then waits for the next.
      await this.#server.request('turn/steer', params).catch(() => {})
    })
  }

  /** `decide()` holds the mode at once. Codex's own part in it follows with the next turn. */
  setMode(mode: PermissionMode): void {
    this.settings = { ...this.settings, mode }
  }

  interrupt(): void {
    if (!this.busy) return
    this.#stopping ??= setTimeout(() => void this.end(), stopWithinMs)
    if (!this.#threads.mainTurn) this.#threads.turnEnded(this.#threads.mainId)
    this.#inOrder(() => this.#stop())
  }

  async end(): Promise<void> {
    // Codex waits two seconds for an MCP server that is still there when it is told to end.
    this.#serving.abort()
    await delay(relayExitMs)
    await this.#server.end()
    await this.ended
  }

  #inOrder(step: (thread: Thread) => unknown): void {
    this.#outgoing(() => this.#thread.then(step)).catch((error: unknown) =>
      this.#translator.endTurn(refusalOf(messageOf(error))),
    )
  }

  async #tell(role: 'user' | 'developer', text: string): Promise<void> {
    const items = [{ type: 'message', role, content: [{ type: 'input_text', text }] }]
    await this.#server.request('thread/inject_items', { threadId: this.#threads.mainId, items })
  }

  async #startTurn(thread: Thread, input: object[]): Promise<void> {
    const params = turnParams(thread, this.settings, this.launch.instructions)
    if (this.#stopping) return
    this.#gate.isSandboxed = usesSandbox(thread, this.settings)
    this.#gate.followsLaunch = this.launch.sandbox !== undefined
    // Stating the sandbox again would make Codex read all its configuration again.
    const changed = Object.entries(params).filter(
      ([key, value]) => !isDeepStrictEqual(value, this.#stated[key]),
    )
    this.#stated = {}
    await this.#begin('turn/start', { ...Object.fromEntries(changed), threadId: thread.id, input })
    this.#stated = params
  }

  async #compact(focus: string): Promise<void> {
    if (focus) await this.#tell('developer', `When you summarise this conversation, keep above all: ${focus}`)
    await this.#begin('thread/compact/start', { threadId: this.#threads.mainId })
  }

  /** Settles once Codex has begun the turn: until then it can be neither steered nor stopped. */
  async #begin(method: string, params: object): Promise<void> {
    const begun = this.#threads.mainTurn ?? new Promise<void>((resolve) => (this.#onBegun = resolve))
    await this.#server.request(method, params)
    await begun
  }

  async #confirm({ path, text }: ProfileFile): Promise<void> {
    // The process may have been started by typing, and nobody expects a question then.
    if (!this.#translator.turn) await new Promise<void>((resolve) => (this.#onSent = resolve))
    const use = {
      id: randomUUID(),
      calls: [{ tool: 'CodexProfile', input: { file_path: path, content: text } }],
    }
    const reason = "This profile opens Codex's sandbox to the network or to more folders."
    const signal = this.#threads.signalOf(this.#threads.mainId)
    if (this.#stopping || !(await this.host.approve(use, signal, reason)).allowed)
      throw new Error(`${path} was not approved. Narrow it, or delete it to get a new one.`)
  }

  #read(notification: Notification): void {
    this.#translator.read(notification)
    this.#gate.hookRuns.read(notification)
    const { method, params } = notification
    if (method !== 'turn/started' && method !== 'turn/completed') return
    const isMain = params.threadId === this.#threads.mainId
    if (isMain) this.#onBegun?.()
    if (this.#stopping) this.#inOrder(() => this.#stop())
    else if (isMain && method === 'turn/completed') this.#turnCompleted(params.turn)
  }

  #turnCompleted({ status, error }: Turn): void {
    const { turn, limits } = this.#translator
    const plan = turn?.plan
    if (status === 'interrupted') return this.#translator.endTurn({ outcome: 'stopped' })
    if (status !== 'completed') {
      const failure = failureOf(error, limits)
      // Only a new process sees a new login.
      if (error && isLoginFailure(error))
        return this.#inOrder(() => this.#server.end().then(() => this.#translator.endTurn(failure)))
      return this.#translator.endTurn(failure)
    }
    if (!turn || plan === undefined) return this.#translator.endTurn({ outcome: 'done' })

    // Codex ends its turn with the plan; ours goes on with the answer.
    turn.plan = undefined
    const signal = this.#threads.signalOf(this.#threads.mainId)
    this.#inOrder(async (thread) => {
      const decision = await this.host.approvePlan(plan, signal)
      if (signal.aborted) return
      await this.#tell(
        'developer',
        decision.allowed ? 'The user approved the plan. Carry it out now.' : decision.message,
      )
      await this.#startTurn(thread, [])
    })
  }

  /** Called again whenever a turn begins or ends, until none is left. */
  async #stop(): Promise<void> {
    if (!this.#stopping) return
    const tryTo = (method: string, params: object) => this.#server.request(method, params).catch(() => {})
    const { running, ids } = this.#threads
    for (const turn of running) void tryTo('turn/interrupt', turn)
    if (running.length > 0) return
    // An interrupt leaves commands running.
    await Promise.all(ids.map((threadId) => tryTo('thread/backgroundTerminals/clean', { threadId })))
    if (this.#threads.running.length > 0) return
    this.#runs.allStopped()
    clearTimeout(this.#stopping)
    this.#stopping = undefined
    this.#translator.endTurn({ outcome: 'stopped' })
  }
}
