import type { Chat } from '../../chats/chat'
import { Ledger, sessionFolder } from './ledger'

interface OpenLedger {
  ledger: Ledger
  backend: Chat['backend']
  /** Undefined until the CLI names a new or forked session. */
  sessionId?: string
  /**
   * The turn in which it was loaded. Each turn loads it again, since a terminal or another chat on the session may
   * have added to it.
   */
  turn: unknown
}

/** The ledger of the session that each chat is on. */
export class ChatLedgers {
  readonly #open = new WeakMap<Chat, OpenLedger>()

  constructor(private readonly dataFolder: string) {}

  of(chat: Chat): Ledger {
    const sessionId = chat.file.frontmatter.has('forked_from') ? undefined : chat.field('session_id')
    const open = this.#open.get(chat)
    const isSame = open?.backend === chat.backend && open.sessionId === sessionId
    if (isSame && (sessionId === undefined || open.turn === chat.turn || !open.ledger.isSaved))
      return open.ledger
    const ledger = new Ledger(sessionId && sessionFolder(this.dataFolder, sessionId))
    this.#open.set(chat, { ledger, sessionId, backend: chat.backend, turn: chat.turn })
    return ledger
  }

  /** The CLI has given the session its id. Call it before the chat stores that id. */
  named(chat: Chat, sessionId: string): void {
    const open = this.#open.get(chat)
    if (!open || open.sessionId !== undefined) return
    open.ledger.keepIn(sessionFolder(this.dataFolder, sessionId))
    Object.assign(open, { sessionId, turn: chat.turn })
  }
}
