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

/** This much of a draft's start is remembered, to recognise the draft after more has been typed. */
const knownByLength = 12

/** What a chat waits for the person to answer. The oldest also stands in its unsent section. */
export class PendingAsks {
  #waiting: Waiting[] = []
  /** How the draft began when the oldest ask came. */
  #begun = ''

  constructor(
    private readonly file: ChatFile,
    private readonly changed: () => void,
    private readonly answered: (answer: Answer) => void,
  ) {
    file.on('edited', ({ author }) => {
      if (this.#begun && this.#waiting.length > 0 && readDraft(file.document).text === '') this.#begun = ''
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
            this.#noteDraft()
            this.#writeOldest()
          }
          this.changed()
          resolve(answer)
        },
      }
      this.#waiting.push(waiting)
      signal.addEventListener('abort', () => waiting.settle(undefined), { once: true })
      if (this.#waiting.length === 1 && !isWritten) {
        this.#noteDraft()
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

  /** Whether this text was begun before the question came. It is then a message of its own, and not the answer. */
  isMessageBeside(ask: Ask, typed: string): boolean {
    return ask.kind === 'question' && this.#begun !== '' && typed.startsWith(this.#begun)
  }

  /** The answer that the unsent section gives, with `typed` below the ask. */
  answerInDraft(ask: Ask, typed: string): Answer | undefined {
    const { block } = readDraft(this.file.document)
    if (!this.isMessageBeside(ask, typed)) return readAnswer(ask, block, typed)
    return block === formatAsk(ask) ? undefined : readAnswer(ask, block, '')
  }

  delegableUse(id: string): ToolUse | undefined {
    return this.#waiting.find(({ ask }) => ask.id === id)?.use
  }

  #noteDraft(): void {
    this.#begun = readDraft(this.file.document).text.slice(0, knownByLength)
  }

  #writeOldest(): void {
    const [oldest] = this.#waiting
    this.file.edit(writeAskBlock(this.file.document, oldest?.block ?? ''))
  }
}
