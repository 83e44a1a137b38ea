import { setMaxListeners } from 'node:events'
import type { SessionUpdate } from '@agentclientprotocol/sdk/unstable'
import type { AgentEvent, TurnEnd } from '#core/chat/reply/events'
import type { AgentSession, Catalog, Launch, Prompt, Resume, SessionHost, TurnSettings } from '../backend'
import { stopWithinMs } from '../cli-process'
import { compactFocusIn } from '../compact-focus'
import { arrivedInputRead } from '../other-channel'
import { chatTools } from './chat-tools'
import { connect, type Connection } from './connection'
import { notLoggedIn } from './failures'
import { Gate } from './gate'
import { openSession, type OpenSession } from './open-session'
import type { HookedCall, Hooks, Profile } from './profile'
import { blocksOf, textBlock } from './prompts'
import { serversFor } from './servers'
import { ToolRuns } from './tool-runs'
import { Translator } from './translator'

/** An agent misses a cancel that comes before its turn has begun. */
const cancelEveryMs = 250

interface OpenTurn {
  /** Aborts at a stop, and at the end. */
  over: AbortController
  /** Set once the agent has the prompt. */
  isSent?: boolean
  /** Set for `/compact`. */
  focus?: string
}

export class AcpSession implements AgentSession {
  readonly catalog: Promise<Catalog>
  readonly ended: Promise<void>
  /** An agent holds its turn open until its subagents and commands have ended. */
  readonly hasBackgroundWork = false
  readonly #serving = new AbortController()
  readonly #runs: ToolRuns
  readonly #translator: Translator
  readonly #gate: Gate
  readonly #connecting: Promise<Connection>
  readonly #opening: Promise<OpenSession>
  readonly #notices: string[] = []
  #connection: Connection | undefined
  #id: string | undefined
  #turn: OpenTurn | undefined
  #hasCheckedIn = false
  /** What the agent has answered so far, during the roll call. */
  #rollCall: string | undefined
  /** Set if we ended the process for running a call past the hook: the error to show. */
  #breach: string | undefined

  constructor(
    private readonly profile: Profile,
    launch: Launch,
    resume: Resume | undefined,
    private readonly host: SessionHost,
  ) {
    const emit = (event: AgentEvent) => host.event(event)
    this.#runs = new ToolRuns(emit, profile.denialIn)
    this.#translator = new Translator(profile, this.#runs, emit)
    this.#gate = new Gate(profile, launch.cwd, host, this.#runs)
    setMaxListeners(0, this.#serving.signal)
    this.#connecting = this.#connect(launch)
    this.#opening = this.#open(launch, resume)
    const commands = [{ name: 'compact', description: 'Compact the conversation' }]
    this.catalog = this.#opening.then(({ options }) => ({ models: options.models, commands, subagents: [] }))
    this.ended = this.#connecting
      .then(({ process }) => process.ended)
      .catch(() => {})
      .then(() => this.#serving.abort())
  }

  get pid() {
    return this.#connection?.process.pid
  }

  get busy() {
    return this.#turn !== undefined
  }

  get subagents() {
    return this.#runs.subagents
  }

  send(prompt: Prompt, settings: TurnSettings): void {
    const turn: OpenTurn = (this.#turn = { over: new AbortController(), focus: compactFocusIn(prompt) })
    setMaxListeners(0, turn.over.signal)
    this.#translator.beginTurn(turn.focus !== undefined)
    void this.#run(turn, prompt, settings)
      .catch((error: unknown) => this.#translator.refused(this.#breach ?? error))
      .then(async (end) => {
        // Only a new process sees a new login.
        if (this.#breach || end.error?.includes(notLoggedIn)) await this.end()
        const ending = turn.over.signal.aborted && !this.#breach ? { outcome: 'stopped' as const } : end
        this.#turn = undefined
        turn.over.abort()
        this.#runs.turnEnded()
        this.host.event({ type: 'turn-end', usage: this.#translator.meter.take(), ...ending })
      })
  }

  /** A second prompt would cancel the first or wait for it; see `supports.steering`. */
  steer(): void {}

  /** `decide()` alone holds the mode. */
  setMode(): void {}

  interrupt(): void {
    this.#turn?.over.abort()
  }

  async end(): Promise<void> {
    this.#serving.abort()
    await this.#connecting.then(({ process }) => process.end()).catch(() => {})
    await this.ended
  }

  async #connect(launch: Launch): Promise<Connection> {
    const isOneShot = launch.options.isOneShot === true
    const asker = () => ({ host: this.host, signal: this.#signal })
    const own = isOneShot ? [] : [...this.host.toolServers, chatTools(asker)]
    const offer = { until: this.#serving.signal, lost() {} }
    const servers = await serversFor(launch, own, offer, (problem) => this.#notices.push(problem))
    for (const name of [...Object.keys(servers), ...(this.profile.ownServers?.(launch) ?? [])])
      this.#gate.servers.add(name)
    const hooks = this.#hooks()
    const wanted = { servers, isOneShot, userServers: launch.options.userServers === true }
    return (this.#connection = await connect(this.profile, launch, wanted, {
      update: (update) => this.#read(update),
      permits: (callId) => this.#runs.permits(callId),
      hook: async (message) => this.profile.hook(message, hooks),
      trace: (line) => this.host.trace(line),
    }))
  }

  async #open(launch: Launch, resume: Resume | undefined): Promise<OpenSession> {
    try {
      const session = await openSession(this.profile, launch, await this.#connecting, resume)
      if (!(await this.#isHooked(session.id))) throw new Error(this.#unhooked)
      this.#id = session.id
      return session
    } catch (error) {
      // The next message gets a new process, which sees what the person has put right.
      await this.end()
      throw error
    }
  }

  async #isHooked(sessionId: string): Promise<boolean> {
    const { rollCall } = this.profile
    if (!rollCall) return this.#hasCheckedIn
    // Loading a session replays its messages. They are let through first, so that they are not taken for the answer.
    await arrivedInputRead()
    this.#rollCall = ''
    await this.#connection?.agent.request('session/prompt', {
      sessionId,
      prompt: [textBlock(rollCall.command)],
    })
    await arrivedInputRead()
    const isHooked = rollCall.answer.test(this.#rollCall)
    this.#rollCall = undefined
    return isHooked
  }

  async #run(turn: OpenTurn, prompt: Prompt, settings: TurnSettings): Promise<TurnEnd> {
    const { signal } = turn.over
    const stopped = new Promise<undefined>((resolve) =>
      signal.addEventListener('abort', () => resolve(undefined)),
    )
    const session = await Promise.race([this.#opening, stopped])
    const notice = await Promise.race([session?.options.apply(settings), stopped])
    if (!session || signal.aborted) return { outcome: 'stopped' }
    const { agent } = await this.#connecting
    const sessionId = session.id
    this.host.event({ type: 'session', id: sessionId })
    for (const text of [...this.#notices.splice(0), notice])
      if (text) this.host.event({ type: 'notice', text })

    const blocks =
      turn.focus === undefined
        ? blocksOf(prompt, settings)
        : [textBlock(this.profile.compactCommand(turn.focus))]
    turn.isSent = true
    const response = agent.request('session/prompt', { sessionId, prompt: blocks })
    void stopped.then(() => (this.#turn === turn ? this.#cancel(sessionId, response) : undefined))
    const answer = await response
    // The SDK hands over a response ahead of the notifications that came with it. The turn's usage may also still wait
    // on the hook's socket.
    await arrivedInputRead()
    const end = this.#translator.ended(answer)
    if (this.#breach) throw new Error(this.#breach)
    if (turn.focus !== undefined && end.outcome === 'done') this.host.event({ type: 'compacted' })
    return end
  }

  async #cancel(sessionId: string, response: Promise<unknown>): Promise<void> {
    const cancel = () => void this.#connection?.agent.notify('session/cancel', { sessionId }).catch(() => {})
    cancel()
    const timers = [setInterval(cancel, cancelEveryMs), setTimeout(() => void this.end(), stopWithinMs)]
    await response.catch(() => {})
    for (const timer of timers) clearTimeout(timer)
  }

  #read(update: SessionUpdate): void {
    const { sessionUpdate: kind } = update
    if (this.#rollCall !== undefined && kind === 'agent_message_chunk' && update.content.type === 'text')
      this.#rollCall += update.content.text
    // Loading a session sends all of it again.
    if (!this.#turn?.isSent || this.#breach) return
    if (kind === 'tool_call_update' && !this.#runs.updated(update) && !this.#signal.aborted)
      return this.#endFor(
        `${this.profile.name} ran a call past Vibeward's hook, and was ended. ${this.profile.hookAdvice}`,
      )
    this.#translator.read(update)
  }

  #endFor(breach: string): void {
    this.#breach = breach
    void this.end()
  }

  get #unhooked(): string {
    const { name, hookAdvice } = this.profile
    return `${name} did not load Vibeward's hook, so it cannot be held to permissions. ${hookAdvice}`
  }

  get #signal(): AbortSignal {
    return this.#turn?.over.signal ?? AbortSignal.abort()
  }

  #hooks(): Hooks {
    const subagent = (agent: string | undefined) => (agent === this.#id ? undefined : agent)
    const own = (call: HookedCall) => ({ ...call, agent: subagent(call.agent) })
    return {
      checkIn: (servers) => {
        this.#hasCheckedIn = true
        for (const name of servers) this.#gate.servers.add(name)
      },
      started: async () => (await this.#connecting).started,
      before: (call) => this.#gate.before(own(call), this.#signal),
      after: (call, result) => this.#gate.after(own(call), result),
      answered: (agent) => this.#runs.answered(subagent(agent)),
      compacting: (agent) => {
        const [subagentId, focus] = [subagent(agent), this.#turn?.focus]
        if (subagentId) this.host.event({ type: 'subagent-compacted', subagentId })
        else if (focus === undefined) this.host.event({ type: 'compacted' })
        return focus
      },
      retrying: (agent, cause, attempt) =>
        this.#translator.retrying(cause, attempt, subagent(agent) !== undefined),
      counted: (agent, counts) => {
        const { meter } = this.#translator
        meter.request(counts.input + counts.cacheRead + counts.cacheWrite, subagent(agent) !== undefined)
        meter.count(counts)
      },
      failed: (agent, message, status) => {
        if (!subagent(agent)) this.#translator.failed(message, status)
      },
    }
  }
}
