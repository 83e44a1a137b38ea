import { randomUUID } from 'node:crypto'
import type { Approval, Ask } from '#core/chat/asks/asks'
import type { Chat } from '../../chats/chat'
import { confirm, stateOf } from '../../chats/views/chat-state'
import { editQueued, send } from '../../chats/views/sending'
import { follow } from '../command-results'
import { deliverWaitingContext } from '../context'
import type { Editor } from '../editor'
import { ensureTrusted } from '../trust'
import { alwaysInProject, chooseNumber, chooseRow, isAnswered, unconfirmedId } from './answers'
import type { ChatView } from './chat-view'

export const changedMeanwhile = 'That was already answered, or has changed. Look again.'
/** A draft is taken out only once its turn starts: a second press before that must not send it twice. */
const sending = new WeakMap<Chat, Promise<unknown>>()

/** Gives true if it answered an ask. */
export async function pressSend(
  editor: Editor,
  view: ChatView,
  row: number,
  askId?: string,
): Promise<boolean> {
  const { chat } = view
  const [ask] = chat.asks.all
  view.doublePresses.refuse('send', askId)
  if (ask) {
    if (ask.id !== askId && isAnswered(chat, ask)) throw new Error(changedMeanwhile)
    const hasChosen = ask.id === askId && !isAnswered(chat, ask) && chooseRow(chat, ask, row)
    if (hasChosen && !isAnswered(chat, ask)) return false
    await sendDraft(editor, view)
    return chat.asks.all[0] !== ask
  }

  for (let earlier; (earlier = sending.get(chat));) {
    await earlier
    if (chat.draft === '') return false
  }
  const queued = chat.draft === '' && stateOf(chat, editor.needs).queue.find(({ steering }) => !steering)
  if (queued && queued.held) await editQueued(chat, { messageId: queued.id, text: queued.text }, editor.needs)
  else if (queued && chat.turn) editor.needs.turns.steer(chat, queued.id)
  else await sendDraft(editor, view)
  return false
}

/** Gives true once the ask is answered in full. */
export async function pressOption(
  editor: Editor,
  view: ChatView,
  option: number,
  askId?: string,
): Promise<boolean> {
  const { chat } = view
  const [ask] = chat.asks.all
  const { unconfirmed } = stateOf(chat, editor.needs)
  view.doublePresses.refuse(`option ${option}`, askId)
  if (askId !== (ask?.id ?? unconfirmedId(unconfirmed))) throw new Error(changedMeanwhile)
  if (!ask) confirm(chat, editor.needs, unconfirmed, option === 1)
  else if (ask.kind === 'approval' && option === alwaysInProject) return allowAlways(editor, view, ask)
  else if (chooseNumber(chat, option)) return false
  else await sendDraft(editor, view)
  return ask !== undefined
}

/** False if the person leaves the prompt for a prefix. */
async function allowAlways(editor: Editor, { chat }: ChatView, ask: Approval & Ask): Promise<boolean> {
  const prefixes: string[] = []
  for (const offered of ask.prefixes ?? []) {
    const prefix = await editor.input('Always allow: ', offered)
    if (!prefix) return false
    prefixes.push(prefix)
  }
  chat.asks.answer(ask.id, { action: 'allow_for_project', prefixes: ask.prefixes && prefixes })
  return true
}

function sendDraft(editor: Editor, view: ChatView): Promise<void> {
  const { draft } = view.chat
  return sendText(editor, view.chat, draft, draft)
}

/** `base` is taken out of the draft. */
export async function sendText(editor: Editor, chat: Chat, text: string, base: string, choice?: string) {
  // Only awaited if trust is really missing. Any other wait before `sending` is set would let two key presses send the
  // same draft.
  if (text !== '' && !editor.needs.commands.typedIn(text) && !chat.project.trusted)
    await ensureTrusted(editor, chat.projectId)
  deliverWaitingContext(editor, chat)
  // Text from elsewhere, such as the debugger's request, is only ever a message.
  const mayAnswer = text === base
  const sent = send(chat, { messageId: randomUUID(), base, text, choice, mayAnswer }, editor.needs)
  sending.set(
    chat,
    sent.catch(() => {}),
  )
  const result = await sent.finally(() => sending.delete(chat))
  if (result.confirm) {
    const { question, choices } = result.confirm
    const chosen = await editor.select(question, choices)
    if (chosen) await sendText(editor, chat, text, base, chosen.id)
    return
  }
  if (base !== '') editor.viewOf(chat)?.forgetHistory()
  await follow(editor, result, { where: chat, name: editor.needs.commands.typedIn(text)?.command.name })
}
