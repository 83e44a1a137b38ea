import { existsSync } from 'node:fs'
import type { Unreadable } from '#core/protocol/history-calls'
import { messageOf } from '#core/text/message-of'
import type { Backend } from '../../agents/backend'
import { backends, findExecutable } from '../../agents/backends'
import type { History, HistoryPlace, PastConversation } from '../../agents/history'
import { Git } from '../../git/git'
import { pacer } from '../../base/pacer'
import { isRepositoryRoot } from '../../projects/locate'
import { isInside, realPath } from '../../base/paths'
import type { Needs } from '../../chats/kernel'
import { readHead } from '../../chats/storage/library'
import { ownSessions } from './own-sessions'

export type HistoryNeeds = Needs<'dataFolder' | 'chats' | 'projects' | 'settings' | 'environments'>

/** In a chat's frontmatter: the `key` of the conversation that it was made from. */
export const importedKey = 'imported_from'

export interface OfferedConversation extends PastConversation {
  key: string
  backend: Backend
}

interface FoundConversations {
  /** Newest first. */
  offered: OfferedConversation[]
  importedBefore: number
  unreadable: Unreadable[]
}

/** Finds the project's conversations that are no chats yet. They can be read until `use` is done. */
export async function withPastConversations<Result>(
  needs: HistoryNeeds,
  projectId: string,
  use: (found: FoundConversations) => Result | Promise<Result>,
): Promise<Result> {
  const place = await historyPlaceOf(needs, projectId)
  const { imported, own } = await knownSessions(needs, projectId)
  const found: FoundConversations = { offered: [], importedBefore: 0, unreadable: [] }
  const opened: History[] = []

  async function search(backend: Backend): Promise<void> {
    const executable = () => findExecutable(backend, needs.settings, place.environment)
    const history = await backend.history({ ...place, executable })
    opened.push(history)
    const keys = new Set<string>()
    for await (const entry of history.list()) {
      if ('problem' in entry) found.unreadable.push({ what: entry.path, problem: entry.problem })
      else if (!own.has(entry.sessionId)) {
        const key = `${backend.id}/${entry.sessionId}`
        if (keys.has(key)) continue
        keys.add(key)
        const opening = entry.opening.slice(0, 400).replace(/\s+/g, ' ').slice(0, 140)
        if (imported.has(key)) found.importedBefore++
        else found.offered.push({ ...entry, opening, key, backend })
      }
    }
  }

  try {
    await Promise.all(
      backends.map((backend) =>
        search(backend).catch((error: unknown) =>
          found.unreadable.push({ what: backend.name, problem: messageOf(error) }),
        ),
      ),
    )
    found.offered.sort((a, b) => b.updatedAt - a.updatedAt)
    return await use(found)
  } finally {
    await Promise.all(opened.map((history) => history.close()))
  }
}

async function historyPlaceOf(
  { projects, environments }: HistoryNeeds,
  projectId: string,
): Promise<Omit<HistoryPlace, 'executable'>> {
  const root = projects.trusted(projectId).path
  const environment = await environments.of(root)
  const listed = isRepositoryRoot(root)
    ? await new Git(root, environment).text(['worktree', 'list', '--porcelain'])
    : ''
  const folders = [root, ...[...listed.matchAll(/^worktree (.+)/gm)].map(([, path = root]) => path)]
  const answers = new Map<string, boolean>()
  function isInProject(cwd: string): boolean {
    if (!folders.some((folder) => isInside(folder, realPath(cwd) ?? cwd))) return false
    // A project of its own may lie inside this one.
    return !existsSync(cwd) || (projects.containing(cwd)?.id ?? projectId) === projectId
  }
  return {
    environment,
    folders,
    isInProject: (cwd) => answers.get(cwd) ?? answers.set(cwd, isInProject(cwd)).get(cwd) === true,
  }
}

/**
 * The sessions that are chats already. Chat files are read as well as our log, since vibing.nvim wrote some, and the
 * data folder may be new.
 */
async function knownSessions({ chats: { library }, dataFolder }: HistoryNeeds, projectId: string) {
  const imported = new Set<string | undefined>()
  const own = new Set<string | undefined>(
    ownSessions(dataFolder)
      .read()
      .map(({ id }) => id),
  )
  const pace = pacer()
  for (const stored of library.chatsOf(projectId)) {
    const { frontmatter } = readHead(library.pathOf(stored))
    imported.add(frontmatter.text(importedKey))
    // Until its first message, a fork names its source's session.
    if (!frontmatter.has('forked_from')) own.add(frontmatter.text('session_id'))
    await pace()
  }
  return { imported, own }
}
