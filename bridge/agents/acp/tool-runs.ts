import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import type { ToolCall as Announcement, ToolCallUpdate } from '@agentclientprotocol/sdk/unstable'
import { z } from 'zod'
import type { AgentEvent, ToolOutcome } from '#core/chat/reply/events'
import type { ToolUse } from '../backend'
import { Announcements } from '../other-channel'
import type { Arguments, HookedCall, Profile } from './profile'

/** A call that the hook has let run. */
export interface Run {
  call: HookedCall
  use: ToolUse
  /** What it runs with, if not its own arguments. */
  args?: Arguments
  /** For the model, with the result. */
  context?: string
  /** The text of the file that it writes. */
  before?: string
  /** What it has printed so far. */
  printed?: string
}

const Failure = z.object({ error: z.string(), message: z.string(), code: z.string() }).partial().catch({})
const Input = z.looseObject({}).catch({})
const toolOfKind: Record<string, string> = { execute: 'Bash', read: 'Read', edit: 'Edit', fetch: 'WebFetch' }

/** The hook's view of each call, joined with the protocol's. Calls are shown as the hook read them. */
export class ToolRuns {
  readonly #announced = new Map<string, Announcement>()
  readonly #announcements = new Announcements()
  readonly #hooked = new Set<string>()
  readonly #runs = new Map<string, Run>()
  /** The uses that are shown as running. */
  readonly #shown = new Map<string, ToolUse>()
  /** By subagent, the call that started it. */
  readonly #parents = new Map<string, string>()
  /** The agents whose model has not had the results of its calls yet, with those still to end. */
  readonly #unanswered = new Map<string | undefined, Set<string>>()

  constructor(
    private readonly emit: (event: AgentEvent) => void,
    private readonly denialIn: Profile['denialIn'],
  ) {}

  get isRunning(): boolean {
    return this.#announced.size > 0
  }

  /** The calls whose subagents are working. */
  get subagents(): string[] {
    return [...this.#shown.values()].filter(({ calls }) => calls[0]?.tool === 'Agent').map(({ id }) => id)
  }

  announced(announcement: Announcement): void {
    this.#announced.set(announcement.toolCallId, announcement)
    this.#announcements.notify()
  }

  /** False if the call has done something though the hook never saw it. */
  updated({ toolCallId: id, status, rawInput, rawOutput, locations, content }: ToolCallUpdate): boolean {
    const announced = this.#announced.get(id)
    if (status !== 'completed' && status !== 'failed') {
      if (announced && rawInput) Object.assign(announced, { status, rawInput, locations })
      this.#showOutput(id, content)
      return true
    }
    this.#announced.delete(id)
    for (const open of this.#unanswered.values()) open.delete(id)
    if (status === 'failed') this.#showFailure(id, announced, rawOutput)
    if (status === 'failed' || !announced || this.#hooked.has(id)) return true
    // An agent shows some steps of its own as calls, such as collecting a background command's output.
    return !announced.locations?.length && ['read', 'think', undefined].includes(announced.kind)
  }

  /** Waits until the protocol has announced the call, and so has brought all that the model said before it. */
  async identify({ id, agent, args }: HookedCall): Promise<string> {
    const waiting = () => [...this.#announced.values()].filter((each) => !this.#hooked.has(each.toolCallId))
    const find = () =>
      waiting().find((each) => (id ? each.toolCallId === id : isSame(each.rawInput, args)))?.toolCallId
    // A subagent's call with an id of its own may never be announced.
    if (!(id && agent)) await this.#announcements.until(() => find() !== undefined)
    const found = id ?? find() ?? waiting()[0]?.toolCallId ?? randomUUID()
    this.#hooked.add(found)
    this.#unanswered.set(agent, (this.#unanswered.get(agent) ?? new Set<string>()).add(found))
    return found
  }

  /**
   * Answers the agent's own permission request with the hook's verdict. A request about a path or a host has an id that
   * no call has, and is allowed while an allowed call runs.
   */
  permits(callId: string): boolean {
    return this.#runs.has(callId) || (!this.#announced.has(callId) && this.#runs.size > 0)
  }

  started(run: Run): void {
    this.#runs.set(run.use.id, run)
    this.showStart(run.use)
  }

  take({ id, agent, tool, args }: HookedCall): Run | undefined {
    const alike = [...this.#runs.values()].filter(({ call }) => call.agent === agent && call.tool === tool)
    const run = id
      ? this.#runs.get(id)
      : (alike.find((each) => isDeepStrictEqual(each.args ?? each.call.args, args)) ?? alike[0])
    if (run) this.#runs.delete(run.use.id)
    return run
  }

  answered(agent: string | undefined): void {
    if (this.#unanswered.delete(agent)) this.emit({ type: 'tools-answered', subagentId: agent })
  }

  /** A request to the model has begun, without saying whose. It must be from an agent whose calls have all ended. */
  requested(): void {
    for (const [agent, open] of this.#unanswered) if (open.size === 0) this.answered(agent)
  }

  showStart(use: ToolUse): void {
    const parentId = use.subagentId && this.#parentOf(use.subagentId)
    this.#shown.set(use.id, use)
    for (const [at, { tool, input }] of use.calls.entries()) {
      const name = input.deleted === true && tool === 'Write' ? 'Delete' : tool
      this.emit({ type: 'tool-start', id: shownId(use.id, at), parentId, name, input })
    }
  }

  showEnd(useId: string, told: ToolOutcome): void {
    const outcome = { denial: told.isError ? this.denialIn?.(told.output) : undefined, ...told }
    const calls = this.#shown.get(useId)?.calls ?? []
    this.#shown.delete(useId)
    for (const at of calls.keys()) this.emit({ type: 'tool-end', id: shownId(useId, at), useId, ...outcome })
  }

  turnEnded(): void {
    for (const each of [
      this.#announced,
      this.#hooked,
      this.#runs,
      this.#shown,
      this.#parents,
      this.#unanswered,
    ])
      each.clear()
  }

  #showFailure(id: string, announced: Announcement | undefined, rawOutput: unknown): void {
    const { error, message, code } = Failure.parse(rawOutput)
    const output = error ?? message ?? 'The call failed.'
    const unseen = this.#hooked.has(id) ? undefined : announced
    // A call that began and never reached our hook was stopped by one of the person's.
    const isRefused = code === 'denied' || unseen?.status === 'in_progress'
    if (unseen && isRefused) {
      const isOfFile = unseen.kind === 'read' || unseen.kind === 'edit'
      const input = isOfFile ? { file_path: unseen.locations?.[0]?.path } : Input.parse(unseen.rawInput)
      this.showStart({ id, calls: [{ tool: toolOfKind[unseen.kind ?? ''] ?? unseen.title, input }] })
    }
    const why = output.replace(/^(Denied by \w+ hook: )?/, unseen ? 'Your hook says: ' : '')
    this.showEnd(id, { output, isError: true, ...(isRefused && { denial: why }) })
  }

  /** Each update has all the output again, or the end of it once it is long. */
  #showOutput(id: string, content: ToolCallUpdate['content']): void {
    const [run, first] = [this.#runs.get(id), content?.[0]]
    if (!run || first?.type !== 'content' || first.content.type !== 'text') return
    const [before, now] = [run.printed ?? '', first.content.text]
    run.printed = now
    const text = now.startsWith(before) ? now.slice(before.length) : now
    if (text) this.emit({ type: 'tool-output', id, text })
  }

  /** No hook names the call, so subagents that start together are paired with theirs in order. */
  #parentOf(subagent: string): string | undefined {
    const taken = new Set(this.#parents.values())
    const { subagents } = this
    const parent = this.#parents.get(subagent) ?? subagents.find((id) => !taken.has(id)) ?? subagents.at(-1)
    if (parent) this.#parents.set(subagent, parent)
    return parent
  }
}

const shownId = (useId: string, at: number) => (at === 0 ? useId : `${useId}:${at}`)

/** A tool that takes plain text has it as the argument `input`. */
const isSame = (announced: unknown, args: Arguments) =>
  isDeepStrictEqual(typeof announced === 'string' ? { input: announced } : (announced ?? {}), args)
