import { log } from '../../base/log'
import type { Chat } from '../../chats/chat'
import type { ChatFeature } from '../../chats/feature'
import type { ChatMemory } from '../../chats/storage/chat-memory'
import { isDelivery } from '../../chats/turns/messages'
import { Budgets } from './budget'
import { followMakers, narrowWorkersWithMakers } from './narrowing'
import { deliveriesFor, isParked, Post } from './post'
import { isResumption, resumeLater } from './restart'
import { amendWatch, note, watchersOf, watchesWith, type Services } from './ties'
import { Workload } from './workload'

/** Gives whatever started the bridge time to hand over its project's environment. */
const resumeAfterMs = 3000

/** Chats that make, message and wait for other chats. */
export class Orchestration {
  readonly budgets: Budgets
  readonly workload: Workload
  readonly post: Post
  readonly #cancelling = new Set<string>()
  #resuming: NodeJS.Timeout | undefined

  constructor(private readonly services: Services) {
    const { chats, settings, projects } = services
    this.budgets = new Budgets(services)
    this.workload = new Workload(services)
    const post = (this.post = new Post(services, this.budgets, this.workload))
    narrowWorkersWithMakers(chats)
    chats.on('opened', (chat) => {
      chat.on('state', () => post.lookSoon())
      chat.on('permissions', () => post.tryAgain())
      chat.on('answered', (answer) => 'by' in answer || this.budgets.renew(chat))
    })
    chats.on('removed', () => post.lookSoon())
    settings.on('change', () => post.tryAgain())
    projects.on('change', () => post.tryAgain())
  }

  /** Takes up what the last bridge left. Call it before anything else has opened a chat. */
  start(): void {
    const { chats } = this.services
    for (const memory of chats.library.memories()) {
      try {
        if (memory.data.turnOpen) resumeLater(chats, chats.get(memory.id))
      } catch (error) {
        log(`${memory.data.path} was not resumed`, error)
      }
    }
    const left = chats.library
      .memories()
      .filter(({ data }) => data.queue.some(isDelivery) || data.watches?.some(({ hasBegun }) => hasBegun))
    if (left.length === 0) return
    this.post.isPaused = true
    for (const { id } of left) this.post.expect(id)
    this.#resuming = setTimeout(() => {
      this.post.isPaused = false
      this.post.lookSoon()
    }, resumeAfterMs)
  }

  /** Call it before the turns are stopped. */
  async stop(): Promise<void> {
    const { chats } = this.services
    clearTimeout(this.#resuming)
    this.post.isPaused = true
    const resumeIfCut = (chat: Chat) => {
      const { turn } = chat
      if (turn && !turn.stopRequested && !turn.isEnding) resumeLater(chats, chat)
    }
    await Promise.allSettled(chats.opened.map((chat) => chat.inOrder(() => resumeIfCut(chat))))
  }

  /** Stops these chats and all that they wait for, so that nothing starts them again. Gives how many were at work. */
  async cancel(chosen: ChatMemory[]): Promise<number> {
    const { chats, turns } = this.services
    const all = new Set(chosen)
    for (const { data } of all)
      for (const worker of (data.watches ?? []).flatMap(({ id }) => chats.library.withId(id) ?? []))
        all.add(worker)
    const atWork = [...all].filter(({ id, data }) => chats.ifOpen(id)?.turn || data.queue.some(isDelivery))
    for (const memory of all) {
      this.#cancelling.add(memory.id)
      for (const watcher of watchersOf(chats, memory.id))
        note(chats, watcher, { watches: watchesWith(watcher, memory.id, undefined) })
      this.dropWaiting(memory)
    }
    await Promise.allSettled(
      [...all].flatMap(({ id }) => chats.ifOpen(id) ?? []).map((chat) => turns.stop(chat)),
    )
    for (const { id } of all) this.#cancelling.delete(id)
    return atWork.length
  }

  /** Forgets all that would start a turn in a chat, except what the person has scheduled there. */
  dropWaiting(memory: ChatMemory): void {
    const { queue, watches = [], pending } = memory.data
    if (!queue.some(isDelivery) && watches.length === 0 && !isParked(memory)) return
    note(this.services.chats, memory, {
      queue: queue.filter((message) => !isDelivery(message)),
      watches: undefined,
      pending: isParked(memory) ? undefined : pending,
    })
  }

  refuseIfCancelled(chat: Chat): void {
    if (this.#cancelling.has(chat.id)) throw new Error(`The user is stopping ${chat.shownPath}.`)
  }

  get feature(): ChatFeature {
    const { chats } = this.services
    const { budgets, workload, post } = this
    return {
      instructions({ memory }) {
        const maker = chats.library.withId(memory.data.madeBy ?? '')?.data.path
        return (
          maker &&
          `You are a worker of the chat ${maker}, which does not see your replies. When its request is done, or you cannot go on, report to it once with the vibing-nvim tool nvim_chat_send_message (that file_path, queue_if_busy: true), then end your turn.`
        )
      },

      beforeSend(chat) {
        budgets.renew(chat)
        return undefined
      },

      context(chat, { message }) {
        followMakers(chats, chat)
        const { queue } = chat.memory.data
        if (message?.kind === 'User' && queue.some(isResumption))
          chat.memory.note({ queue: queue.filter((each) => !isResumption(each)) })
        for (const watcher of watchersOf(chats, chat.id)) {
          amendWatch(chats, watcher, chat.id, { hasBegun: true, hasReported: false })
          post.expect(watcher.id)
        }
        return undefined
      },

      event(chat, event) {
        if (event.type === 'tool-end') workload.callEnded(event.id)
        const { sent, heard, drivers, watches } = chat.memory.data
        // Each turn's first word from the CLI. Only a chat that may be resumed needs to know.
        if (event.type === 'session' && (drivers ?? watches) && heard !== sent.at(-1)?.id)
          chat.memory.note({ heard: sent.at(-1)?.id })
      },

      guard: (chat, use) => ({ refusal: workload.refusalOf(chat, use) }),

      turnEnded(chat, _, { outcome }) {
        workload.turnEnded(chat)
        if (outcome === 'done' && chat.memory.data.resumptions) chat.memory.note({ resumptions: undefined })
        // Otherwise its watchers find it failed.
        if (chat.memory.data.failed && deliveriesFor(chat).length > 0)
          for (const watcher of watchersOf(chats, chat.id))
            amendWatch(chats, watcher, chat.id, { happened: 'failed' })
        post.tryAgain()
      },

      warnings(chat) {
        const problem = post.problemOf(chat)
        return [
          budgets.warningFor(chat),
          problem && `A message waits, but no turn could start. ${problem}`,
        ].filter((warning) => warning !== undefined)
      },
    }
  }
}
