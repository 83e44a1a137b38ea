import { chatMessage } from '#core/chat/orchestration/delivery'
import { trimBlankLines } from '#core/chat/escape'
import { limits, refuseOver } from '#core/protocol/limits'
import type { Chat } from '../../chats/chat'
import type { Engine } from '../../chats/engine'
import { askPerson, powersBeyond } from './authority'
import { asMessage, deliveriesFor, isParked } from './post'
import { amendWatch, isAbove, labelOf, link, watchesWith, watchOf } from './ties'

const roomForNotices = 0.5 * 1024 * 1024

interface Outgoing {
  text: string
  task?: string
  queueIfBusy?: boolean
}

/** Gives why the message was queued, if it was. Once this settles, the message survives a crash. */
export async function sendToChat(
  engine: Engine,
  sender: Chat,
  target: Chat,
  { text, task, queueIfBusy }: Outgoing,
): Promise<string | undefined> {
  const { chats, orchestration } = engine
  const { post, budgets } = orchestration
  if (target === sender) throw new Error('That is this chat. Name another one; nvim_chat_list shows them.')
  if (text.trim() === '') throw new Error('The message is empty.')
  const isReport = isAbove(chats, target, sender)
  const kind = isReport ? 'Report' : 'Request'
  const label = labelOf(engine, target, sender.memory)
  const message = asMessage(chatMessage(kind, sender.shownPath, label, trimBlankLines(text)))

  const whyWait = (): string | undefined => {
    for (const chat of [sender, target]) orchestration.refuseIfCancelled(chat)
    const waiting = deliveriesFor(target)
    const bytes = [...waiting, message].reduce((sum, each) => sum + Buffer.byteLength(each.prompt ?? ''), 0)
    refuseOver(limits.messageBytes - roomForNotices, bytes, 'With what already waits there, this message')
    if (waiting.length >= limits.queuedDeliveries)
      throw new Error(`${waiting.length} messages already wait for ${target.shownPath}, which is the limit.`)
    const why = whyBusy(engine, target)
    if (why && !queueIfBusy) throw new Error(`${why} Send it again with queue_if_busy to have it wait.`)
    return why
  }

  whyWait()
  // A chat that waits for this one's answer has asked to hear it.
  const wider = isReport && watchOf(target.memory, sender.id) ? [] : powersBeyond(engine, sender, target)
  if (wider.length > 0) {
    const reason = `That chat may do more than this one: it ${wider.join(', ')}.`
    await askPerson(engine, sender, 'MessageToWiderChat', { chat: target.shownPath, message: text }, reason)
    whyWait()
  }
  try {
    // Messages that wait together start one turn.
    if (deliveriesFor(target).length === 0) budgets.spendOnMessage(sender, target)
  } catch (error) {
    if (isReport) amendWatch(chats, target.memory, sender.id, { happened: 'unheard' })
    throw error
  }
  if (!isReport) await link(sender, target, task)

  // Nothing is awaited from here until the message is stored or on its way.
  const why = whyWait()
  const before = watchOf(sender.memory, target.id)
  if (!isReport) {
    const watch = { ...before, id: target.id, path: target.shownPath, hasBegun: true, hasReported: false }
    sender.remember({ watches: watchesWith(sender.memory, target.id, watch) })
    post.expect(sender.id)
  }
  try {
    if (why) target.remember({ queue: [...target.memory.data.queue, message] })
    else await post.start(target, () => message)
  } catch (error) {
    if (!isReport) sender.memory.note({ watches: watchesWith(sender.memory, target.id, before) })
    throw error
  }
  if (isReport) amendWatch(chats, target.memory, sender.id, { hasReported: true })
  post.expect(target.id)
  post.tryAgain()
  return why
}

function whyBusy({ orchestration: { workload } }: Engine, target: Chat): string | undefined {
  if (target.turn || workload.starting.has(target.id))
    return `${target.shownPath} is busy (${target.status}).`
  if (isParked(target.memory)) return `${target.shownPath} waits for a usage limit to reset.`
  if (deliveriesFor(target).length > 0) return `Other messages already wait for ${target.shownPath}.`
  return workload.whyFull()
}
