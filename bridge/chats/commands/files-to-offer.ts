import { listFiles } from '../../map/files/list-files'
import { displayPath, isInside } from '../../base/paths'
import type { Chat } from '../chat'
import type { Needs } from '../kernel'

const keptMs = 2000
/** Worktrees are many and short-lived, so their lists are kept for a burst of typing instead of being watched. */
const recent = new Map<string, Promise<string[]>>()

/** The files to offer in a chat: its worktree's, else its project's, from its working directory. */
export async function filesFor(
  { projectFiles }: Needs<'projectFiles'>,
  chat: Chat,
): Promise<readonly string[]> {
  const worktree = chat.permissions.mayRunInFolder ? chat.worktree : undefined
  const files = await (worktree ? recentFilesOf(worktree) : projectFiles.list(chat.projectId))
  const [tree, { cwd }] = [worktree ?? chat.project.path, chat]
  if (cwd === tree || !isInside(tree, cwd)) return files
  const down = `${displayPath(tree, cwd)}/`
  const up = down.replace(/[^/]+/g, '..')
  return files.map((file) => (file.startsWith(down) ? file.slice(down.length) : up + file))
}

function recentFilesOf(tree: string): Promise<string[]> {
  const files =
    recent.get(tree) ?? listFiles(tree).finally(() => setTimeout(() => recent.delete(tree), keptMs).unref())
  recent.set(tree, files)
  return files
}
