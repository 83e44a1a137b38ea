import { existsSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { isLinkedWorktree } from '../../map/files/ignore-rules'
import { workTreeOf } from '../../projects/locate'
import { displayPath, isInside } from '../../base/paths'
import type { Chat } from '../../chats/chat'

/** The folder of the linked worktree that a chat runs in. Runs no git. */
export function worktreeOf(chat: Chat): string | undefined {
  const tree = workTreeOf(chat.cwd)
  return tree && !isInside(tree, chat.project.path) && isLinkedWorktree(tree) ? tree : undefined
}

/** From its next turn on. Context entries follow, or the agent would be shown the other tree's files. */
export function moveChat(chat: Chat, to: string, from = worktreeOf(chat) ?? chat.project.path): void {
  const root = chat.project.path
  const context = chat.memory.data.context.map((entry) => {
    const path = resolve(root, entry.path)
    const twin = join(to, relative(from, path))
    return isInside(from, path) && existsSync(twin) ? { ...entry, path: displayPath(root, twin) } : entry
  })
  chat.setFields({ working_dir: displayPath(chat.root, to) })
  chat.remember({ context })
}
