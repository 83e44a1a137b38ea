import type { Chat } from './chat'
import type { Needs } from './kernel'
import { workTreeOf } from '../projects/locate'

/** A chat that moved during its turn still works where the turn began. */
function chatsIn(
  { chats, sessions }: Needs<'chats' | 'sessions'>,
  { projectId }: Chat,
  trees: string[],
): Chat[] {
  const isThere = (folder: string | undefined) =>
    folder !== undefined && trees.includes(workTreeOf(folder) ?? '')
  return chats.opened.filter(
    (chat) => chat.projectId === projectId && (isThere(chat.cwd) || isThere(sessions.of(chat)?.launch.cwd)),
  )
}

export function refuseWhileAtWork(
  needs: Needs<'chats' | 'sessions'>,
  chat: Chat,
  trees: string[],
  but?: Chat,
): void {
  const busy = chatsIn(needs, chat, trees).find(
    (each) => each !== but && (each.turn || each.running.size > 0),
  )
  if (!busy) return
  const who = busy === chat ? 'This chat' : `The chat ${busy.shownPath}`
  throw new Error(`${who} is still working in that folder. Wait for it, or stop it.`)
}

/** No turn starts in these trees until the step is over. */
export function whileIdle<Result>(
  needs: Needs<'chats' | 'sessions'>,
  chat: Chat,
  trees: string[],
  step: () => Promise<Result>,
) {
  const checked = () => {
    refuseWhileAtWork(needs, chat, trees)
    return step()
  }
  return chatsIn(needs, chat, trees).reduce((inner, each) => () => each.inOrder(inner), checked)()
}
