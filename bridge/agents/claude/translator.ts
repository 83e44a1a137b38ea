import type { AgentEvent, Todo, ToolOutcome, ToolRun, TurnEnd, Usage } from '#core/chat/reply/events'
import { explainFailure, type Block, type Message } from './messages'
import { isRefusing, Notices } from './notices'
import { StreamedBlocks } from './streamed-blocks'
import { TodoList } from './todo-list'
import { followOutput, outcomeOf } from './tool-results'
import { UsageMeter } from './usage-meter'

interface OpenTurn {
  meter: UsageMeter
  blocks: StreamedBlocks
  /** Prompts that no result has answered yet. The CLI may merge them, or answer them one by one. */
  waiting: Set<string>
  /** The ids of the waiting prompts that steer, by uuid, until the CLI starts on them. */
  steers: Map<string, string>
  /** The turn's prompt has not been written yet, so no result can be its answer. */
  isPromptDue?: boolean
  errorKind?: string
  limit?: TurnEnd['limit']
  resumePoint?: string
}

/** Turns the CLI's output into agent events, and knows where turns begin and end. */
export class Translator {
  /** What the session had cost when its last turn ended. */
  costSoFar = 0
  #sessionId: string | undefined
  #turn: OpenTurn | undefined
  #streamedMessage: string | undefined
  #loaded: Usage['loaded']
  readonly #notices = new Notices()
  /** A notice is written into a reply, so between turns it waits. */
  readonly #unsaid: string[] = []
  #sessionLost = false
  readonly #tools = new Map<string, ToolRun & Pick<ToolOutcome, 'subagent' | 'denial'>>()
  /** How to stop following each command's output, by its call. */
  readonly #following = new Map<string, () => void>()
  readonly #todos: TodoList

  constructor(
    private readonly emit: (event: AgentEvent) => void,
    todos: Todo[] = [],
    /** Where the CLI may keep the output of a running command. */
    private readonly outputFolders: string[] = [],
  ) {
    this.#todos = new TodoList(todos)
  }

  get inTurn(): boolean {
    return this.#turn !== undefined
  }

  beginTurn(): OpenTurn {
    return (this.#turn ??= {
      meter: new UsageMeter(),
      blocks: new StreamedBlocks((blocks) => this.emit({ type: 'retracted', blocks })),
      waiting: new Set(),
      steers: new Map(),
    })
  }

  /**
   * Begins a turn that only the answer to our prompt ends. A resumed CLI may first give a result of its own, as for a
   * background command that it has lost.
   */
  beginTurnForPrompt(): void {
    this.beginTurn().isPromptDue = true
    this.say([])
  }

  say(notices: string[]): void {
    this.#unsaid.push(...notices.filter((text) => text.trim()))
    if (this.#turn) for (const text of this.#unsaid.splice(0)) this.emit({ type: 'notice', text })
  }

  expect(uuid: string, steeringPromptId?: string): void {
    if (!this.#turn) return
    this.#turn.isPromptDue = false
    this.#turn.waiting.add(uuid)
    if (steeringPromptId) this.#turn.steers.set(uuid, steeringPromptId)
  }

  endTurn(end: TurnEnd): void {
    const turn = this.#turn
    this.#turn = undefined
    for (const stop of this.#following.values()) stop()
    this.#following.clear()
    if (!turn) return
    const usage = turn.meter.total(this.#loaded, this.costSoFar)
    this.costSoFar += usage?.cost ?? 0
    this.emit({
      type: 'turn-end',
      usage,
      resumePoint: turn.resumePoint,
      sessionLost: this.#sessionLost,
      ...end,
    })
  }

  read(message: Message): void {
    switch (message.type) {
      case 'stream_event':
        return this.#readStream(message)
      case 'assistant':
        return this.#readAssistant(message)
      case 'user':
        for (const block of typeof message.message.content === 'string' ? [] : message.message.content)
          if (block.type === 'tool_result') this.#endTool(block, message)
        return
      case 'system':
        this.#turn?.blocks.supersede(message.retracted_message_uuids)
        this.say(this.#notices.of(message))
        return this.#readSystem(message)
      case 'result':
        return this.#readResult(message)
      case 'command_lifecycle': {
        const promptId = this.#turn?.steers.get(message.command_uuid)
        if (!promptId || message.state !== 'started') return
        this.#turn?.steers.delete(message.command_uuid)
        return this.emit({ type: 'steered', promptId })
      }
      case 'rate_limit_event': {
        const limit = message.rate_limit_info
        if (this.#turn)
          this.#turn.limit = isRefusing(limit)
            ? { resetsAt: limit.resetsAt, type: limit.rateLimitType }
            : undefined
        return this.say(this.#notices.ofLimit(limit))
      }
      default:
    }
  }

  #readStream({ event, parent_tool_use_id, thinking_display }: Message<'stream_event'>): void {
    if (parent_tool_use_id) return
    if (event.type === 'message_start') {
      this.#streamedMessage = event.message?.id
      if (!this.#turn) this.#beginUnprompted()
      this.#turn?.blocks.responseBegan()
    }
    if (event.type === 'content_block_stop') return this.emit({ type: 'block-end' })
    const text = event.delta?.text || event.delta?.thinking
    if (!text) return
    const block = `${this.#streamedMessage} ${event.index}`
    this.#turn?.blocks.streamed(block)
    // In this display a thinking block holds no reasoning, but a note for the person.
    const isSaid = event.delta?.text || thinking_display === 'updates'
    this.emit({ type: isSaid ? 'text' : 'thinking', text, block })
  }

  #beginUnprompted(): void {
    this.beginTurn()
    this.emit({ type: 'unprompted' })
  }

  #readAssistant({ message, error, uuid, supersedes, parent_tool_use_id }: Message<'assistant'>): void {
    const parentId = parent_tool_use_id ?? undefined
    if (!this.#turn && !parentId) this.#beginUnprompted()
    const turn = this.#turn
    if (turn && !parentId) turn.errorKind = error
    turn?.blocks.supersede(supersedes)
    // The result repeats an error's text.
    if (error) return
    if (turn && !parentId) turn.resumePoint = uuid
    if (message.usage) turn?.meter.countResponse(message.id, message.usage, parentId !== undefined)

    const wasStreamed = message.id === this.#streamedMessage
    if (!parentId && !wasStreamed) turn?.blocks.responseBegan()
    for (const block of message.content) {
      const { type, text, id, name, input = {} } = block
      // Tools that the provider runs have types such as `server_tool_use` and `web_search_tool_result`.
      if (type.endsWith('_tool_result')) this.#endTool(block)
      else if (type.endsWith('tool_use') && id && name) {
        this.#tools.set(id, { id, parentId, name, input })
        this.emit({ type: 'tool-start', id, parentId, name, input })
      } else if (text && parentId) this.emit({ type: 'subagent-text', parentId, text })
      else if (wasStreamed) turn?.blocks.confirm(uuid)
      else if (text) this.#emitWhole(text, uuid)
    }
  }

  #emitWhole(text: string, block?: string): void {
    this.emit({ type: 'text', text, block })
    this.emit({ type: 'block-end' })
  }

  #endTool(block: Block, { tool_use_result, tool_result_meta }: Partial<Message<'user'>> = {}): void {
    const tool = this.#tools.get(block.tool_use_id ?? '')
    if (!tool) return
    const parts = typeof block.content === 'string' ? [] : (block.content ?? [])
    // A file that was read is the person's own, and needs no copy.
    const images =
      tool.name === 'Read'
        ? []
        : parts.flatMap(({ source }) => (source ? `data:${source.media_type};base64,${source.data}` : []))
    this.#tools.delete(tool.id)
    const isError = block.is_error === true || parts.some(({ error_code }) => error_code)
    this.#following.get(tool.id)?.()
    const [, hookLead, output = ''] = /^(PreToolUse:\S+ hook error: )?(.*)$/s.exec(outputOf(block)) ?? []
    const outcome = outcomeOf(tool.name, { output, isError }, tool_use_result)
    // `permission_denied` is not sent for a hook's refusal, nor for a rule about a path.
    const isRefused = hookLead || tool_result_meta?.find(({ id }) => id === tool.id)?.refused_by
    const refusal = isRefused && output.replace(/^\[.*?\]: /s, 'Your hook says: ').trim()
    this.emit({
      type: 'tool-end',
      id: tool.id,
      ...outcome,
      subagent: tool.subagent,
      denial: tool.denial ?? refusal,
      ...(images.length > 0 && { images }),
    })
    const todos = isError || tool.parentId ? undefined : this.#todos.after(tool, tool_use_result)
    if (todos) this.emit({ type: 'todos', todos })
  }

  #readSystem(message: Message<'system'>): void {
    switch (message.subtype) {
      case 'init':
        this.#loaded = { tools: message.tools?.length ?? 0, mcpServers: message.mcp_servers?.length ?? 0 }
        // Claude's own `/clear` starts another session, and its count.
        if (this.#sessionId && this.#sessionId !== message.session_id) this.costSoFar = 0
        this.#sessionId = message.session_id
        if (message.session_id) this.emit({ type: 'session', id: message.session_id })
        return
      case 'status':
        if (message.status === 'compacting')
          this.emit({ type: 'activity', text: 'Compacting the conversation' })
        return
      case 'compact_boundary':
        return this.emit({ type: 'compacted' })
      case 'api_retry': {
        const cause = message.error_status ? `answered ${message.error_status}` : 'could not be reached'
        return this.emit({ type: 'activity', text: `The API ${cause}; retry ${message.attempt}` })
      }
      case 'local_command_output':
        return this.#emitWhole(message.content ?? '')
      case 'permission_denied': {
        const tool = this.#tools.get(message.tool_use_id ?? '')
        if (tool) tool.denial = message.decision_reason ?? message.message
        return
      }
      case 'task_started': {
        const tool = this.#tools.get(message.tool_use_id ?? '')
        const { task_id: id, subagent_type: type } = message
        if (tool && id && type) tool.subagent = { id, type }
        if (tool?.name === 'Bash' && id) this.#follow(tool.id, `${message.session_id}/tasks/${id}.output`)
        return
      }
      default:
    }
  }

  #follow(id: string, file: string): void {
    const paths = this.outputFolders.map((folder) => `${folder}/${file}`)
    this.#following.get(id)?.()
    this.#following.set(
      id,
      followOutput(paths, (text) => this.emit({ type: 'tool-output', id, text })),
    )
  }

  #readResult(result: Message<'result'>): void {
    // This may come before any prompt, just before the CLI exits.
    this.#sessionLost ||= /No (conversation|message) found|requires a valid session/.test(
      result.errors?.join() ?? '',
    )
    const turn = this.#turn
    if (!turn) return
    turn.meter.countResult(result)
    for (const uuid of result.user_message_uuids ?? []) turn.waiting.delete(uuid)
    const isAnswered = !turn.isPromptDue && turn.waiting.size === 0
    if (!result.is_error) return isAnswered ? this.endTurn({ outcome: 'done' }) : undefined
    if (result.terminal_reason?.startsWith('aborted')) return this.endTurn({ outcome: 'stopped' })

    const text = result.result || result.errors?.join('\n') || 'Claude Code failed without saying why.'
    const error = explainFailure(text, turn.errorKind)
    // The CLI goes on with a message that it already holds, so the turn does too.
    if (turn.steers.size > 0 && !this.#sessionLost) {
      turn.waiting = new Set(turn.steers.keys())
      return this.emit({ type: 'notice', text: error })
    }
    this.endTurn({
      outcome: 'failed',
      error,
      limit: turn.limit ?? (turn.errorKind === 'rate_limit' ? {} : undefined),
    })
  }
}

function outputOf({ content = '' }: Block): string {
  const text =
    typeof content === 'string'
      ? content
      : content
          .map(
            (part) =>
              part.text ?? part.tool_name ?? part.url ?? part.stdout ?? part.error_code ?? `[${part.type}]`,
          )
          .join('\n')
  return text.replace(/<\/?tool_use_error>/g, '')
}
