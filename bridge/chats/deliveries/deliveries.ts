import { EventEmitter } from 'node:events'
import { resolve } from 'node:path'
import { merged, notice, type Delivery } from '#core/chat/orchestration/delivery'
import { messageOf } from '#core/text/message-of'
import { inBackground, log } from '../../base/log'
import type { Projects } from '../../projects/projects'
import type { SettingsStore } from '../../settings/settings-store'
import type { Chat } from '../chat'
import type { ChatAddresses } from '../chat-addresses'
import type { Chats } from '../chats'
import type { Hooks, Notices } from '../hooks'
import { asMessage, deliveriesFor, isDelivery, waitingMessages } from '../messages'
import type { Message, StoredChat } from '../storage/stored-chat'
import type { Turns } from '../turns/turns'
import { LoopBudget } from './loop-budget'

/** A waiting delivery is tried again this often, since no event tells when, say, a background subagent has finished. */
const lookAgainAfterMs = 1000
/**
 * Deliveries left by the last bridge wait this long, so that the terminal or Neovim can first pass on its environment.
 */
const resumeAfterMs = 3000

interface Parts {
  chats: Chats
  addresses: ChatAddresses
  turns: Turns
  settings: SettingsStore
  projects: Projects
  features: Hooks[]
}

export const hasDeliveries = ({ data }: StoredChat) => data.queue.some(isDelivery)

/**
 * Gives chats the messages that the person did not type: from other chats, and notices from Vibeward.
 * They wait in the chat's stored queue, and all that wait start one turn together once it is idle.
 */
export class Deliveries extends EventEmitter<{ dropped: [StoredChat] }> {
  readonly budget: LoopBudget
  /** Chats whose turn is about to begin. */
  readonly starting = new Set<string>()
  /** Chats that have something waiting, or expect news. The one that has waited longest is first. */
  readonly #expecting = new Set<string>()
  /** Why a chat's turn could not start. It is tried again when something has changed. */
  readonly problems = new Map<string, string>()
  #isLookDue = false
  #isPaused = false
  #later: NodeJS.Timeout | undefined
  #resuming: NodeJS.Timeout | undefined

  constructor(private readonly parts: Parts) {
    super()
    const { chats, settings, projects } = parts
    this.budget = new LoopBudget(chats, settings)
    chats.on('opened', (chat) => {
      chat.on('state', () => this.lookSoon())
      chat.on('permissions', () => this.tryAgain()).on('turnEnded', () => this.tryAgain())
      chat.on('answered', (answer) => 'by' in answer || this.budget.renew(chat))
    })
    chats.on('removed', () => this.lookSoon())
    for (const source of [settings, projects]) source.on('change', () => this.tryAgain())
  }

  start(): void {
    for (const { id } of this.parts.chats.library.all().filter(hasDeliveries)) this.expect(id)
    if (this.#expecting.size === 0) return
    this.#isPaused = true
    this.#resuming = setTimeout(() => {
      this.#isPaused = false
      this.lookSoon()
    }, resumeAfterMs)
  }

  stop(): void {
    clearTimeout(this.#resuming)
    this.#isPaused = true
  }

  /** It starts a turn once the chat is idle. Throws if it cannot be stored. */
  queue(chat: Chat, delivery: Delivery): void {
    chat.stored.save({ queue: [...chat.stored.data.queue, asMessage(delivery)] })
    this.expect(chat.id)
  }

  /** For a chat that `whyWait` finds free. Settles once the message is in the chat's file. */
  deliverNow(chat: Chat, delivery: Delivery): Promise<void> {
    return this.#startTurn(chat, () => asMessage(delivery))
  }

  /** Why a delivery could not start a turn in the chat now. */
  whyWait(chat: Chat): string | undefined {
    if (chat.turn || this.starting.has(chat.id)) return `${chat.shownPath} is busy (${chat.status}).`
    const areAhead = deliveriesFor(chat).length > 0
    return (
      this.#whyFeaturesWait(chat.stored) ??
      (areAhead ? `Other messages already wait for ${chat.shownPath}.` : undefined)
    )
  }

  /** Forgets all that would start a turn in a chat, except what the person has queued or scheduled there. */
  drop(stored: StoredChat): void {
    if (hasDeliveries(stored))
      stored.saveOrHold({ queue: stored.data.queue.filter((each) => !isDelivery(each)) })
    this.emit('dropped', stored)
  }

  /** Checks the chat after every change, until no delivery waits for it and no feature has a notice coming. */
  expect(id: string): void {
    this.#expecting.add(id)
    this.lookSoon()
  }

  lookSoon(): void {
    if (this.#isLookDue || this.#expecting.size === 0) return
    this.#isLookDue = true
    setImmediate(() => this.#look())
  }

  lookLater(): void {
    clearTimeout(this.#later)
    this.#later = setTimeout(() => this.lookSoon(), lookAgainAfterMs).unref()
  }

  tryAgain(): void {
    this.problems.clear()
    this.lookSoon()
  }

  warningsFor(chat: Chat): (string | undefined)[] {
    const problem = deliveriesFor(chat).length > 0 ? this.problems.get(chat.id) : undefined
    return [this.budget.warningFor(chat), problem && `A message waits, but no turn could start. ${problem}`]
  }

  #look(): void {
    this.#isLookDue = false
    for (const id of this.#isPaused ? [] : this.#expecting) {
      const stored = this.parts.chats.library.withId(id)
      try {
        if (stored) this.#lookAt(stored)
        else this.#expecting.delete(id)
      } catch (error) {
        log(`What waits for ${stored?.data.path} was not delivered`, error)
        this.problems.set(id, messageOf(error))
      }
    }
  }

  #lookAt(stored: StoredChat): void {
    const [{ chats }, { id }] = [this.parts, stored]
    if (chats.ifOpen(id)?.turn || this.starting.has(id) || this.problems.has(id)) return
    const notices = this.#noticesFor(stored)
    const hasMessages = hasDeliveries(stored)
    if (!hasMessages && notices.length === 0) this.#expecting.delete(id)
    if (!hasMessages && notices.every(({ lines }) => lines.length === 0)) return
    const isUrgent = notices.some((each) => each.isUrgent)
    if (this.#whyFeaturesWait(stored, isUrgent)) return this.lookLater()
    if (!hasMessages && !this.budget.allowsNotice(stored)) return

    const chat = chats.get(id)
    this.#expecting.delete(id)
    const delivering = this.#startTurn(chat, () => this.#gather(chat)).catch((error: unknown) => {
      this.problems.set(id, messageOf(error))
      if (!stored.data.failed) stored.saveOrHold({ failed: true, unread: true })
      chat.changed()
    })
    inBackground('Delivering to a chat', delivering)
  }

  async #startTurn(chat: Chat, message: () => Message | undefined): Promise<void> {
    this.starting.add(chat.id)
    try {
      await chat.inOrder(async () => {
        const next = message()
        if (next) await this.parts.turns.submit(chat, next)
      })
    } finally {
      this.starting.delete(chat.id)
      this.expect(chat.id)
    }
  }

  /** Replaces all that waits with one queued message, in one write, so that a crash neither loses nor repeats any. */
  #gather(chat: Chat): Message | undefined {
    if (chat.turn || this.#isPaused) return undefined
    const { chats, addresses } = this.parts
    const waiting = deliveriesFor(chat)
    const notices = this.#noticesFor(chat.stored)
    const lines = notices.flatMap((each) => each.lines.map((line) => line(chat)))
    const all = [...waiting, ...(lines.length > 0 ? [notice(lines.join('\n'))] : [])]
    if (all.length === 0) return undefined
    const labelAt = (path: string) => {
      const sender = chats.library.known(chat.projectId, resolve(chat.project.path, path))
      return sender ? addresses.labelOf(chat, sender) : path
    }
    const message = asMessage(merged(all, labelAt))
    if (waiting.length === 0) this.budget.spendOnNotice(chat.stored)
    const queue = [...waitingMessages(chat).filter((each) => !isDelivery(each)), message]
    chat.stored.save(notices.reduce((changes, { told }) => ({ ...changes, ...told }), { queue }))
    return message
  }

  #noticesFor(stored: StoredChat): Notices[] {
    return this.parts.features.flatMap(({ delivery }) => delivery?.notices?.(stored) ?? [])
  }

  #whyFeaturesWait(stored: StoredChat, isUrgent = false): string | undefined {
    return this.parts.features.map(({ delivery }) => delivery?.whyWait?.(stored, isUrgent)).find(Boolean)
  }
}
