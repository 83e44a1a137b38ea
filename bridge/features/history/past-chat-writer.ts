import { replyNamer } from '#core/chat/document'
import { escapeText, trimBlankLines } from '#core/chat/escape'
import type { Todo, ToolRun, TurnEnd } from '#core/chat/reply/events'
import { formatHeader, type Header } from '#core/chat/header'
import { ReplyWriter, type ReplyStyle } from '#core/chat/reply/reply-writer'
import { stampOf } from '#core/chat/time'
import type { TurnRecord } from '#core/protocol/chat-calls'
import type { PastEvent, PastMessage } from '../../agents/history'
import type { Sidecar } from '../../chats/storage/sidecar'

interface Reply {
  record: TurnRecord
  text: string
  toolCount: number
}

/** Folds a past conversation into a chat's sections and sidecar. Each call gives the sections that are complete. */
export class PastChatWriter {
  startedAt: number | undefined
  /** Where the CLI's session stands after the last turn. */
  resumePoint: string | undefined
  todos: Todo[] = []
  readonly #writer: ReplyWriter
  readonly #nameReply = replyNamer()
  readonly #running = new Map<string, ToolRun>()
  #reply: Reply | undefined
  #images: string[] = []

  /** `now` moves on with the events. */
  constructor(
    private readonly sessionId: string,
    private readonly sidecar: Sidecar,
    style: ReplyStyle,
    private now: number,
  ) {
    this.#writer = new ReplyWriter(style)
  }

  fold(event: PastEvent): string {
    if (event.type === 'message') return this.#closeReply() + this.#message(event)
    this.now = event.at ?? this.now
    if (event.type === 'todos') this.todos = event.todos
    if (event.type === 'tool-start') this.#running.set(event.id, event)
    if (event.type === 'subagent-text') this.sidecar.addStep({ parentId: event.parentId, text: event.text })
    if (event.type === 'turn-end') {
      // `fold` deletes from `#running`, which is safe while looping over a `Map`.
      for (const id of this.#running.keys())
        this.fold({ type: 'tool-end', id, output: 'Did not finish.', isError: true })
    }
    const reply = this.#openReply()
    reply.text += this.#writer.fold(event)
    if (event.type === 'tool-end') this.#keepStep(reply, event)
    return event.type === 'turn-end' ? this.#closeReply(event) : ''
  }

  /** The reply that the transcript breaks off in, if any. */
  end(): string {
    return this.#closeReply()
  }

  #message({ text, images, at = this.now }: PastMessage & { at?: number }): string {
    this.now = at
    this.startedAt ??= at
    const header: Header = { kind: 'User', stamp: stampOf(new Date(at)) }
    this.#nameReply(header)
    const lines = [escapeText(trimBlankLines(text))]
    this.#images = images.flatMap((url) => {
      try {
        return this.sidecar.addImage(url)
      } catch {
        lines.push('[An image was left out.]')
        return []
      }
    })
    return `${formatHeader(header)}\n\n${lines.join('\n\n')}\n\n`
  }

  #openReply(): Reply {
    return (this.#reply ??= {
      text: '',
      toolCount: 0,
      record: {
        key: this.#nameReply({ kind: 'Assistant' }) ?? '',
        outcome: 'done',
        endedAt: 0,
        failedTools: [],
        images: this.#images.splice(0),
      },
    })
  }

  #keepStep(reply: Reply, { id, output, isError }: PastEvent & { type: 'tool-end' }): void {
    const tool = this.#running.get(id)
    if (!tool) return
    this.#running.delete(id)
    const { name, input, parentId } = tool
    const place = parentId ? { parentId } : { turn: reply.record.key, index: reply.toolCount++ }
    if (isError && place.index !== undefined) reply.record.failedTools.push(place.index)
    this.sidecar.addStep({ id, name, input, output, isError, ...place })
  }

  /** Without `end`, a message has cut into the turn. */
  #closeReply(end?: TurnEnd): string {
    const reply = this.#reply
    this.#reply = undefined
    if (!reply) return ''
    const ended = end && { outcome: end.outcome, resumePoint: end.resumePoint, sessionId: this.sessionId }
    this.sidecar.addTurn({ ...reply.record, ...ended, endedAt: this.now })
    this.resumePoint = end?.resumePoint ?? this.resumePoint
    const header = formatHeader({ kind: 'Assistant', stamp: stampOf(new Date(this.now)) })
    return `${header}${reply.text}${this.#writer.endSection()}\n\n`
  }
}
