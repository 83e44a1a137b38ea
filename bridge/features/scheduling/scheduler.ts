import { createHash, randomUUID } from 'node:crypto'
import { messageOf } from '#core/text/message-of'
import { inBackground, log } from '../../base/log'
import type { Chat } from '../../chats/chat'
import type { Engine } from '../../chats/engine'
import type { ChatMemory, Message, Pending } from '../../chats/storage/chat-memory'
import { UsageLimits } from './usage-limits'

type Services = Pick<Engine, 'chats' | 'turns' | 'settings' | 'dataFolder'>

// The clock is read each time: a timer set for the whole wait stands still while the machine sleeps.
const lookEveryMs = 1000
/** Also after a start, so that whatever started the bridge has handed over its environment. */
const shortestWaitMs = 3000

const digestOf = (draft: string) => createHash('sha256').update(draft).digest('base64url')

/** Sends that wait for a time. The message stays in its chat's draft; only the time is kept here. */
export class Scheduler {
  readonly limits: UsageLimits
  readonly #waiting = new Set<Chat>()
  /** The entry that started a chat's latest turn, for counting its tries. */
  readonly #fired = new WeakMap<Chat, Pending>()
  #clock: NodeJS.Timeout | undefined
  #notBefore = Infinity

  constructor(
    private readonly services: Services,
    /** What the model gets for a typed message. Throws if that cannot go out as a message. */
    readonly promptFor: (chat: Chat, text: string) => Promise<string | undefined>,
  ) {
    const { chats, dataFolder } = services
    this.limits = new UsageLimits(dataFolder, () => chats.opened.forEach((chat) => chat.changed()))
    chats.on('opened', (chat) => {
      // Not `edited`, which tells of an edit only after those that it set off.
      chat.file.on('change', ({ author }) => this.#followDraft(chat, author === 'agent' || author === 'disk'))
      chat.once('removed', () => this.#waiting.delete(chat))
      this.#followDraft(chat, true)
      if (chat.memory.data.pending) this.#watch(chat)
    })
  }

  /** Takes up what the last bridge left waiting. */
  start(): void {
    this.#notBefore = performance.now() + shortestWaitMs
    for (const { id, data } of this.services.chats.library.memories()) {
      try {
        if (data.pending) this.services.chats.get(id)
      } catch (error) {
        log(`The send that waits in ${data.path} was not taken up`, error)
      }
    }
  }

  stop(): void {
    this.#notBefore = Infinity
  }

  /** Throws, with nothing waiting, if the chat cannot be saved. Gives the time. */
  async add(
    chat: Chat,
    wanted: Pick<Pending, 'at' | 'kind' | 'isAltered' | 'rejections' | 'resumes'>,
  ): Promise<number> {
    const at = wanted.at > Date.now() ? wanted.at : Date.now() + shortestWaitMs
    const pending = { ...wanted, at, messageId: randomUUID(), draft: digestOf(chat.draft) }
    chat.remember({ pending, notSent: undefined })
    try {
      await chat.file.save()
    } catch (error) {
      this.cancel(chat.memory)
      throw error
    }
    this.#watch(chat)
    return at
  }

  afterGrace(resetsAt: number): number {
    return resetsAt + this.services.settings.get('agent.auto_resume_on_limit.grace_sec') * 1000
  }

  cancel(memory: ChatMemory): void {
    memory.note({ pending: undefined })
    this.services.chats.opened.find(({ id }) => id === memory.id)?.changed()
  }

  entryThatSent(chat: Chat, message: Message | undefined): Pending | undefined {
    const entry = this.#fired.get(chat)
    return entry?.messageId === message?.id ? entry : undefined
  }

  #followDraft(chat: Chat, isForeign: boolean): void {
    const { pending } = chat.memory.data
    if (!pending || pending.kind === 'resume') return
    const { draft } = chat
    if (draft === '') return this.cancel(chat.memory)
    if (digestOf(draft) === pending.draft) return
    chat.memory.note({
      pending: { ...pending, draft: digestOf(draft), isAltered: pending.isAltered || isForeign },
    })
    chat.changed()
  }

  /** The chat stays open meanwhile, so that edits on disk are seen as they happen. */
  #watch(chat: Chat): void {
    this.#waiting.add(chat)
    chat.holders.add(this)
    this.#clock ??= setInterval(() => this.#look(), lookEveryMs).unref()
  }

  #look(): void {
    if (performance.now() < this.#notBefore) return
    for (const chat of this.#waiting) {
      const { pending } = chat.memory.data
      if (pending && pending.at > Date.now()) continue
      this.#waiting.delete(chat)
      chat.holders.delete(this)
      if (pending)
        inBackground(
          'A scheduled send',
          chat.inOrder(() => this.#fire(chat, pending.messageId)),
        )
    }
    if (this.#waiting.size > 0) return
    clearInterval(this.#clock)
    this.#clock = undefined
  }

  async #fire(chat: Chat, id: string): Promise<void> {
    chat.file.checkDisk()
    const { pending, images } = chat.memory.data
    if (pending?.messageId !== id) return
    const isDraft = pending.kind !== 'resume'
    const text = isDraft ? chat.draft : this.services.settings.get('agent.auto_resume_on_limit.prompt')
    const typed = isDraft && !pending.isAltered
    const message: Message = { id, kind: 'User', text, typed, images: isDraft ? images : [] }
    try {
      // Stored first: after a crash from here on, the message is still in the draft and does not go out twice.
      chat.remember({ pending: undefined })
      if (chat.file.problem) throw new Error(chat.file.problem)
      if (typed) message.prompt = await this.promptFor(chat, text)
      this.#fired.set(chat, pending)
      await this.services.turns.submit(chat, message, () => {
        if (isDraft) chat.editDraft(text, '')
        if (message.images.length > 0) chat.memory.note({ images: [] })
      })
    } catch (error) {
      chat.memory.note({ pending: undefined, failed: true, unread: true, notSent: messageOf(error) })
      chat.changed()
    }
  }
}
