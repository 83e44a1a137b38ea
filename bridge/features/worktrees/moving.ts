import { z } from 'zod'
import { displayPath } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import type { Chats } from '../../chats/chats'
import { StoredChat } from '../../chats/storage/stored-chat'

export const worktreeNewsOf = StoredChat.slice({
  /** What became of its worktree, which the agent has yet to be told. */
  worktreeNews: z.string().optional(),
})

/** The chat works in the other folder from its next turn on. */
export function moveChat(
  chats: Chats,
  chat: Chat,
  to: string,
  from = chat.worktree ?? chat.project.path,
): void {
  chat.setFields({ working_dir: displayPath(chat.root, to) })
  chats.emit('changedTree', chat, from, to)
}
