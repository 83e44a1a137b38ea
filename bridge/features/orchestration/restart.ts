import { notice } from '#core/chat/orchestration/delivery'
import { parseReply } from '#core/chat/reply/reply-parts'
import { limits } from '#core/protocol/limits'
import type { Chat } from '../../chats/chat'
import type { Chats } from '../../chats/chats'
import type { Message } from '../../chats/storage/stored-chat'
import { asMessage, isInTranscript } from '../../chats/messages'
import { lastReplyIn } from '../../chats/transcript'
import { amendWatch, watchersOf } from './watches'
import { orchestrationOf } from './stored'

const goOn = `A restart of Vibeward cut your last turn short. Commands that were running have ended, and approvals that were waiting were withdrawn. Check what was already done or sent before you repeat it, then go on.`

export const isResumption = ({ id }: Message) => id.startsWith('after ')

/**
 * Queues a "go on" message for a chat whose turn a bridge restart cuts short. Only chats that work with other chats go
 * on by themselves; any other waits for the person.
 */
export function resumeLater(chats: Chats, chat: Chat): void {
  const { sent, queue, watches = [], resumptions = 0, lastReceived } = orchestrationOf(chat.stored).data
  const { document } = chat.file
  const [last, opening] = [
    sent.at(-1),
    document.lastSection(({ kind, unsent }) => kind !== 'Assistant' && !unsent),
  ]
  const watchers = watchersOf(chats, chat.id)
  // A message that never reached the file is still queued, or was never taken.
  if (!last || !opening || !isInTranscript(chat, last.id) || queue.some(isResumption)) return
  if (watchers.length + watches.length === 0 && opening.header.kind === 'User') return

  const goesOn = resumptions < limits.resumptions
  for (const watcher of watchers)
    amendWatch(watcher, chat.id, { hasBegun: true, happened: goesOn ? 'resumed' : 'cut' })
  if (!goesOn) return

  const message = asMessage(notice(goOn), `after ${last.id}`)
  const { kind, from } = opening.header
  const reply = lastReplyIn(document)
  const hasSpoken =
    reply &&
    reply.from > opening.from &&
    parseReply(document.body(reply)).some((part) => part.kind !== 'error')
  if (!(hasSpoken || lastReceived === last.id) || !chat.field('session_id')) {
    const missed = document.message(opening).replace(/^/gm, '> ')
    message.prompt += `\n\nYou may not have got its message (${kind}${from ? ` from ${from}` : ''}):\n\n${missed}`
  }
  orchestrationOf(chat.stored).saveOrHold({ queue: [message, ...queue], resumptions: resumptions + 1 })
}
