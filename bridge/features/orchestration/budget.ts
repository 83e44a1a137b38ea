import { limits } from '#core/protocol/limits'
import type { Chat } from '../../chats/chat'
import type { Budget, ChatMemory } from '../../chats/storage/chat-memory'
import { lineOf, note, type Services } from './ties'

const unspent: Budget = { wakes: 0, workers: 0, messages: {} }

/** What a tree of chats may do with no word from the person. Its top chat keeps the count. */
export class Budgets {
  constructor(private readonly services: Services) {}

  /** Throws if the tree has made enough. */
  spendOnWorker(maker: Chat): void {
    const { workers } = this.#of(maker.memory)
    if (workers >= limits.newWorkers) this.#refuse(maker, `These chats have made ${workers} workers`)
    this.#change(maker.memory, { workers: workers + 1 })
  }

  /** For a message that will start a turn. Throws if there have been enough. */
  spendOnMessage(sender: Chat, target: Chat): void {
    const { wakes, messages } = this.#of(sender.memory)
    const pair = `${sender.id} ${target.id}`
    const sent = messages[pair] ?? 0
    const setting = 'agent.chat_notifications.max_round_trips'
    if (sent >= this.services.settings.get(setting))
      this.#refuse(sender, `${sender.shownPath} has woken ${target.shownPath} ${sent} times (${setting})`)
    const spent = this.#wakesSpent(sender.memory)
    if (spent) this.#refuse(sender, spent)
    this.#change(sender.memory, { wakes: wakes + 1, messages: { ...messages, [pair]: sent + 1 } })
  }

  /** False if the notice has to wait for the person. */
  allowsNotice(watcher: ChatMemory): boolean {
    const spent = this.#wakesSpent(watcher)
    if (spent) this.#halt(watcher, spent)
    return !spent
  }

  spendOnNotice(watcher: ChatMemory): void {
    this.#change(watcher, { wakes: this.#of(watcher).wakes + 1 })
  }

  /** The person has sent or answered something in this chat. */
  renew(chat: Chat): void {
    const { chats } = this.services
    for (const memory of lineOf(chats, chat.memory).filter(({ data }) => data.budget)) {
      if (memory.data.budget?.halted) this.#redraw()
      note(chats, memory, { budget: undefined })
    }
  }

  warningFor(chat: Chat): string | undefined {
    const { halted } = this.#of(chat.memory)
    return halted && `${halted} with no word from you, which is the limit. Send a message to let them go on.`
  }

  #wakesSpent(memory: ChatMemory): string | undefined {
    const { wakes } = this.#of(memory)
    const setting = 'agent.chat_notifications.max_wakes'
    if (wakes < this.services.settings.get(setting)) return undefined
    return `These chats have started ${wakes} turns in each other (${setting})`
  }

  #refuse(chat: Chat, what: string): never {
    if (this.#halt(chat.memory, what)) chat.turn?.note(this.warningFor(chat) ?? what)
    throw new Error(
      `Limit reached. ${what} since the user last wrote. Do not try again: say where things stand, and end your turn.`,
    )
  }

  /** False if the person has been told already. */
  #halt(memory: ChatMemory, halted: string): boolean {
    if (this.#of(memory).halted === halted) return false
    const keeper = this.#keeperOf(memory)
    note(this.services.chats, keeper, { budget: { ...this.#of(memory), halted }, unread: true })
    this.services.chats.announce(keeper)
    this.#redraw()
    return true
  }

  #redraw(): void {
    for (const chat of this.services.chats.opened) chat.changed()
  }

  #keeperOf(memory: ChatMemory): ChatMemory {
    const { chats } = this.services
    const isTop = ({ data }: ChatMemory) => !data.drivers?.some((id) => chats.library.withId(id))
    return lineOf(chats, memory).find(isTop) ?? memory
  }

  #of(memory: ChatMemory): Budget {
    return this.#keeperOf(memory).data.budget ?? unspent
  }

  #change(memory: ChatMemory, changes: Partial<Budget>): void {
    this.#keeperOf(memory).note({ budget: { ...this.#of(memory), ...changes } })
  }
}
