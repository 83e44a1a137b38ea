import { replyKeys } from '#core/chat/document'
import { trimBlankLines, unescapeText } from '#core/chat/escape'
import { limits, refuseOver } from '#core/protocol/limits'
import type { Clipping } from '#core/rules/origin'
import type { Chat } from '../../chats/chat'

/**
 * Selected text of a chat, to be made into a node. Its origin is the reply that it is in or, for a message, the reply
 * that answers it.
 */
export function clippingOf(
  { id, projectId, file: { document } }: Chat,
  row: number,
  picked: string,
): Clipping {
  const text = unescapeText(trimBlankLines(picked))
  if (text === '') throw new Error('Select some text in the chat first.')
  refuseOver(limits.nodeBytes, Buffer.byteLength(text), 'This text')
  const line = document.text.line(Math.min(row + 1, document.text.lines))
  const at = document.sections().findLastIndex(({ from }) => from <= line.from)
  const keys = replyKeys(document.headers())
  const turn = keys.slice(Math.max(0, at)).find(Boolean) ?? keys.findLast(Boolean) ?? ''
  return { projectId, text, origin: { chatId: id, turn } }
}
