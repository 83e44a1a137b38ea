import type { AgentEvent, Todo, TurnEnd } from '#core/chat/reply/events'
import { limitWarning } from '../limit-words'
import { limitTypes } from './failures'
import { isRunFor } from './hook-runs'
import type { Item, LimitWindow, Notification, Params } from './messages'
import type { Threads } from './threads'
import type { ToolRuns } from './tool-runs'
import { UsageMeter } from './usage-meter'

interface OpenTurn {
  steers: Set<string>
  /** What the model proposed in plan mode. */
  plan?: string
  resumePoint?: string
}

const warnAtPercent = 90

const todoStatuses = new Map<string, Todo['status']>([
  ['inProgress', 'in_progress'],
  ['completed', 'completed'],
])

/** Turns Codex's notifications into agent events. One of our turns may span several of Codex's. */
export class Translator {
  turn: OpenTurn | undefined
  limits: LimitWindow[] = []
  readonly #meter = new UsageMeter()
  readonly #notices = new Set<string>()
  readonly #unsaid: string[] = []
  /** The id of the item whose text is being streamed. */
  #streamedItem: string | undefined

  constructor(
    private readonly threads: Threads,
    private readonly runs: ToolRuns,
    private readonly emit: (event: AgentEvent) => void,
  ) {}

  beginTurn(): void {
    this.turn ??= { steers: new Set() }
  }

  endTurn(end: TurnEnd): void {
    if (!this.turn) return
    this.#sayNotices()
    const { resumePoint } = this.turn
    this.turn = undefined
    this.emit({ type: 'turn-end', usage: this.#meter.take(), resumePoint, ...end })
  }

  /** Said once a process, in the running turn or else the next. */
  notice(text: string, key = text): void {
    if (!this.#notices.has(key)) this.#unsaid.push(text)
    this.#notices.add(key)
    if (this.threads.mainTurn) this.#sayNotices()
  }

  read({ method, params }: Notification): void {
    const isMain = 'threadId' in params && params.threadId === this.threads.mainId
    switch (method) {
      case 'turn/started':
        this.threads.turnStarted(params.threadId, params.turn.id)
        if (isMain) this.#started(params.turn.id)
        return
      case 'turn/completed':
        this.threads.turnEnded(params.threadId)
        return this.runs.turnEnded(params.threadId, params.turn.status === 'completed')
      case 'item/started':
        if (isMain) this.#readStart(params.item)
        this.#noteSubagents(params.item)
        return this.runs.started(params.threadId, params.item)
      case 'item/completed':
        if (!isMain && params.item.type === 'contextCompaction')
          this.emit({ type: 'subagent-compacted', subagentId: params.threadId })
        this.#readWhole(params.item, this.threads.parentCallOf(params.threadId))
        this.#noteSubagents(params.item)
        return this.runs.completed(params.threadId, params.item)
      case 'item/agentMessage/delta':
      case 'item/reasoning/summaryTextDelta':
      case 'item/reasoning/textDelta':
        if (!isMain) return
        this.#streamedItem = params.itemId
        return this.emit({
          type: method === 'item/agentMessage/delta' ? 'text' : 'thinking',
          text: params.delta,
          block: params.itemId,
        })
      case 'item/commandExecution/outputDelta':
        return this.emit({ type: 'tool-output', id: params.itemId, text: params.delta })
      case 'item/mcpToolCall/progress':
        return this.emit({ type: 'tool-output', id: params.itemId, text: `${params.message}\n` })
      case 'item/reasoning/summaryPartAdded':
        if (isMain) this.emit({ type: 'block-end' })
        return
      case 'turn/plan/updated': {
        const todos = params.plan.map(({ step, status }) => ({
          text: step,
          status: todoStatuses.get(status) ?? 'pending',
        }))
        if (isMain) this.emit({ type: 'todos', todos })
        return
      }
      case 'thread/tokenUsage/updated': {
        const isRunning = this.threads.running.some(({ turnId }) => turnId === params.turnId)
        // Codex counts a response only when its tools are done.
        if (isRunning) {
          this.runs.answered(params.threadId)
          this.emit({ type: 'tools-answered', subagentId: this.threads.subagentId(params.threadId) })
        }
        return this.#meter.count(params, { isMain, isRunning })
      }
      case 'account/rateLimits/updated': {
        const windows = [params.rateLimits.primary, params.rateLimits.secondary].filter((window) => !!window)
        if (windows.length > 0) this.limits = windows
        for (const { usedPercent, windowDurationMins, resetsAt } of windows) {
          const type = limitTypes[windowDurationMins ?? 0]
          if (usedPercent >= warnAtPercent && usedPercent < 100)
            this.notice(limitWarning(usedPercent, type, resetsAt), `${type} ${Math.floor(usedPercent / 5)}`)
        }
        return
      }
      case 'error':
        if (!isMain || !params.willRetry) return
        if (this.#streamedItem) this.emit({ type: 'retracted', blocks: [this.#streamedItem] })
        return this.emit({ type: 'activity', text: params.error.message })
      case 'model/rerouted':
        return this.notice(`OpenAI passed this request from ${params.fromModel} to ${params.toModel}.`)
      case 'item/autoApprovalReview/completed':
        if (['denied', 'timedOut'].includes(params.review.status))
          this.emit({
            type: 'notice',
            text: `Codex's reviewer did not approve a call. ${params.review.rationale ?? ''}`,
          })
        return
      case 'hook/completed':
        return this.#readHook(params)
      case 'warning':
      case 'guardianWarning':
        return this.notice(params.message)
      case 'configWarning':
        // Codex falls back on its own copy of bubblewrap, so there is nothing to do about that one.
        if (!params.summary.includes('bundled bubblewrap')) this.notice(params.summary)
        return
      case 'mcpServer/startupStatus/updated':
        if (params.failureReason === 'reauthenticationRequired')
          this.notice(`The MCP server ${params.name} needs a login. Run "codex mcp login ${params.name}".`)
        else if (params.status === 'failed')
          this.notice(params.error ?? `The MCP server ${params.name} did not start.`)
        return
      default:
    }
  }

  #started(turnId: string): void {
    if (!this.turn) {
      this.beginTurn()
      this.emit({ type: 'unprompted' })
    }
    if (this.turn) this.turn.resumePoint = turnId
    // The session is reported only now, since a thread cannot be resumed before its first turn.
    this.emit({ type: 'session', id: this.threads.mainId })
    this.#sayNotices()
  }

  /** What our own hook refuses is shown as a denied call. */
  #readHook({ run }: Params<'hook/completed'>): void {
    if (run.source === 'sessionFlags') return
    const said = run.entries.flatMap(({ kind, text }) => (kind === 'context' ? [] : text)).join('\n')
    const call = run.eventName === 'preToolUse' && this.runs.findPassed(({ id }) => isRunFor(run.id, id))
    if (call && run.status === 'blocked') this.runs.neverRan(call, `Your hook says: ${said}`)
    else if (['blocked', 'stopped'].includes(run.status))
      this.emit({ type: 'notice', text: `Blocked by your ${run.eventName} hook. ${said}` })
    else if (said) this.notice(`Your ${run.eventName} hook says: ${said}`)
  }

  #sayNotices(): void {
    for (const text of this.#unsaid.splice(0)) this.emit({ type: 'notice', text })
  }

  #readStart(item: Item): void {
    // A message that a steer cut short is never completed.
    this.#streamedItem = item.type === 'userMessage' ? undefined : this.#streamedItem
    if (item.type === 'agentMessage') this.emit({ type: 'block-end' })
    else if (item.type === 'contextCompaction')
      this.emit({ type: 'activity', text: 'Compacting the conversation' })
    else if (item.type === 'userMessage' && item.clientId && this.turn?.steers.delete(item.clientId))
      this.emit({ type: 'steered', promptId: item.clientId })
  }

  #readWhole(item: Item, parentId: string | undefined): void {
    // The hook has put these to the person.
    if (item.type === 'agentMessage' && item.questions?.length) return
    if (parentId) {
      if (item.type === 'agentMessage') this.emit({ type: 'subagent-text', parentId, text: item.text })
    } else if (item.type === 'agentMessage' || item.type === 'reasoning') {
      const text = item.type === 'agentMessage' ? item.text : item.summary.join('\n\n')
      if (text && item.id !== this.#streamedItem)
        this.emit({ type: item.type === 'reasoning' ? 'thinking' : 'text', text })
      this.#streamedItem = undefined
      this.emit({ type: 'block-end' })
    } else if (item.type === 'plan' && this.turn) this.turn.plan = item.text
    else if (item.type === 'contextCompaction') this.emit({ type: 'compacted' })
  }

  #noteSubagents(item: Item): void {
    if (item.type === 'subAgentActivity' && item.kind === 'started')
      this.threads.spawned(item.agentThreadId, item.id)
    if (item.type !== 'collabAgentToolCall' || item.tool !== 'spawnAgent') return
    for (const threadId of item.receiverThreadIds) this.threads.spawned(threadId, item.id)
  }
}
