import { readAnswer } from '#core/chat/asks/ask-block'
import { readDraft } from '#core/chat/edits'
import { trimBlankLines } from '#core/chat/escape'
import type { SendResult } from '#core/protocol/chat-calls'
import type { Chat } from '../chat'
import { promptFor } from '../commands/prompts'
import type { Needs } from '../kernel'
import type { Message } from '../storage/stored-chat'
import { addMessage, wasReceived } from '../messages'

export type SendNeeds = Needs<'commands' | 'turns' | 'deliveries' | 'environments' | 'features'>

interface Send {
  messageId: string
  /** The draft as the view last knew it; this much is taken out of the file's. */
  base: string
  text: string
  steer?: boolean
  choice?: string
}

/** What the send key does, in every view: answer what is asked, run a command, queue, or start a turn. */
export async function send(
  chat: Chat,
  { messageId, base, text: typed, steer, choice }: Send,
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
    const [ask] = chat.asks.all
    const answer = ask && readAnswer(ask, readDraft(chat.file.document).block, text)
    if (ask && answer) {
      chat.asks.answer(ask.id, answer)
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
