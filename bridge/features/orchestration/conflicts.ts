import { existsSync } from 'node:fs'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { messageOf } from '#core/text/message-of'
import { refOf, Repository, repositoryOf, type Worktree } from '../../git/worktrees/repository'
import { entriesIn } from '../../git/worktrees/listings'
import { workTreeOf } from '../../projects/locate'
import type { OrchestrationNeeds } from './needs'

interface Conflicts {
  /** With several, each worktree was compared with its own. */
  base?: string
  conflicts: { file: string; chats: ChatSummary[] }[]
  skipped: { chat: ChatSummary; reason: string }[]
  warning?: string
}

/** Files that have changed against their base in two or more chats' worktrees, committed or not. */
export async function conflictsAmong(
  needs: OrchestrationNeeds,
  projectId: string,
  chats: (ChatSummary & { cwd: string })[],
): Promise<Conflicts> {
  if (!needs.projects.trusted(projectId).isRepository)
    return { conflicts: [], skipped: [], warning: 'This project is not a git repository.' }
  const repository = await repositoryOf(needs, projectId)
  const all = await repository.worktrees()
  const isIn = ({ path }: Worktree, { cwd }: { cwd: string }) => existsSync(cwd) && workTreeOf(cwd) === path
  const skipped: Conflicts['skipped'] = chats
    .filter((chat) => !all.some((worktree) => isIn(worktree, chat)))
    .map((chat) => ({ chat, reason: `${chat.cwd} is gone, or is no worktree of this project.` }))

  const bases = new Set<string>()
  const byFile = new Map<string, ChatSummary[][]>()
  for (const worktree of all) {
    const inTree = chats.filter((chat) => isIn(worktree, chat))
    if (worktree.isMain || inTree.length === 0) continue
    try {
      const base = await repository.baseOf(worktree)
      bases.add(base)
      for (const file of await changedIn(repository, worktree, base))
        byFile.set(file, [...(byFile.get(file) ?? []), inTree])
    } catch (error) {
      skipped.push(...inTree.map((chat) => ({ chat, reason: messageOf(error) })))
    }
  }
  const shared = [...byFile].filter(([, trees]) => trees.length > 1)
  const conflicts = shared.map(([file, trees]) => ({ file, chats: trees.flat() }))
  return { base: [...bases].join(', ') || undefined, conflicts, skipped }
}

async function changedIn(repository: Repository, { path }: Worktree, base: string): Promise<Set<string>> {
  const git = repository.in(path)
  const lists = await Promise.all([
    git.text(['diff', '--name-only', '-z', '--no-renames', '--merge-base', refOf(base), '--']),
    git.text(['ls-files', '-z', '--others', '--exclude-standard']),
  ])
  return new Set(entriesIn(lists.join('')))
}
