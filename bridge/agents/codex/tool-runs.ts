import type { AgentEvent, ToolOutcome } from '#core/chat/reply/events'
import type { ToolCall } from '#core/permissions/types'
import type { ToolUse } from '../backend'
import type { FileChange, Item } from './messages'
import { unwrapped } from './shell-wrapper'
import type { Threads } from './threads'
import { mcpName } from './tool-calls'

interface Passed {
  threadId: string
  use: ToolUse
  /** False if it was left to Codex's own review. */
  isSettled: boolean
  isShown?: boolean
  /** The model has been given its result. */
  isAnswered?: boolean
}

interface Running {
  threadId: string
  item: Item
  /** A patch is shown as one call for each file. Empty once its end has been shown. */
  shownIds: string[]
  calls: ToolCall[]
}

/** Follows tool uses from the hook to their end, and reports them as events. */
export class ToolRuns {
  readonly #passed = new Map<string, Passed>()
  readonly #running = new Map<string, Running>()

  constructor(
    private readonly threads: Threads,
    private readonly emit: (event: AgentEvent) => void,
  ) {}

  get hasCommands(): boolean {
    return [...this.#running.values()].some(({ item }) => item.type === 'commandExecution')
  }

  passed(threadId: string, use: ToolUse, isSettled: boolean): void {
    this.#showUnstarted()
    this.#passed.set(use.id, { threadId, use, isSettled })
  }

  findPassed(matches: (use: ToolUse) => boolean): Passed | undefined {
    return [...this.#passed.values()].findLast(({ use }) => matches(use))
  }

  /** Codex makes no item of a call that the hook refused. */
  refused(threadId: string, { id, calls }: ToolUse, output: string, denial?: string): void {
    this.#showEnd(this.#showStart(threadId, id, calls), { output, isError: true, denial })
  }

  neverRan({ threadId, use }: Passed, why: string): void {
    this.#passed.delete(use.id)
    this.refused(threadId, use, why, why)
  }

  answered(threadId: string): void {
    for (const passed of this.#passed.values()) passed.isAnswered ||= passed.threadId === threadId
  }

  takePassed(id: string, output: string): ToolUse | undefined {
    const passed = this.#passed.get(id)
    this.#passed.delete(id)
    // Codex makes no item of a command that its sandbox blocked, so it is shown here.
    if (passed && !passed.isShown && passed.use.calls[0]?.tool === 'Bash')
      this.refused(passed.threadId, passed.use, output)
    return passed?.use
  }

  changesOf(itemId: string): FileChange[] {
    const item = this.#running.get(itemId)?.item
    return item?.type === 'fileChange' ? item.changes : []
  }

  started(threadId: string, item: Item): void {
    const passed = this.#passed.get(item.id)
    if (passed) passed.isShown = true
    this.#showUnstarted()
    const own = callsOf(item)
    if (!own) return
    const judged = item.type === 'commandExecution' ? undefined : passed?.use.calls
    this.#running.set(item.id, {
      threadId,
      item,
      shownIds: this.#showStart(threadId, item.id, judged ?? own),
      calls: judged ?? own,
    })
  }

  completed(threadId: string, item: Item): void {
    if (!this.#running.has(item.id) && item.type !== 'commandExecution') this.started(threadId, item)
    const { shownIds = [], calls = [] } = this.#running.get(item.id) ?? {}
    this.#running.delete(item.id)
    const updates =
      item.type === 'fileChange'
        ? item.changes.filter(({ kind }) => kind.type === 'update' && !kind.move_path)
        : []
    const diffs = calls.map(({ input }) => updates.find(({ path }) => path === input.file_path)?.diff)
    this.#showEnd(shownIds, outcomeOf(item), diffs)
  }

  /** A command may outlive its turn. Nothing else does. */
  turnEnded(threadId: string, isDone: boolean): void {
    if (isDone) this.#showUnstarted()
    for (const [id, running] of this.#running) {
      if (running.threadId !== threadId) continue
      if (running.item.type !== 'commandExecution') this.#running.delete(id)
      else if (isDone) this.#showEnd(running.shownIds.splice(0), { output: 'Still running.', isError: false })
    }
    for (const [id, passed] of this.#passed) {
      if (passed.threadId === threadId && !this.#running.has(id)) this.#passed.delete(id)
    }
  }

  allStopped(): void {
    this.#running.clear()
    this.#passed.clear()
  }

  /**
   * Codex reports nothing for a command that its own rules forbid. So a command that has not started when the model
   * goes on is shown as refused.
   */
  #showUnstarted(): void {
    for (const passed of this.#passed.values())
      if (passed.isAnswered && !passed.isShown && passed.use.calls[0]?.tool === 'Bash')
        this.neverRan(passed, 'Codex would not start it. One of its own rules may forbid it.')
  }

  #showStart(threadId: string, id: string, calls: ToolCall[]): string[] {
    const parentId = this.threads.parentCallOf(threadId)
    return calls.map(({ tool, input }, at) => {
      const shownId = at === 0 ? id : `${id}:${at}`
      this.emit({
        type: 'tool-start',
        id: shownId,
        parentId,
        name: input.deleted === true && tool === 'Write' ? 'Delete' : tool,
        input,
      })
      return shownId
    })
  }

  #showEnd(ids: string[], outcome: ToolOutcome, diffs: (string | undefined)[] = []): void {
    for (const [at, id] of ids.entries())
      this.emit({ type: 'tool-end', id, useId: ids[0], ...outcome, diff: diffs[at] })
  }
}

/** Undefined for an item that is not shown as a tool. */
function callsOf(item: Item): ToolCall[] | undefined {
  switch (item.type) {
    case 'commandExecution':
      return [{ tool: 'Bash', input: { command: unwrapped(item.command) } }]
    case 'fileChange':
      return item.changes.map(({ path }) => ({ tool: 'Edit', input: { file_path: path } }))
    case 'mcpToolCall':
      return [{ tool: mcpName(item.server, item.tool), input: item.arguments }]
    case 'webSearch':
      // A search at the provider names its query only when it is over.
      return item.query ? [{ tool: 'WebSearch', input: { query: item.query } }] : undefined
    case 'imageGeneration':
      return [{ tool: 'GenerateImage', input: { prompt: item.revisedPrompt ?? '' } }]
    case 'imageView':
      return [{ tool: 'Read', input: { file_path: item.path } }]
    case 'subAgentActivity':
      return item.kind === 'started' ? [{ tool: 'Agent', input: { prompt: item.agentPath } }] : undefined
    case 'collabAgentToolCall':
      return item.tool === 'spawnAgent' ? [{ tool: 'Agent', input: { prompt: item.prompt } }] : undefined
    default:
      return undefined
  }
}

function outcomeOf(item: Item): ToolOutcome {
  const status = 'status' in item ? item.status : 'completed'
  const isError = status !== 'completed'
  const result = (...lines: (string | false | null | undefined)[]) => ({
    output:
      lines.filter(Boolean).join('\n') ||
      (isError ? `The call ${status === 'declined' ? 'was declined' : 'failed'}.` : ''),
    isError,
    denial: status === 'declined' ? 'It was not approved.' : undefined,
  })
  switch (item.type) {
    case 'commandExecution':
      return {
        ...result(!!item.exitCode && `Exit code ${item.exitCode}`, item.aggregatedOutput?.trimEnd()),
        exitCode: item.exitCode ?? undefined,
      }
    case 'mcpToolCall': {
      const parts = item.result?.content ?? []
      return {
        ...result(item.error?.message, ...parts.map((part) => part.text ?? `[${part.type}]`)),
        images: parts.flatMap(({ type, mimeType, data }) =>
          type === 'image' ? `data:${mimeType};base64,${data}` : [],
        ),
      }
    }
    case 'imageGeneration':
      return {
        ...result(
          item.savedPath,
          item.failure?.type === 'usageLimitExceeded' && 'The limit on images is reached.',
        ),
        images: item.result ? [`data:image/png;base64,${item.result}`] : [],
      }
    case 'subAgentActivity':
    case 'collabAgentToolCall':
      return result(!isError && 'Started in the background.')
    default:
      return result()
  }
}
