import { chatMessage } from '#core/chat/orchestration/delivery'
import { trimBlankLines } from '#core/chat/escape'
import { limits, refuseOver } from '#core/protocol/limits'
import type { Chat } from '../../chats/chat'
import { permissionsBeyond } from './authority'
import { deliveriesFor } from '../../chats/messages'
import { refuseIfCancelled } from './cancelling'
import { isAbove, link } from './links'
import type { OrchestrationNeeds } from './needs'
import { amendWatch, setWatch, watchOf } from './watches'

const roomForNotices = 0.5 * 1024 * 1024

interface Outgoing {
  text: string
  task?: string
  queueIfBusy?: boolean
}

/**
 * Sends or queues a message, and gives the reason if it was queued. Once this settles, the message survives a crash.
 */
export async function sendToChat(
  needs: OrchestrationNeeds,
  sender: Chat,
  target: Chat,
  { text, task, queueIfBusy }: Outgoing,
): Promise<string | undefined> {
  const { chats, addresses, deliveries, gate } = needs
  if (target === sender) throw new Error('That is this chat. Name another one; nvim_chat_list shows them.')
  if (text.trim() === '') throw new Error('The message is empty.')
  const isReport = isAbove(chats, target, sender)
  const kind = isReport ? 'Report' : 'Request'
  const label = addresses.labelOf(target, sender.stored)
  const message = chatMessage(kind, sender.shownPath, label, trimBlankLines(text))

  const whyWait = (): string | undefined => {
    for (const chat of [sender, target]) refuseIfCancelled(chat)
    const waiting = deliveriesFor(target)
    const bytes = [...waiting, message].reduce((sum, each) => sum + Buffer.byteLength(each.prompt ?? ''), 0)
    refuseOver(limits.messageBytes - roomForNotices, bytes, 'With what already waits there, this message')
    if (waiting.length >= limits.queuedDeliveries)
      throw new Error(`${waiting.length} messages already wait for ${target.shownPath}, which is the limit.`)
    const why = deliveries.whyWait(target)
    if (why && !queueIfBusy) throw new Error(`${why} Send it again with queue_if_busy to have it wait.`)
    return why
  }

  whyWait()
  // A report that its receiver is waiting for goes through, even if the receiver may do more than the sender.
  const wider = isReport && watchOf(target.stored, sender.id) ? [] : permissionsBeyond(needs, sender, target)
  if (wider.length > 0) {
    const reason = `That chat may do more than this one: it ${wider.join(', ')}.`
    await gate.askPerson(sender, 'MessageToWiderChat', { chat: target.shownPath, message: text }, reason)
    whyWait()
  }
  try {
    // Messages that wait together start one turn.
    if (deliveriesFor(target).length === 0) deliveries.budget.spendOnMessage(sender, target)
  } catch (error) {
    if (isReport) amendWatch(target.stored, sender.id, { happened: 'unheard' })
    throw error
  }
  if (!isReport) await link(sender, target, task)

  // Nothing is awaited from here until the message is stored or on its way.
  const why = whyWait()
  const before = watchOf(sender.stored, target.id)
  if (!isReport) {
    const watch = { ...before, id: target.id, path: target.shownPath, hasBegun: true, hasReported: false }
    setWatch(sender.stored, target.id, watch, 'save')
    deliveries.expect(sender.id)
  }
  try {
    if (why) deliveries.queue(target, message)
    else await deliveries.deliverNow(target, message)
  } catch (error) {
    if (!isReport) setWatch(sender.stored, target.id, before)
    throw error
  }
  if (isReport) amendWatch(target.stored, sender.id, { hasReported: true })
  deliveries.tryAgain()
  return why
}
