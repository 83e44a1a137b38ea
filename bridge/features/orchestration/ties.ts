import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { chatLabel } from '#core/chat/orchestration/delivery'
import { linksIn, withLink } from '#core/chat/orchestration/tree'
import { expandHome } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import { bufnrOf } from '../../chats/chat-numbers'
import type { Chats } from '../../chats/chats'
import type { Engine } from '../../chats/engine'
import type { ChatMemory, Memory, Watch } from '../../chats/storage/chat-memory'

// Links in a file are for people to read. What a chat may do to another follows from these memories alone.

export type Services = Pick<
  Engine,
  'chats' | 'turns' | 'sessions' | 'settings' | 'gate' | 'editors' | 'projects'
>

/** Whether or not the chat is open. */
export function note(chats: Chats, memory: ChatMemory, changes: Partial<Memory>): void {
  memory.note(changes)
  chats.ifOpen(memory.id)?.changed()
}

export function labelOf({ editors }: Services, reader: Chat, other: ChatMemory): string {
  return chatLabel(other.data.path, bufnrOf({ chat: reader, editors }, other))
}

/** The chat itself, then those that drive it, and so on upward. */
export function lineOf({ library }: Chats, memory: ChatMemory): ChatMemory[] {
  const line = new Set([memory])
  for (const { data } of line)
    for (const driver of (data.drivers ?? []).flatMap((id) => library.withId(id) ?? [])) line.add(driver)
  return [...line]
}

export function watchOf({ data }: ChatMemory, workerId: string): Watch | undefined {
  return data.watches?.find(({ id }) => id === workerId)
}

export function watchersOf({ library }: Chats, workerId: string): ChatMemory[] {
  return library.memories().filter((memory) => watchOf(memory, workerId))
}

/** A chat's watches with this one replaced or, if undefined, taken out. */
export function watchesWith({ data }: ChatMemory, workerId: string, watch: Watch | undefined): Watch[] {
  return [...(data.watches ?? []).filter(({ id }) => id !== workerId), ...(watch ? [watch] : [])]
}

/** Leaves a chat that does not watch the worker as it is. */
export function amendWatch(
  chats: Chats,
  watcher: ChatMemory,
  workerId: string,
  changes: Partial<Watch>,
): void {
  const watch = watchOf(watcher, workerId)
  if (watch && !isDeepStrictEqual(watch, { ...watch, ...changes }))
    note(chats, watcher, { watches: watchesWith(watcher, workerId, { ...watch, ...changes }) })
}

const names = (chat: Chat) => (link: string) =>
  resolve(chat.project.path, expandHome(link)) === chat.file.path

/** A message upward is a report: it adds no link, so chats cannot make a cycle. */
export function isAbove(chats: Chats, target: Chat, sender: Chat): boolean {
  if (lineOf(chats, sender.memory).includes(target.memory)) return true
  if (lineOf(chats, target.memory).includes(sender.memory)) return false
  return linksIn(sender.file.frontmatter, 'orchestrated_by').some(({ path }) => names(target)(path))
}

/** Records on both sides, and in both files, that one chat drives another. */
export async function link(driver: Chat, worker: Chat, task: string | undefined): Promise<void> {
  const { drivers = [] } = worker.memory.data
  if (!drivers.includes(driver.id)) worker.remember({ drivers: [...drivers, driver.id] })
  await Promise.all([
    writeLink(driver, 'orchestrated', worker, task?.replace(/\s+/g, ' ').trim() || undefined),
    writeLink(worker, 'orchestrated_by', driver, undefined),
  ])
}

async function writeLink(chat: Chat, key: string, other: Chat, task: string | undefined): Promise<void> {
  const before = chat.file.frontmatter.items(key) ?? []
  const after = withLink(before, { path: other.shownPath, task }, names(other))
  if (isDeepStrictEqual(before, after)) return
  chat.setFields({ [key]: after })
  await chat.file.save()
}
