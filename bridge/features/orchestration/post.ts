import { randomUUID } from 'node:crypto'
import { resolve } from 'node:path'
import { merged, notice, type Delivery } from '#core/chat/orchestration/delivery'
import { messageOf } from '#core/text/message-of'
import { inBackground, log } from '../../base/log'
import type { Chat } from '../../chats/chat'
import type { ChatMemory, Message } from '../../chats/storage/chat-memory'
import { isDelivery, waitingMessages } from '../../chats/turns/messages'
import type { Budgets } from './budget'
import { newsOf, type News } from './notices'
import { labelOf, note, type Services } from './ties'
import type { Workload } from './workload'

/** Nothing tells when a subagent ends between turns. */
const lookAgainAfterMs = 1000

export const asMessage = (delivery: Delivery, id: string = randomUUID()): Message => ({
  ...delivery,
  id,
  typed: false,
  images: [],
})

export const deliveriesFor = (chat: Chat) => waitingMessages(chat).filter(isDelivery)

/** A chat that waits out a usage limit could only fail again. */
export const isParked = ({ data: { pending } }: ChatMemory) =>
  pending !== undefined && pending.kind !== 'scheduled'

/**
 * Starts a turn in each idle chat that has messages or notices waiting. Both are in that chat's own
 * memory, so one write turns them into the message that the engine then sends exactly once.
 */
export class Post {
  /** Chats that have something waiting, or watch a worker. The one that has waited longest is first. */
  readonly #expecting = new Set<string>()
  /** Why a chat's turn could not start. It is tried again when something has changed. */
  readonly #problems = new Map<string, string>()
  #isLookDue = false
  #later: NodeJS.Timeout | undefined
  isPaused = false

  constructor(
    private readonly services: Services,
    private readonly budgets: Budgets,
    private readonly workload: Workload,
  ) {}

  expect(id: string): void {
    this.#expecting.add(id)
    this.lookSoon()
  }

  lookSoon(): void {
    if (this.#isLookDue || this.#expecting.size === 0) return
    this.#isLookDue = true
    setImmediate(() => this.#look())
  }

  tryAgain(): void {
    this.#problems.clear()
    this.lookSoon()
  }

  problemOf(chat: Chat): string | undefined {
    return deliveriesFor(chat).length > 0 ? this.#problems.get(chat.id) : undefined
  }

  /** Settles once the message is in the chat's file. */
  async start(chat: Chat, message: () => Message | undefined): Promise<void> {
    this.workload.starting.add(chat.id)
    try {
      await chat.inOrder(async () => {
        const next = message()
        if (next) await this.services.turns.submit(chat, next)
      })
    } finally {
      this.workload.starting.delete(chat.id)
      this.expect(chat.id)
    }
  }

  #look(): void {
    this.#isLookDue = false
    for (const id of this.isPaused ? [] : this.#expecting) {
      const memory = this.services.chats.library.withId(id)
      try {
        if (memory && (hasDeliveries(memory) || awaitsWorkers(memory))) this.#lookAt(memory)
        else this.#expecting.delete(id)
      } catch (error) {
        log(`What waits for ${memory?.data.path} was not delivered`, error)
        this.#problems.set(id, messageOf(error))
      }
    }
  }

  #lookAt(memory: ChatMemory): void {
    const { chats } = this.services
    const { id } = memory
    if (
      chats.ifOpen(id)?.turn ||
      this.workload.starting.has(id) ||
      this.#problems.has(id) ||
      isParked(memory)
    )
      return
    const news = this.#newsFor(memory)
    const hasNotices = news.some(({ line }) => line)
    if (!hasNotices && news.some(({ watch }) => !watch)) {
      note(chats, memory, { watches: news.flatMap(({ watch }) => watch ?? []) })
      this.lookSoon()
    }
    if (!hasDeliveries(memory) && !(hasNotices && this.budgets.allowsNotice(memory))) return
    if (this.workload.whyFull({ unblocks: news.some(({ isAsk }) => isAsk) })) return this.#lookLater()

    const chat = chats.get(id)
    this.#expecting.delete(id)
    const delivering = this.start(chat, () => this.#gather(chat)).catch((error: unknown) => {
      this.#problems.set(id, messageOf(error))
      if (!memory.data.failed) note(chats, memory, { failed: true, unread: true })
      chat.changed()
    })
    inBackground('Delivering to a chat', delivering)
  }

  #lookLater(): void {
    clearTimeout(this.#later)
    this.#later = setTimeout(() => this.lookSoon(), lookAgainAfterMs).unref()
  }

  #newsFor({ data }: ChatMemory): News[] {
    const isAtWork = (worker: ChatMemory) => this.#isAtWork(worker)
    return (data.watches ?? []).map((watch) =>
      newsOf(this.services, watch, { isAtWork, problem: this.#problems.get(watch.id) }),
    )
  }

  #isAtWork(worker: ChatMemory): boolean {
    const chat = this.services.chats.ifOpen(worker.id)
    if (chat?.turn || this.workload.starting.has(worker.id) || isParked(worker)) return true
    if (this.#problems.has(worker.id)) return false
    if (hasDeliveries(worker)) return true
    if (worker.data.failed) return false
    if (!chat || !this.workload.hasSubagents(chat)) return awaitsWorkers(worker)
    this.#lookLater()
    return true
  }

  /** Makes one queued message of all that waits. */
  #gather(chat: Chat): Message | undefined {
    if (chat.turn || this.isPaused) return undefined
    const { memory } = chat
    const waiting = deliveriesFor(chat)
    const news = this.#newsFor(memory)
    const lines = news.flatMap(({ line }) => line?.(chat) ?? [])
    const all = [...waiting, ...(lines.length > 0 ? [notice(lines.join('\n'))] : [])]
    const labelAt = (path: string) => {
      const sender = this.services.chats.library.known(chat.projectId, resolve(chat.project.path, path))
      return sender ? labelOf(this.services, chat, sender) : path
    }
    const message = all.length > 0 ? asMessage(merged(all, labelAt)) : undefined
    if (message && waiting.length === 0) this.budgets.spendOnNotice(memory)
    chat.remember({
      queue: [...waitingMessages(chat).filter((each) => !isDelivery(each)), ...(message ? [message] : [])],
      watches: news.flatMap(({ watch }) => watch ?? []),
    })
    return message
  }
}

const hasDeliveries = ({ data }: ChatMemory) => data.queue.some(isDelivery)
const awaitsWorkers = ({ data }: ChatMemory) => data.watches?.some(({ hasBegun }) => hasBegun) === true
