import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { linksIn, withLink } from '#core/chat/orchestration/tree'
import { expandHome } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import type { Chats } from '../../chats/chats'
import { chainAbove } from '../../chats/deliveries/loop-budget'

const names = (chat: Chat) => (link: string) =>
  resolve(chat.project.path, expandHome(link)) === chat.file.path

/**
 * Whether `target` orchestrates `sender`, directly or not. A message to such a chat is a report and adds no link, so
 * links never form a cycle.
 */
export function isAbove(chats: Chats, target: Chat, sender: Chat): boolean {
  if (chainAbove(chats, sender.stored).includes(target.stored)) return true
  if (chainAbove(chats, target.stored).includes(sender.stored)) return false
  return linksIn(sender.file.frontmatter, 'orchestrated_by').some(({ path }) => names(target)(path))
}

/** Records on both sides, and in both files, that one chat orchestrates another. */
export async function link(orchestrator: Chat, worker: Chat, task: string | undefined): Promise<void> {
  const { orchestrators = [] } = worker.stored.data
  if (!orchestrators.includes(orchestrator.id))
    worker.stored.save({ orchestrators: [...orchestrators, orchestrator.id] })
  await Promise.all([
    writeLink(orchestrator, 'orchestrated', worker, task?.replace(/\s+/g, ' ').trim() || undefined),
    writeLink(worker, 'orchestrated_by', orchestrator, undefined),
  ])
}

async function writeLink(chat: Chat, key: string, other: Chat, task: string | undefined): Promise<void> {
  const before = chat.file.frontmatter.items(key) ?? []
  const after = withLink(before, { path: other.shownPath, task }, names(other))
  if (isDeepStrictEqual(before, after)) return
  chat.setFields({ [key]: after })
  await chat.file.save()
}
