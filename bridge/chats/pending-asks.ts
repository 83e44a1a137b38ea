import { randomUUID } from 'node:crypto'
import { formatAsk, readAnswer } from '#core/chat/asks/ask-block'
import type { Answer, Ask, AskContent } from '#core/chat/asks/asks'
import { readDraft, writeAskBlock } from '#core/chat/edits'
import type { ToolUse } from '../agents/backend'
import type { ChatFile } from './storage/chat-file'

interface Waiting {
  ask: Ask
  /** As the unsent section shows it. */
  block: string
  /** The tool use that an orchestrator may approve. Absent if only the person can. */
  use?: ToolUse
  /** Throws for an answer that cannot be taken. The ask then stays. */
  check?: (answer: Answer) => void
  settle(answer: Answer | undefined): void
}

/** What a chat waits for the person to answer. The oldest also stands in its unsent section. */
export class PendingAsks {
  #waiting: Waiting[] = []
  /** The draft was not begun as an answer to the oldest ask. It stays a message until it is sent or emptied. */
  #hasMessage = false

  constructor(
    private readonly file: ChatFile,
    private readonly changed: () => void,
    private readonly answered: (answer: Answer) => void,
  ) {
    file.on('edited', ({ author }) => {
      if (this.isMessageBeside) this.noteMessage()
      // Options that an agent or another program deleted must not pass for the person's choice.
      if ((author === 'agent' || author === 'disk') && this.#waiting.length > 0) this.#writeOldest()
    })
  }

  get all(): Ask[] {
    return this.#waiting.map(({ ask }) => ask)
  }

  /** Undefined if it is withdrawn first. With `isWritten`, the file already shows it. */
  ask(
    content: AskContent,
    signal: AbortSignal,
    { isWritten, use, check }: { isWritten?: boolean } & Pick<Waiting, 'use' | 'check'> = {},
  ): Promise<Answer | undefined> {
    if (signal.aborted) return Promise.resolve(undefined)
    return new Promise((resolve) => {
      const waiting: Waiting = {
        ask: { ...content, id: randomUUID() },
        // Formatted before the ask is listed, so that an error here does not block the other asks.
        block: formatAsk(content),
        use,
        check,
        settle: (answer) => {
          const at = this.#waiting.indexOf(waiting)
          if (at < 0) return
          this.#waiting.splice(at, 1)
          if (at === 0) {
            this.noteMessage()
            this.#writeOldest()
          }
          this.changed()
          resolve(answer)
        },
      }
      this.#waiting.push(waiting)
      signal.addEventListener('abort', () => waiting.settle(undefined), { once: true })
      if (this.#waiting.length === 1 && !isWritten) {
        this.noteMessage()
        this.#writeOldest()
      }
      this.changed()
    })
  }

  answer(id: string, answer: Answer): void {
    const waiting = this.#waiting.find(({ ask }) => ask.id === id)
    if (!waiting) throw new Error('That was already answered, or the agent no longer waits for it.')
    if ('answers' in answer !== (waiting.ask.kind === 'question'))
      throw new Error('That answer does not fit what was asked.')
    waiting.check?.(answer)
    waiting.settle(answer)
    this.answered(answer)
  }

  /** A question waits, and the draft is no answer to it. */
  get isMessageBeside(): boolean {
    return this.#hasMessage && this.#waiting[0]?.ask.kind === 'question'
  }

  /** What the draft holds now is a message. */
  noteMessage(): void {
    const was = this.isMessageBeside
    this.#hasMessage = this.#waiting.length > 0 && readDraft(this.file.document).text !== ''
    if (was !== this.isMessageBeside) this.changed()
  }

  /** The answer that the unsent section gives, with `typed` below the ask. */
  answerInDraft(ask: Ask, typed: string): Answer | undefined {
    const { block } = readDraft(this.file.document)
    if (!this.isMessageBeside) return readAnswer(ask, block, typed)
    return block === formatAsk(ask) ? undefined : readAnswer(ask, block, '')
  }

  delegableUse(id: string): ToolUse | undefined {
    return this.#waiting.find(({ ask }) => ask.id === id)?.use
  }

  #writeOldest(): void {
    const [oldest] = this.#waiting
    this.file.edit(writeAskBlock(this.file.document, oldest?.block ?? ''))
  }
}
