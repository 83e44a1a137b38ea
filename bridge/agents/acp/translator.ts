import type { PromptResponse, SessionUpdate } from '@agentclientprotocol/sdk/unstable'
import type { AgentEvent, TurnEnd } from '#core/chat/reply/events'
import { failureOf } from './failures'
import type { Profile } from './profile'
import type { ToolRuns } from './tool-runs'
import { UsageMeter } from './usage-meter'

const earlyEnds: Partial<Record<PromptResponse['stopReason'], string>> = {
  max_tokens: 'The reply reached the most tokens that the model may write.',
  max_turn_requests: 'The turn reached the most requests that the agent may make.',
  refusal: 'The model refused to go on.',
}

/** Turns what the protocol says of a turn's words and tokens into agent events. */
export class Translator {
  readonly meter = new UsageMeter()
  /** The last thing that went wrong. It fails the turn, unless the model goes on after it. */
  #failure: { message: string; status?: number; said?: string } | undefined
  #messageId: string | null | undefined
  /** The summary is no reply, and is not shown. */
  #isCompacting = false
  /** The model has said something since its last call. */
  #isSpeaking = false

  constructor(
    private readonly profile: Profile,
    private readonly runs: ToolRuns,
    private readonly emit: (event: AgentEvent) => void,
  ) {}

  read(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk':
        if (update.content.type !== 'text' || update.content.text === '') return
        if (update.messageId !== this.#messageId) this.emit({ type: 'block-end' })
        this.#messageId = update.messageId
        return this.#words(
          update.sessionUpdate === 'agent_message_chunk' ? 'text' : 'thinking',
          update.content.text,
        )
      case 'tool_call':
        this.#goOn()
        this.#isSpeaking = false
        return this.runs.announced(update)
      case 'usage_update':
        this.meter.contextWindow = update.size
        if (this.profile.countsTokens !== 'in total') return
        // Such an agent sends one before each request.
        this.meter.request(update.used, this.runs.subagents.length > 0)
        this.runs.requested()
        return this.emit({ type: 'block-end' })
      default:
    }
  }

  failed(message: string, status: number | undefined): void {
    this.#failure = { message, status }
  }

  retrying(cause: string, attempt: number, inSubagent: boolean): void {
    if (this.#isSpeaking && !inSubagent) {
      this.#isSpeaking = false
      this.emit({ type: 'notice', text: 'The response broke off, and is asked for again.' })
    }
    this.emit({ type: 'activity', text: `${cause}; retry ${attempt}` })
  }

  ended({ stopReason, usage }: PromptResponse): TurnEnd {
    if (usage && this.profile.countsTokens === 'in total') this.meter.countUpTo(usage)
    if (stopReason === 'cancelled') return { outcome: 'stopped' }
    if (this.#failure) return failureOf(this.profile, this.#failure.message, this.#failure.status)
    const notice = earlyEnds[stopReason]
    if (notice) this.emit({ type: 'notice', text: notice })
    return { outcome: 'done' }
  }

  refused(error: unknown): TurnEnd {
    return failureOf(this.profile, error, this.#failure?.status)
  }

  beginTurn(isCompacting: boolean): void {
    this.#isCompacting = isCompacting
    this.#isSpeaking = false
    this.#failure = undefined
  }

  #words(type: 'text' | 'thinking', text: string): void {
    const remark = type === 'text' ? this.profile.remarkIn?.(text) : undefined
    if (remark?.kind === 'notice') {
      // During a call, it only repeats what the call does.
      if (!this.runs.isRunning) this.emit({ type: 'notice', text: remark.text })
      return
    }
    // This agent does not mark its subagents' text, so all text is dropped while one runs. The call's result repeats
    // its last words.
    if (this.profile.remarkIn && this.runs.subagents.length > 0) return
    this.#goOn()
    if (remark) this.#failure = { message: remark.text, said: text }
    else if (!this.#isCompacting) {
      this.#isSpeaking = true
      this.emit({ type, text })
    }
  }

  /** The model has gone on, so the text that looked like a failure was part of the reply, and is shown. */
  #goOn(): void {
    if (this.#failure?.said) this.emit({ type: 'text', text: this.#failure.said })
    this.#failure = undefined
  }
}
