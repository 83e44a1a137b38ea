import { replyKeys } from '#core/chat/document'
import { parseReply } from '#core/chat/reply/reply-parts'
import { isCompactCommand } from '#core/chat/commands/slash'
import { timeOfStamp } from '#core/chat/time'
import type { Chat } from './chat'

const mostRepliesSearched = 20

/**
 * How large the conversation was when the model last read it, and when that was.
 * Undefined if there is no session, or it was compacted since.
 */
export function lastSize(chat: Chat): { tokens: number; at: number } | undefined {
  if (chat.field('session_id') === undefined) return undefined
  const { document } = chat.file
  const keys = replyKeys(document.headers())
  const replies = keys.flatMap((key, index) => (key ? [index] : [])).slice(-mostRepliesSearched)
  for (const index of replies.reverse()) {
    const [reply, message] = [document.section(index), document.section(index - 1)]
    const record = chat.sidecar.turns.findLast(({ key }) => key === keys[index])
    if (!reply || record?.compacted || (message && isCompactCommand(document.body(message)))) break
    const tokens = record?.usage?.context || tokensIn(document.body(reply))
    // Older files stamp only the message.
    const stamp = reply.header.stamp ?? message?.header.stamp
    if (tokens && stamp) return { tokens, at: timeOfStamp(stamp) }
  }
  return undefined
}

function tokensIn(reply: string): number | undefined {
  const footer = parseReply(reply).findLast((part) => part.kind === 'tokens')
  // Older files have only the rounded figure.
  const [, figure, unit] = /^context ([\d.]+)([kM]?)/.exec(footer?.text ?? '') ?? []
  return footer?.context ?? (figure ? Number(figure) * (unit === 'M' ? 1e6 : unit ? 1e3 : 1) : undefined)
}
