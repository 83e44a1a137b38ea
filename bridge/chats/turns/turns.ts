import { once } from 'node:events'
import type { AgentEvent, TurnEnd } from '#core/chat/reply/events'
import { limits, refuseOver } from '#core/protocol/limits'
import { messageOf } from '#core/text/message-of'
import type { Prompt } from '../../agents/backend'
import { inBackground, log } from '../../base/log'
import type { Chat } from '../chat'
import type { ClaudeSettings } from '../permissions/claude-settings'
import type { ToolGate } from '../permissions/tool-gate'
import type { Message } from '../storage/chat-memory'
import { identityOf } from '../storage/library'
import { applyEvent } from './apply-event'
import { launchFor, type LaunchServices } from './launch'
import { addMessage, isDelivery, returnQueueToDraft, saveAndDequeue, waitingMessages } from './messages'
import { sessionHost } from './session-host'
import type { Sessions, Warm } from './sessions'
import { longestReplay, transcriptOf } from './transcript'
import { Turn } from './turn'

const warmAgainAfterMs = 10_000

interface TurnServices extends LaunchServices {
  sessions: Sessions
  gate: ToolGate
  claudeSettings: ClaudeSettings
}

/** Starts, steers, stops and finishes turns. */
export class Turns {
  readonly #warmedAt = new WeakMap<Chat, number>()

  constructor(private readonly services: TurnServices) {}

  /** Starts the chat's CLI ahead of its next message. Whatever is wrong is reported when that is sent. */
  warm(chat: Chat): void {
    const now = performance.now()
    if (chat.turn || now - (this.#warmedAt.get(chat) ?? -Infinity) < warmAgainAfterMs) return
    this.#warmedAt.set(chat, now)
    chat
      .inOrder(async () => {
        if (!chat.turn) await this.#acquire(chat)
        this.services.sessions.reap()
      })
      .catch(() => {})
  }

  /**
   * Starts a turn, or queues the message behind the running one. Call it within `chat.inOrder`.
   * If it throws before `taken` is called, nothing has changed.
   */
  async submit(chat: Chat, message: Message, taken: () => void = () => {}): Promise<void> {
    refuseOver(limits.messageBytes, Buffer.byteLength(message.prompt ?? message.text), 'This message')
    refuseOver(
      limits.chatFileBytes,
      chat.file.bytes + Buffer.byteLength(message.text),
      'With this message, the chat',
    )
    const warm = chat.turn ? undefined : await this.#acquire(chat)
    // The CLI may have begun a turn of its own meanwhile.
    if (!warm || chat.turn) {
      const { queue } = chat.memory.data
      if (!queue.some(({ id }) => id === message.id)) chat.remember({ queue: [...queue, message] })
      taken()
      return chat.file.save()
    }
    addMessage(chat, message, { turnOpen: true, failed: false, confirmed: chat.powers.pinned })
    taken()
    const turn = (chat.turn = new Turn(chat, message, this.services.settings))
    await this.#dispatch(chat, turn, warm, [])
    await saveAndDequeue(chat)
  }

  /** Hands a queued message to the running turn. */
  steer(chat: Chat, messageId: string): void {
    const { turn } = chat
    const message = waitingMessages(chat).find(({ id }) => id === messageId)
    if (!message || !turn?.session || turn.isEnding || turn.steering.has(messageId)) return
    turn.steering.add(messageId)
    turn.session.steer(promptOf(chat, message, []))
    chat.changed()
  }

  /** Settles once the chat is idle. Also ends background work between turns. */
  async stop(chat: Chat): Promise<void> {
    const { turn } = await chat.inOrder(() => chat)
    const ended = turn && once(chat, 'turnEnded')
    if (turn) turn.stopRequested = true
    this.services.sessions.of(chat)?.session.interrupt()
    await ended
  }

  /** Starts the oldest queued message, if the chat is idle. */
  sendQueued(chat: Chat): Promise<void> {
    return chat.inOrder(async () => {
      const next = waitingMessages(chat).find((message) => !isDelivery(message))
      if (!next || chat.turn) return
      try {
        await this.submit(chat, next)
      } catch (error) {
        await returnQueueToDraft(chat)
        throw error
      }
    })
  }

  async #acquire(chat: Chat): Promise<Warm> {
    const { sessions, gate, projects } = this.services
    const launch = await launchFor(chat, this.services)
    await gate.prepare(chat, launch)
    // Trust may have been taken back meanwhile.
    projects.trusted(chat.projectId)
    return sessions.acquire(chat, launch, (warm) =>
      sessionHost(warm, this.services, (source, event) => this.#onEvent(source, event)),
    )
  }

  async #dispatch(chat: Chat, turn: Turn, { session }: Warm, context: string[]): Promise<void> {
    try {
      for (const feature of this.services.features) context.push((await feature.context?.(chat, turn)) ?? '')
      // Were it not in the file yet, a crash would have it delivered again.
      if (turn.message && isDelivery(turn.message)) await chat.file.save()
      if (turn.stopRequested || !turn.message) return await this.#finish(chat, turn, { outcome: 'stopped' })
      turn.session = session
      session.send(promptOf(chat, turn.message, context.filter(Boolean)), chat.turnSettings)
      // Stored while the CLI starts on the prompt, and before any call of its own can be answered.
      setImmediate(() => chat.turn && void guarded(() => this.services.claudeSettings.agentsAreWorking()))
    } catch (error) {
      await this.#finish(chat, turn, { outcome: 'failed', error: messageOf(error) })
    }
  }

  #onEvent(warm: Warm, event: AgentEvent): void {
    const { chat } = warm
    // A turn that the CLI began while the last one's footers were being written waits for them.
    if (chat.turn?.isEnding) return void chat.once('turnEnded', () => this.#onEvent(warm, event))
    if (event.type === 'unprompted' && !chat.turn) {
      chat.turn = Object.assign(new Turn(chat, undefined, this.services.settings), { session: warm.session })
      chat.memory.note({ turnOpen: true, failed: false })
      void guarded(() => this.services.claudeSettings.agentsAreWorking())
      chat.changed()
    }
    for (const feature of this.services.features) feature.event?.(chat, event)
    if (event.type !== 'turn-end') return applyEvent(warm, event)

    const { turn } = chat
    if (turn?.session !== warm.session) return
    const startsAfresh = event.sessionLost && !turn.isFreshStart && !turn.stopRequested
    inBackground(
      'Finishing a turn',
      startsAfresh ? this.#startAfresh(chat, turn) : this.#finish(chat, turn, event),
    )
  }

  async #startAfresh(chat: Chat, turn: Turn): Promise<void> {
    Object.assign(turn, { isFreshStart: true, session: undefined })
    chat.setFields({ session_id: '~', forked_from: undefined })
    turn.note(
      `${chat.backend.name} no longer has this chat's session. A new one was started from the transcript.`,
    )
    const { document } = chat.file
    const earlier = transcriptOf(document, longestReplay, document.sections().slice(0, -3))
    try {
      await this.#dispatch(chat, turn, await this.#acquire(chat), [
        earlier && `The conversation so far:\n\n${earlier}`,
      ])
    } catch (error) {
      await this.#finish(chat, turn, { outcome: 'failed', error: messageOf(error) })
    }
  }

  async #finish(chat: Chat, turn: Turn, given: TurnEnd): Promise<void> {
    const { features, sessions, claudeSettings } = this.services
    const end: TurnEnd = turn.stopRequested ? { ...given, outcome: 'stopped', error: undefined } : given
    turn.isEnding = true
    for (const { id, parentId } of chat.running.values()) {
      const unfinished = { type: 'tool-end', id, output: 'Did not finish.', isError: true } as const
      if (!parentId) applyEvent({ chat }, unfinished)
      else if (end.outcome !== 'done') chat.running.delete(id)
    }
    turn.fold({ type: 'turn-end', ...end })
    const { outcome, usage, resumePoint } = end
    Object.assign(turn.record, { outcome, usage, resumePoint, sessionId: chat.field('session_id') })
    for (const feature of features) await guarded(() => feature.turnEnding?.(chat, turn, end))
    turn.closeReply()
    await guarded(() => chat.file.save())
    // A stop that came while the footers were written is too late for this turn, but not for the queue.
    const goesOn = outcome === 'done' && !turn.stopRequested
    if (!goesOn) await guarded(() => returnQueueToDraft(chat))

    chat.turn = undefined
    chat.powers.onceGrants = []
    const identity = identityOf(chat.file.frontmatter)
    chat.memory.note({
      turnOpen: false,
      failed: outcome === 'failed',
      unread: outcome !== 'stopped',
      identity,
    })
    chat.changed()
    for (const feature of features) void guarded(() => feature.turnEnded?.(chat, turn, end))
    chat.emit('turnEnded')
    // A command in the background can still write settings.
    if (!sessions.all.some((warm) => warm.chat.turn || warm.session.hasBackgroundWork))
      void guarded(() => claudeSettings.settle())
    sessions.reap()
    if (goesOn) inBackground('Sending a queued message', this.sendQueued(chat))
  }
}

/** A turn must end whatever goes wrong around it. */
async function guarded(step: () => unknown): Promise<void> {
  try {
    await step()
  } catch (error) {
    log('A step at the end of a turn failed', error)
  }
}

function promptOf(chat: Chat, { id, text, prompt, typed, images }: Message, context: string[]): Prompt {
  const subagent = chat.subagentId
  return {
    id,
    text: subagent ? `[Continuing subagent ${subagent}] ${prompt ?? text}` : (prompt ?? text),
    typed: typed && prompt === undefined,
    context,
    imagePaths: images.map((name) => chat.sidecar.imagePath(name)),
  }
}
