import { createHash, randomUUID } from 'node:crypto'
import { messageOf } from '#core/text/message-of'
import { inBackground, orLog } from '../../base/log'
import type { Chat } from '../../chats/chat'
import type { Needs } from '../../chats/kernel'
import type { StoredChat, Message } from '../../chats/storage/stored-chat'
import { UsageLimits } from './usage-limits'
import { scheduleOf, type Pending } from './stored'
import { promptFor } from '../../chats/commands/prompts'
import type { PromptNeeds } from '../../chats/commands/prompt-files'

export type SchedulerNeeds = PromptNeeds & Needs<'chats' | 'turns' | 'commands' | 'settings' | 'dataFolder'>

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

  constructor(private readonly needs: SchedulerNeeds) {
    const { chats, dataFolder } = needs
    this.limits = new UsageLimits(dataFolder, () => chats.opened.forEach((chat) => chat.changed()))
    chats.on('opened', (chat) => {
      // `change` keeps edits in order. `edited` reports an edit after the edits that it caused.
      chat.file.on('change', ({ author }) => this.#followDraft(chat, author === 'agent' || author === 'disk'))
      chat.once('removed', () => this.#waiting.delete(chat))
      this.#followDraft(chat, true)
      if (scheduleOf(chat.stored).data.pending) this.#watch(chat)
    })
  }

  /** Takes up what the last bridge left waiting. */
  start(): void {
    this.#notBefore = performance.now() + shortestWaitMs
    for (const { id, data } of this.needs.chats.library.all().map(scheduleOf)) {
      if (data.pending)
        orLog(`The send that waits in ${data.path} was not taken up`, () => this.needs.chats.get(id))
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
    scheduleOf(chat.stored).save({ pending, notSent: undefined })
    try {
      await chat.file.save()
    } catch (error) {
      this.cancel(chat.stored)
      throw error
    }
    this.#watch(chat)
    return at
  }

  afterGrace(resetsAt: number): number {
    return resetsAt + this.needs.settings.get('agent.auto_resume_on_limit.grace_sec') * 1000
  }

  cancel(stored: StoredChat): void {
    if (scheduleOf(stored).data.pending) scheduleOf(stored).saveOrHold({ pending: undefined })
  }

  /** What the model gets for a typed message. Throws if that cannot go out as a message. */
  async promptFor(chat: Chat, text: string): Promise<string | undefined> {
    const slash = this.needs.commands.typedIn(text)
    if (slash) throw new Error(`/${slash.command.name} is a command, not a message for the agent.`)
    return promptFor(this.needs, chat, text)
  }

  entryThatSent(chat: Chat, message: Message | undefined): Pending | undefined {
    const entry = this.#fired.get(chat)
    return entry?.messageId === message?.id ? entry : undefined
  }

  #followDraft(chat: Chat, isForeign: boolean): void {
    const { pending } = scheduleOf(chat.stored).data
    if (!pending || pending.kind === 'resume') return
    const { draft } = chat
    if (draft === '') return this.cancel(chat.stored)
    if (digestOf(draft) === pending.draft) return
    scheduleOf(chat.stored).saveOrHold({
      pending: { ...pending, draft: digestOf(draft), isAltered: pending.isAltered || isForeign },
    })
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
      const { pending } = scheduleOf(chat.stored).data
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
    const { pending, images } = scheduleOf(chat.stored).data
    if (pending?.messageId !== id) return
    const isDraft = pending.kind !== 'resume'
    const text = isDraft ? chat.draft : this.needs.settings.get('agent.auto_resume_on_limit.prompt')
    const typed = isDraft && !pending.isAltered
    const message: Message = { id, kind: 'User', text, typed, images: isDraft ? images : [] }
    try {
      // Stored first: after a crash from here on, the message is still in the draft and does not go out twice.
      scheduleOf(chat.stored).save({ pending: undefined })
      if (chat.file.problem) throw new Error(chat.file.problem)
      if (typed) message.prompt = await this.promptFor(chat, text)
      this.#fired.set(chat, pending)
      await this.needs.turns.submit(chat, message, () => {
        if (isDraft) chat.editDraft(text, '')
        if (message.images.length > 0) scheduleOf(chat.stored).saveOrHold({ images: [] })
      })
    } catch (error) {
      scheduleOf(chat.stored).saveOrHold({
        pending: undefined,
        failed: true,
        unread: true,
        notSent: messageOf(error),
      })
    }
  }
}
