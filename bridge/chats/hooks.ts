import type { AgentEvent, TurnEnd } from '#core/chat/reply/events'
import type { Effects } from '#core/permissions/effects'
import type { RuleStop, ToolCall } from '#core/permissions/types'
import type { ChatState, ChatSummary, SendResult } from '#core/protocol/chat-calls'
import type { Launch, ToolUse } from '../agents/backend'
import type { ToolServer } from '../mcp/tool'
import type { Chat } from './chat'
import type { Message, StoredChat } from './storage/stored-chat'
import type { Turn } from './turn'

type Eventually<Value> = Value | Promise<Value>

/** The moments at which the kernel calls a feature. Features are called in the order of `parts.ts`. */
export interface Hooks {
  launch?: LaunchHooks
  turn?: TurnHooks
  tool?: ToolHooks
  delivery?: DeliveryHooks
  view?: ViewHooks
}

export interface ChatToolServer extends ToolServer {
  /** Fills in what a call of its own leaves unsaid, such as "the current buffer", before it is judged. */
  complete?(call: ToolCall): Promise<ToolCall>
}

interface LaunchHooks {
  /** Added to what the CLI starts with. A change restarts the process, and may lose the prompt cache. */
  options?(
    chat: Chat,
  ):
    | Partial<Pick<Launch, 'environment' | 'instructions' | 'plugins' | 'ownPlugin' | 'pluginsStamp'>>
    | undefined
  /** `caller` gives the chat whose turn it is, since chats may share a session. */
  toolServers?(caller: () => Chat): ChatToolServer[]
}

export type ContextPart = string | (() => string | undefined)

interface TurnHooks {
  /** The person pressed send. A result stands in for sending; `takeDraft` clears what they typed, `keepDraft` leaves it unsent. */
  beforeSend?(
    chat: Chat,
    message: Message,
    send: { choice?: string; takeDraft: () => void; keepDraft: () => void },
  ): Eventually<SendResult | void>
  /**
   * True if the draft is to be sent automatically, as when it is scheduled. Queued messages are then held instead of
   * being put back into it.
   */
  isDraftTaken?(chat: Chat): boolean
  /**
   * A turn begins. Gives text for the model, which goes ahead of the message. A function is called later, once the
   * CLI has started and said which files of instructions it loaded.
   */
  context?(chat: Chat, turn: Turn): Eventually<ContextPart | void>
  event?(chat: Chat, event: AgentEvent): void
  /**
   * The agent is done, and the chat still shows as responding. This may write footers and add to the turn's
   * record. Long work must end when `turn.stopped` aborts. Text that it gives sends the agent back to work,
   * unless the turn failed or was stopped.
   */
  afterTurn?(chat: Chat, turn: Turn, end: TurnEnd): Eventually<string | void>
  /** The chat is idle again, and what is queued has not started yet. */
  ended?(chat: Chat, turn: Turn, end: TurnEnd): void
}

/** A tool use, with what all its calls would do. */
export type KnownUse = ToolUse & Effects

interface ToolHooks {
  /** Gives the calls to judge and run instead. Only a write's content may differ, and only with `replacedWrites`. */
  replace?(chat: Chat, use: ToolUse): ToolCall[] | undefined
  /** A use that permissions do not deny may still be refused, or be given context. `stop` is `refused` unless set. */
  guard?(
    chat: Chat,
    use: KnownUse,
  ): Eventually<{ refusal?: string; stop?: RuleStop; context?: string } | undefined>
  /** The person is about to be asked, even if `beforeRun` was called already. */
  beforeAsk?(chat: Chat, use: KnownUse): Eventually<void>
  /** The use is allowed, and runs once this has settled. It may be called twice for one use. */
  beforeRun?(chat: Chat, use: KnownUse): Eventually<void>
  /** Gives text for the model's next request. */
  afterRun?(chat: Chat, use: KnownUse): Eventually<string | void>
}

/**
 * A feature's notices for a chat. They are asked for only when the chat is free to take them, so they are never out of
 * date.
 */
export interface Notices {
  /** Empty if a notice may still come and there is none yet. */
  lines: ((chat: Chat) => string)[]
  /** Another chat cannot go on until this one has been told. */
  isUrgent: boolean
  /** Fields of the feature's slice, saved in one write with the message. */
  told: object
}

interface DeliveryHooks {
  /** Why no delivery may start a turn in this chat now. */
  whyWait?(stored: StoredChat, isUrgent: boolean): string | undefined
  /** Undefined if the feature has no notice for this chat, now or coming. */
  notices?(stored: StoredChat): Notices | undefined
}

interface ViewHooks {
  /** For lists, which show closed chats too. */
  summary?(stored: StoredChat): Partial<ChatSummary>
  /** `warnings` and `unconfirmed` add to the others'. The chat's `confirmed` event brings the answer. */
  state?(chat: Chat): Partial<ChatState>
}
