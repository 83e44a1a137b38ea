import { titleOfChat } from '#core/chat/titles'
import type { Chat } from '../chats/chat'
import { describeAsk } from '#core/chat/asks/describe-ask'
import { lostChatsNews } from '#core/chat/commands/lost-chats'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { overlapWords, readyForReview, workWords } from '#core/worktrees/work'
import type { Editor } from './editor'

const isWaiting = ({ asks }: Chat) => asks.all.length > 0
const isResponding = ({ status }: Chat) => status === 'responding'

/** Keeps the statusline told how many chats wait or work, in any project. */
export function showAttention({ needs: { chats }, link }: Editor): void {
  let shown = ''
  function update(): void {
    const words = (word: string, { length }: Chat[]) => (length > 0 ? `${length} ${word}` : '')
    const attention = {
      waiting: words('waiting', chats.opened.filter(isWaiting)),
      responding: words('responding', chats.opened.filter(isResponding)),
    }
    if (JSON.stringify(attention) !== shown) link.tell('statusline.set_attention', attention)
    shown = JSON.stringify(attention)
  }
  update()
  chats.on('summary', update).on('removed', update)
  link.closed.addEventListener('abort', () => chats.off('summary', update).off('removed', update))
}

/** Says when chat files of its project have gone missing, and again only if more go. */
export function offerLostChats(editor: Editor): void {
  const { chats, copies } = editor.needs
  let told = 0
  function look(): void {
    const project = editor.knownProject()
    const lost = project ? copies.lostIn(project.id).length : 0
    if (lost > told) editor.notify(`${lostChatsNews(lost)} Run :VibingRecoverChats.`)
    told = lost
  }
  look()
  chats.on('filesCameOrWent', look)
  editor.link.closed.addEventListener('abort', () => chats.off('filesCameOrWent', look))
}

/** Picks one of the chats that wait for the person, in any project, and shows it. A worker may have no window. */
export async function openInbox(editor: Editor): Promise<void> {
  const { chats, projects } = editor.needs
  const nameOf = (chat: ChatSummary) => `[${projects.get(chat.projectId).name}] ${titleOfChat(chat, '')}`
  const asking = chats.opened.filter(isWaiting).map(({ stored, asks }) => {
    const chat = chats.summarize(stored)
    const asked = asks.all.map(describeAsk).join(' ').slice(0, 80)
    return { id: chat.id, label: `${nameOf(chat)}${chat.branch ? ` (${chat.branch})` : ''}: ${asked}` }
  })
  const onBranches = chats.library
    .all()
    .filter((stored) => chats.addedToSummary(stored).work && chats.library.isThere(stored))
  const ready = readyForReview(onBranches.map((stored) => chats.summarize(stored))).map((chat) => ({
    id: chat.id,
    label: [
      `${nameOf(chat)}: Ready for review`,
      workWords(chat),
      ...(chat.work ? overlapWords(chat.work) : []),
    ].join(' · '),
  }))
  if (asking.length + ready.length === 0) return editor.notify('Nothing waits for you.')
  const chosen = await editor.select('Waiting for you', [...asking, ...ready])
  if (chosen) await editor.openChat(chosen.id)
}
