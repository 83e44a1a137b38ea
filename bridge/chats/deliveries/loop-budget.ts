import { limits } from '#core/protocol/limits'
import type { Chat } from '../chat'
import type { Budget, StoredChat } from '../storage/stored-chat'
import type { SettingsReader } from '../../agents/backend'
import type { Chats } from '../chats'

const unspent: Budget = { wakes: 0, workers: 0, messages: {} }

/** The chat itself, then its orchestrators, and so on upward. */
export function chainAbove({ library }: Chats, stored: StoredChat): StoredChat[] {
  const chain = new Set([stored])
  for (const { data } of chain)
    for (const above of (data.orchestrators ?? []).flatMap((id) => library.withId(id) ?? [])) chain.add(above)
  return [...chain]
}

/**
 * Limits the workers and turns that chats can start in each other until the person writes again. The topmost
 * orchestrator stores the counts.
 */
export class LoopBudget {
  constructor(
    private readonly chats: Chats,
    private readonly settings: SettingsReader,
  ) {}

  /** Counts a new worker. Throws at the limit. */
  spendOnWorker(maker: Chat): void {
    const { workers } = this.#of(maker.stored)
    if (workers >= limits.newWorkers) this.#refuse(maker, `These chats have made ${workers} workers`)
    this.#change(maker.stored, { workers: workers + 1 })
  }

  /** Counts a message that will start a turn. Throws at the limit. */
  spendOnMessage(sender: Chat, target: Chat): void {
    const { wakes, messages } = this.#of(sender.stored)
    const pair = `${sender.id} ${target.id}`
    const sent = messages[pair] ?? 0
    const setting = 'agent.chat_notifications.max_round_trips'
    if (sent >= this.settings.get(setting))
      this.#refuse(sender, `${sender.shownPath} has woken ${target.shownPath} ${sent} times (${setting})`)
    const spent = this.#wakesSpent(sender.stored)
    if (spent) this.#refuse(sender, spent)
    this.#change(sender.stored, { wakes: wakes + 1, messages: { ...messages, [pair]: sent + 1 } })
  }

  /** False if the notice has to wait for the person. */
  allowsNotice(watcher: StoredChat): boolean {
    const spent = this.#wakesSpent(watcher)
    if (spent) this.#halt(watcher, spent)
    return !spent
  }

  spendOnNotice(watcher: StoredChat): void {
    this.#change(watcher, { wakes: this.#of(watcher).wakes + 1 })
  }

  /** Resets the counts, because the person has sent or answered something in this chat. */
  renew(chat: Chat): void {
    for (const stored of chainAbove(this.chats, chat.stored).filter(({ data }) => data.budget)) {
      if (stored.data.budget?.halted) this.#redraw()
      stored.saveOrHold({ budget: undefined })
    }
  }

  warningFor(chat: Chat): string | undefined {
    const { halted } = this.#of(chat.stored)
    return halted && `${halted} with no word from you, which is the limit. Send a message to let them go on.`
  }

  #wakesSpent(stored: StoredChat): string | undefined {
    const { wakes } = this.#of(stored)
    const setting = 'agent.chat_notifications.max_wakes'
    if (wakes < this.settings.get(setting)) return undefined
    return `These chats have started ${wakes} turns in each other (${setting})`
  }

  #refuse(chat: Chat, what: string): never {
    if (this.#halt(chat.stored, what)) chat.turn?.note(this.warningFor(chat) ?? what)
    throw new Error(
      `Limit reached. ${what} since the user last wrote. Do not try again: say where things stand, and end your turn.`,
    )
  }

  /** Marks the limit as reached, which shows a warning. False if it was marked already. */
  #halt(stored: StoredChat, halted: string): boolean {
    if (this.#of(stored).halted === halted) return false
    const keeper = this.#keeperOf(stored)
    keeper.saveOrHold({ budget: { ...this.#of(stored), halted }, unread: true })
    this.chats.announce(keeper)
    this.#redraw()
    return true
  }

  #redraw(): void {
    for (const chat of this.chats.opened) chat.changed()
  }

  #keeperOf(stored: StoredChat): StoredChat {
    const isTop = ({ data }: StoredChat) => !data.orchestrators?.some((id) => this.chats.library.withId(id))
    return chainAbove(this.chats, stored).find(isTop) ?? stored
  }

  #of(stored: StoredChat): Budget {
    return this.#keeperOf(stored).data.budget ?? unspent
  }

  #change(stored: StoredChat, changes: Partial<Budget>): void {
    this.#keeperOf(stored).saveOrHold({ budget: { ...this.#of(stored), ...changes } })
  }
}
