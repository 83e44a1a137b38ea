import { randomUUID } from 'node:crypto'
import { addSection } from '#core/chat/edits'
import { trimBlankLines } from '#core/chat/escape'
import { stampOf } from '#core/chat/time'
import type { Chat } from './chat'
import type { ChatFields, Message } from './storage/stored-chat'
import type { Delivery } from '#core/chat/orchestration/delivery'

const mostIdsKept = 50

const countStamped = ({ file }: Chat, stamp: string) =>
  file.document.headers().filter((header) => header.stamp === stamp && header.kind !== 'Assistant').length

/**
 * Writes a message into the transcript. Its id and the place of its section are stored first, so that after a crash
 * between the two writes `isInTranscript` can still tell whether it got there.
 */
export function addMessage(
  chat: Chat,
  { id, kind, from, text }: Message,
  alsoSave: Partial<ChatFields> = {},
): void {
  const stamp = stampOf(new Date())
  const nth = countStamped(chat, stamp) + 1
  // Drop any entry that claims this same section: a crash kept its message out of the file.
  const earlier = chat.stored.data.sent.filter((other) => other.stamp !== stamp || other.nth < nth)
  const sent = [...earlier.slice(1 - mostIdsKept), { id, stamp, nth }]
  chat.stored.save({ ...alsoSave, sent })
  chat.file.edit(addSection(chat.file.document, { kind, stamp, from }, text))
}

export function isInTranscript(chat: Chat, messageId: string): boolean {
  const sent = chat.stored.data.sent.findLast(({ id }) => id === messageId)
  return sent !== undefined && countStamped(chat, sent.stamp) >= sent.nth
}

export function wasReceived(chat: Chat, messageId: string): boolean {
  const { queue, returned = [] } = chat.stored.data
  return (
    queue.some(({ id }) => id === messageId) ||
    returned.includes(messageId) ||
    isInTranscript(chat, messageId)
  )
}

/** Only once the file is saved may a message leave the queue, or a crash could lose it. */
export async function saveAndDequeue(chat: Chat): Promise<void> {
  const written = chat.stored.data.queue.filter(({ id }) => isInTranscript(chat, id)).map(({ id }) => id)
  await chat.file.save()
  if (written.length > 0)
    chat.stored.saveOrHold({ queue: chat.stored.data.queue.filter(({ id }) => !written.includes(id)) })
  chat.changed()
}

/** From another chat or from Vibeward. These wait until the person's own have gone out. */
export const isDelivery = ({ kind }: Message) => kind !== 'User'

export const asMessage = (delivery: Delivery, id: string = randomUUID()): Message => ({
  ...delivery,
  id,
  typed: false,
  images: [],
})

export function waitingMessages(chat: Chat): Message[] {
  return chat.stored.data.queue.filter(({ id }) => !isInTranscript(chat, id))
}

export const deliveriesFor = (chat: Chat) => waitingMessages(chat).filter(isDelivery)

/** A queued message of the person's that is sent as soon as the chat is idle. */
export const isDue = ({ typed, held }: Message) => typed && !held

export function holdQueue({ stored }: Chat): void {
  if (stored.data.queue.some(isDue))
    stored.save({ queue: stored.data.queue.map((each) => (isDue(each) ? { ...each, held: true } : each)) })
}

export async function returnQueueToDraft(chat: Chat): Promise<void> {
  const own = waitingMessages(chat).filter(isDue)
  if (own.length === 0) return
  const { draft } = chat
  // A crash may have come between the two writes below, or before the last message left the saved draft.
  const isBack = (text: string) => `\n\n${draft}\n\n`.includes(`\n\n${text}\n\n`)
  chat.returnedTexts = own.map(({ text }) => trimBlankLines(text))
  const texts = chat.returnedTexts.filter((text) => !isBack(text))
  if (texts.length > 0) chat.editDraft(draft, [...texts, draft].join('\n\n'))
  const { queue, images } = chat.stored.data
  await chat.file.save()
  const returned = new Set(own.map(({ id }) => id))
  chat.stored.save({
    queue: chat.stored.data.queue.filter(({ id }) => !returned.has(id)),
    returned: [...(chat.stored.data.returned ?? []), ...returned].slice(-mostIdsKept),
    images: [...images, ...queue.filter(({ id }) => returned.has(id)).flatMap((message) => message.images)],
  })
}
