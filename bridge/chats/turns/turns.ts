import { once } from 'node:events'
import type { AgentEvent, TurnEnd } from '#core/chat/reply/events'
import { notice } from '#core/chat/orchestration/delivery'
import { limits, refuseOver } from '#core/protocol/limits'
import { messageOf } from '#core/text/message-of'
import type { Launch, Prompt } from '../../agents/backend'
import { inBackground, log } from '../../base/log'
import type { Chat } from '../chat'
import type { ContextPart } from '../hooks'
import type { ToolGate } from '../permissions/tool-gate'
import type { Message } from '../storage/stored-chat'
import { identityOf } from '../storage/library'
import { applyEvent } from './apply-event'
import { launchFor, type LaunchServices } from './launch'
import {
  addMessage,
  asMessage,
  holdQueue,
  isDelivery,
  returnQueueToDraft,
  saveAndDequeue,
  waitingMessages,
} from '../messages'
import { approvePlan, askQuestions } from '../questions'
import { lostWakeUps, type Sessions, type WarmProcess } from './sessions'
import { replayOf } from '../transcript'
import { Turn } from '../turn'

const warmAgainAfterMs = 10_000
/** A cap for all features together, so that two of them cannot send an agent back to work for ever. */
const mostTimesSentBack = 5

interface TurnServices extends LaunchServices {
  sessions: Sessions
  gate: ToolGate
}

/** Starts, steers, stops and finishes turns. */
export class Turns {
  readonly #warmed = new WeakMap<Chat, { at: number; agent: string }>()
  /** The message with which each chat's agent was last sent back to work. */
  readonly #sentBack = new WeakMap<Chat, { id: string; times: number }>()

  constructor(private readonly services: TurnServices) {}

  /** Starts the chat's CLI ahead of its next message. Whatever is wrong is reported when that is sent. */
  warm(chat: Chat): void {
    const [at, agent, last] = [performance.now(), chat.backend.id, this.#warmed.get(chat)]
    if (chat.turn || (last?.agent === agent && at - last.at < warmAgainAfterMs)) return
    // Only typing comes again and again. Its first key must count, since trust or a plugin may have come meanwhile.
    if (chat.draft !== '') this.#warmed.set(chat, { at, agent })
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
      const { queue } = chat.stored.data
      if (!queue.some(({ id }) => id === message.id)) chat.stored.save({ queue: [...queue, message] })
      taken()
      return chat.file.save()
    }
    addMessage(chat, message, { turnOpen: true, failed: false, confirmed: chat.permissions.confirmed })
    taken()
    const turn = (chat.turn = new Turn(chat, message, this.services.settings))
    const sentBack = this.#sentBack.get(chat)
    if (sentBack?.id === message.id) turn.timesSentBack = sentBack.times
    await this.#dispatch(chat, turn, warm)
    await saveAndDequeue(chat)
  }

  /** Hands a queued message to the running turn. */
  steer(chat: Chat, messageId: string): void {
    const { turn } = chat
    const message = waitingMessages(chat).find(({ id }) => id === messageId)
    if (!message || message.held || !turn?.session || turn.isEnding || turn.steering.has(messageId)) return
    turn.steering.add(messageId)
    turn.session.steer(promptOf(chat, message, []))
    chat.changed()
  }

  /** Settles once the chat is idle. Also ends background work between turns. */
  async stop(chat: Chat): Promise<void> {
    const { turn } = await chat.inOrder(() => chat)
    const ended = turn && once(chat, 'turnEnded')
    turn?.stop()
    this.services.sessions.of(chat)?.session.interrupt()
    await ended
  }

  launchFor(chat: Chat): Promise<Launch> {
    return launchFor(chat, this.services)
  }

  /** Readies the gate for the chat as it is now, and gives what its CLI would start with. Throws if none can. */
  async prepare(chat: Chat): Promise<Launch> {
    const launch = await launchFor(chat, this.services)
    await this.services.gate.prepare(chat, launch)
    return launch
  }

  /** After a stop, a failure or a crash, what the person had queued is theirs to send again. */
  async returnQueue(chat: Chat): Promise<void> {
    if (this.services.features.some(({ turn }) => turn?.isDraftTaken?.(chat))) holdQueue(chat)
    else await returnQueueToDraft(chat)
  }

  /** Sends the agent back to work if that is due, else starts the person's oldest queued message. */
  sendQueued(chat: Chat): Promise<void> {
    return chat.inOrder(async () => {
      const next = waitingMessages(chat).find(
        (message) => !isDelivery(message) || message.id === this.#sentBack.get(chat)?.id,
      )
      if (!next || next.held || chat.turn) return
      try {
        await this.submit(chat, next)
      } catch (error) {
        await this.returnQueue(chat)
        throw error
      }
    })
  }

  async #acquire(chat: Chat): Promise<WarmProcess> {
    const { sessions, gate, projects, features } = this.services
    const launch = await this.prepare(chat)
    // Trust may have been taken back meanwhile.
    projects.trusted(chat.projectId)
    return sessions.acquire(chat, launch, (warm) => {
      // Chats may share a session, so the one to answer is whichever uses it at that moment.
      const user = () => warm().chat
      return {
        toolServers: features.flatMap((feature) => feature.launch?.toolServers?.(user) ?? []),
        event: (event) => this.#onEvent(warm(), event),
        beforeTool: (use) => gate.beforeTool(user(), use),
        approve: (use, signal, cliReason) => gate.approve(user(), use, signal, cliReason),
        afterTool: (use) => gate.afterRun(user(), use),
        approvePlan: (plan, signal) => approvePlan(user(), plan, signal),
        askQuestions: (questions, signal) => askQuestions(user(), questions, signal),
        trace: (line) => void user().emit('trace', line),
      }
    })
  }

  async #dispatch(chat: Chat, turn: Turn, { session }: WarmProcess): Promise<void> {
    try {
      const replays = turn.isFreshStart || (chat.stored.data.replaysTranscript && !chat.field('session_id'))
      const { name, supports } = chat.backend
      if (replays && !turn.isFreshStart && supports.forks !== 'anywhere')
        turn.note(`${name} cannot fork a session at this point. A new one was started from the transcript.`)
      const context: ContextPart[] = [replays ? replayOf(chat) : '']
      for (const feature of this.services.features)
        context.push((await feature.turn?.context?.(chat, turn)) ?? '')
      // Saved first, or it would be delivered again after a crash.
      if (turn.message && isDelivery(turn.message)) await chat.file.save()
      if (turn.stopped.aborted || !turn.message) return await this.#finish(chat, turn, { outcome: 'stopped' })
      turn.session = session
      session.send(promptOf(chat, turn.message, context), chat.turnSettings)
      // This writes to disk, so it is put off until the prompt is out. It still runs before any tool call is answered.
      setImmediate(
        () => chat.turn && void guarded(() => this.services.gate.claudeSettings.agentsAreWorking()),
      )
    } catch (error) {
      await this.#finish(chat, turn, { outcome: 'failed', error: messageOf(error) })
    }
  }

  #onEvent(warm: WarmProcess, event: AgentEvent): void {
    const { chat } = warm
    // A turn that the CLI began while the last one's footers were being written waits for them.
    if (chat.turn?.isEnding) return void chat.once('turnEnded', () => this.#onEvent(warm, event))
    if (event.type === 'unprompted' && !chat.turn) {
      chat.turn = Object.assign(new Turn(chat, undefined, this.services.settings), { session: warm.session })
      chat.stored.saveOrHold({ turnOpen: true, failed: false })
      void guarded(() => this.services.gate.claudeSettings.agentsAreWorking())
    }
    for (const feature of this.services.features) feature.turn?.event?.(chat, event)
    if (event.type !== 'turn-end') return applyEvent(warm, event)

    const { turn } = chat
    if (turn?.session !== warm.session) return
    const lost = event.outcome === 'done' && lostWakeUps(warm)
    if (lost) turn.note(lost)
    const startsAfresh = event.sessionLost && !turn.isFreshStart && !turn.stopped.aborted
    inBackground(
      'Finishing a turn',
      startsAfresh ? this.#startAfresh(chat, turn) : this.#finish(chat, turn, event),
    )
  }

  async #startAfresh(chat: Chat, turn: Turn): Promise<void> {
    Object.assign(turn, { isFreshStart: true, session: undefined })
    chat.setFields({ session_id: '~', forked_from: undefined })
    const { id, name } = chat.backend
    const earlier = chat.sidecar.turns.findLast(({ sessionId }) => sessionId)?.agent ?? id
    turn.note(
      earlier === id
        ? `${name} no longer has this chat's session. A new one was started from the transcript.`
        : `${name} takes over from here, and was given the conversation so far.`,
    )
    try {
      await this.#dispatch(chat, turn, await this.#acquire(chat))
    } catch (error) {
      await this.#finish(chat, turn, { outcome: 'failed', error: messageOf(error) })
    }
  }

  async #finish(chat: Chat, turn: Turn, given: TurnEnd): Promise<void> {
    const { features, sessions, gate } = this.services
    const end: TurnEnd = turn.stopped.aborted ? { ...given, outcome: 'stopped', error: undefined } : given
    turn.isEnding = true
    for (const { id, parentId } of chat.running.values()) {
      const unfinished = { type: 'tool-end', id, output: 'Did not finish.', isError: true } as const
      if (!parentId) applyEvent({ chat }, unfinished)
      else if (end.outcome !== 'done') chat.running.delete(id)
    }
    turn.fold({ type: 'turn-end', ...end })
    const { outcome, usage, resumePoint } = end
    Object.assign(turn.record, { outcome, usage, resumePoint, sessionId: chat.field('session_id') })
    const requests: string[] = []
    for (const feature of features)
      await guarded(async () => requests.push((await feature.turn?.afterTurn?.(chat, turn, end)) ?? ''))
    turn.closeReply()
    await guarded(() => chat.file.save())
    // A stop during the after-turn step leaves the turn done, and still keeps the next one from starting.
    const goesOn = outcome === 'done' && !turn.stopped.aborted
    if (goesOn) this.#sendBack(chat, turn, requests.filter(Boolean))
    else await guarded(() => this.returnQueue(chat))

    chat.turn = undefined
    chat.permissions.onceGrants = []
    const identity = identityOf(chat.file.frontmatter)
    chat.stored.saveOrHold({
      turnOpen: false,
      failed: outcome === 'failed',
      unread: outcome !== 'stopped',
      identity,
    })
    for (const feature of features) void guarded(() => feature.turn?.ended?.(chat, turn, end))
    chat.emit('turnEnded')
    // A command in the background can still write settings.
    if (!sessions.all.some((warm) => warm.chat.turn || warm.session.hasBackgroundWork))
      void guarded(() => gate.claudeSettings.settle())
    sessions.reap()
    if (goesOn) inBackground('Sending a queued message', this.sendQueued(chat))
  }

  /** Puts what the after-turn step asked for at the head of the queue. */
  #sendBack(chat: Chat, { timesSentBack }: Turn, requests: string[]): void {
    if (requests.length === 0 || timesSentBack >= mostTimesSentBack) return
    const message = asMessage(notice(requests.join('\n\n')))
    this.#sentBack.set(chat, { id: message.id, times: timesSentBack + 1 })
    chat.stored.saveOrHold({ queue: [message, ...chat.stored.data.queue] })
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

function promptOf(chat: Chat, { id, text, prompt, typed, images }: Message, parts: ContextPart[]): Prompt {
  let context: string[] | undefined
  const subagent = chat.subagentId
  return {
    id,
    text: subagent ? `[Continuing subagent ${subagent}] ${prompt ?? text}` : (prompt ?? text),
    typed: typed && prompt === undefined,
    get context() {
      return (context ??= parts.flatMap((part) => (typeof part === 'string' ? part : part()) || []))
    },
    imagePaths: images.map((name) => chat.sidecar.imagePath(name)),
  }
}
