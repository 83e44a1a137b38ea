import { trimBlankLines } from '#core/chat/escape'
import type { SendResult } from '#core/protocol/chat-calls'
import { limits, refuseOver } from '#core/protocol/limits'
import type { Chat } from '../chat'
import { promptFor } from '../commands/prompts'
import type { Needs } from '../kernel'
import type { Message } from '../storage/stored-chat'
import { addMessage, waitingMessages, wasReceived } from '../messages'

export type SendNeeds = Needs<'commands' | 'turns' | 'deliveries' | 'environments' | 'features'>

interface Send {
  messageId: string
  /** The draft as the view last knew it; this much is taken out of the file's. */
  base: string
  text: string
  steer?: boolean
  choice?: string
  /** From a view where asks are answered in the draft. Elsewhere the text is only ever a message. */
  mayAnswer?: boolean
}

/** What the send key does, in every view: answer what is asked, run a command, queue, or start a turn. */
export async function send(
  chat: Chat,
  { messageId, base, text: typed, steer, choice, mayAnswer }: Send,
  needs: SendNeeds,
): Promise<SendResult> {
  const isOnlyImages = typed.trim() === '' && chat.stored.data.images.length > 0 && chat.asks.all.length === 0
  // The transcript needs words for it, as the file holds no images.
  const text = isOnlyImages ? '[Image]' : trimBlankLines(typed)
  const slash = needs.commands.typedIn(text)
  const takeDraft = () => chat.editDraft(base, '')
  const message = (): Message => ({
    id: messageId,
    kind: 'User',
    text,
    typed: true,
    images: chat.stored.data.images,
  })

  if (slash) {
    if (wasReceived(chat, messageId)) return {}
    // A command that fails leaves what was typed in place.
    const result = await needs.commands.run(chat, slash.command.name, slash.argument)
    if (!chat.turn) addMessage(chat, message())
    takeDraft()
    await chat.file.save()
    return result
  }

  return chat.inOrder(async () => {
    if (wasReceived(chat, messageId)) return {}
    const ask = mayAnswer ? chat.asks.all[0] : undefined
    const answer = ask && chat.asks.answerInDraft(ask, text)
    if (ask && answer) {
      const isMessageKept = chat.asks.isMessageBeside
      chat.asks.answer(ask.id, answer)
      if (isMessageKept) return {}
      // Text typed beside an approval stays in the draft. Beside a refusal it was sent as the reason.
      const isAllowing = 'action' in answer && answer.action.startsWith('allow')
      chat.editDraft(base, isAllowing ? (answer.message ?? '') : '')
      return {}
    }
    if (ask && text === '') throw new Error('Delete all but the option you choose, then send.')
    if (text === '') throw new Error('There is nothing to send. Type a message first.')

    const outgoing = { ...message(), prompt: await promptFor(needs, chat, text) }
    const keepDraft = () => chat.editDraft(base, text)
    const taken = () => {
      takeDraft()
      if (outgoing.images.length > 0) chat.stored.saveOrHold({ images: [] })
    }
    for (const feature of needs.features) {
      const result = await feature.turn?.beforeSend?.(chat, outgoing, { choice, takeDraft: taken, keepDraft })
      if (result) return result
    }
    needs.deliveries.budget.renew(chat)
    await needs.turns.submit(chat, outgoing, taken)
    if (steer) needs.turns.steer(chat, messageId)
    return {}
  })
}

/** A held message waits until it is given again without `held`. An empty text then takes it off the queue. */
export async function editQueued(
  chat: Chat,
  { messageId, text, held }: { messageId: string; text: string; held?: boolean },
  needs: SendNeeds,
): Promise<void> {
  refuseOver(limits.messageBytes, Buffer.byteLength(text), 'This message')
  // In order, so that an edit falls before or after the start of a turn, and never overtakes another.
  await chat.inOrder(async () => {
    const prompt = held ? undefined : await promptFor(needs, chat, text)
    if (!waitingMessages(chat).some(({ id }) => id === messageId) || chat.turn?.steering.has(messageId))
      throw new Error('That message has already been sent.')
    const queue = chat.stored.data.queue
      .map((message) => (message.id === messageId ? { ...message, text, prompt, held } : message))
      .filter((message) => message.held || message.text.trim() !== '')
    chat.stored.save({ queue })
  })
  if (!held) await needs.turns.sendQueued(chat)
}
