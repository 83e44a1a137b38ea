import { replyKeys } from '#core/chat/document'
import { addSection, appendToReply, openReply, replaceEndOfReply, stampSection } from '#core/chat/edits'
import type { AgentEvent, ToolOutcome } from '#core/chat/reply/events'
import type { ToolFacts } from '#core/chat/reply/tool-facts'
import { ReplyWriter, type ReplyStyle } from '#core/chat/reply/reply-writer'
import { stampOf } from '#core/chat/time'
import type { TurnRecord } from '#core/protocol/chat-calls'
import type { AgentSession, SettingsReader, TurnSettings } from '../agents/backend'
import type { ChatFile } from './storage/chat-file'
import type { Message } from './storage/stored-chat'

export function replyStyleOf(settings: SettingsReader): ReplyStyle {
  const label = settings.get('agent.subagent.show_prefix') ? 'labelled' : 'plain'
  return {
    markers: { Task: '▶', ...settings.get('ui.tool_markers') },
    results: settings.get('ui.tool_result_display'),
    subagentText: settings.get('agent.subagent.enabled') ? label : 'hidden',
  }
}

/** As much of a chat as a turn writes to. */
interface Owner {
  file: ChatFile
  backend: { id: string }
  turnSettings: TurnSettings
  record(turn: TurnRecord): void
}

/** One run of the agent, as it is written into the chat. Steering splits it into several replies. */
export class Turn {
  /** Of the reply being written; features add to it before it is stored. */
  record: TurnRecord
  session: AgentSession | undefined
  activity: string | undefined
  /** Queued messages that were handed to the CLI, which has not read them yet. */
  readonly steering = new Set<string>()
  /** Of the calls that have ended, by id. A subagent in the background goes on adding to its own. */
  readonly toolFacts = new Map<string, ToolFacts>()
  /** Whether the model said or did anything. */
  hasOutput = false
  /** The CLI is done, and only the after-turn step remains. */
  isEnding = false
  /** The CLI had lost the session, so the turn began again from the transcript. */
  isFreshStart = false
  /** How often in a row the after-turn step has sent the agent back to work before this turn. */
  timesSentBack = 0
  readonly #stopping = new AbortController()
  readonly stopped = this.#stopping.signal
  readonly #writer: ReplyWriter
  #toolCount = 0

  /** Opens a reply. There is no message when the CLI began the turn by itself. */
  constructor(
    private readonly chat: Owner,
    readonly message: Message | undefined,
    settings: SettingsReader,
  ) {
    this.#writer = new ReplyWriter(replyStyleOf(settings))
    this.record = this.#openReply(message)
  }

  stop(): void {
    this.#stopping.abort()
  }

  fold(event: AgentEvent): void {
    if (event.type === 'retracted') return this.#retract(event.blocks)
    if (event.type === 'text' || event.type === 'tool-start') this.hasOutput = true
    this.#append(this.#writer.fold(event))
  }

  /** The place of the tool call that is about to be written, among those of its reply. */
  countTool(
    id: string,
    { isError: failed, stop }: ToolOutcome,
    facts: ToolFacts,
  ): { turn: string; index: number } {
    this.toolFacts.set(id, facts)
    if (Object.values(facts).some((fact) => fact !== undefined))
      (this.record.toolFacts ??= {})[this.#toolCount] = facts
    if (stop) this.record.stoppedTools = { ...this.record.stoppedTools, [this.#toolCount]: stop }
    if (failed) this.record.failedTools.push(this.#toolCount)
    return { turn: this.record.key, index: this.#toolCount++ }
  }

  note(text: string): void {
    this.#append(this.#writer.note(text))
  }

  footer(markdown: string): void {
    this.#append(this.#writer.paragraph(markdown))
  }

  closeReply(): void {
    this.#append(this.#writer.endSection())
    const { file } = this.chat
    const reply = openReply(file.document)
    if (reply) file.edit(stampSection(reply, stampOf(new Date())))
    this.chat.record({ ...this.record, endedAt: Date.now() })
  }

  /** After a message that was added in mid-turn. */
  reopenReply(message: Message): void {
    this.record = this.#openReply(message)
  }

  #openReply(message: Message | undefined): TurnRecord {
    const { file, backend, turnSettings } = this.chat
    file.edit(addSection(file.document, { kind: 'Assistant' }))
    this.#toolCount = 0
    const key = replyKeys(file.document.headers()).findLast(Boolean) ?? ''
    const { model, effort } = turnSettings
    return {
      key,
      outcome: 'done',
      endedAt: 0,
      failedTools: [],
      stoppedTools: {},
      agent: backend.id,
      model,
      effort,
      images: message?.images,
    }
  }

  #retract(blocks: string[]): void {
    const { rest, before, after } = this.#writer.retract(blocks)
    this.#append(rest)
    const { file } = this.chat
    const reply = openReply(file.document)
    if (!reply || before === '') return
    const edit = replaceEndOfReply(file.document, reply, before, after)
    if (edit) file.edit(edit)
    else this.#append(`\n${this.#writer.note('The agent took back part of the text above.')}`)
  }

  #append(text: string): void {
    if (text === '') return
    const { file } = this.chat
    // The person may have deleted the header that the reply is written under.
    if (!openReply(file.document)) file.edit(addSection(file.document, { kind: 'Assistant' }))
    const reply = openReply(file.document)
    if (!reply) return
    const isFirst = reply.to - reply.headerTo <= 2
    file.edit(appendToReply(file.document, reply, isFirst && !text.startsWith('\n') ? `\n${text}` : text))
  }
}
