import { existsSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { contextLabel, type ContextEntry } from '#core/chat/commands/context-entry'
import { limits, refuseOver } from '#core/protocol/limits'
import { displayPath, expandHome, isInside } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import type { Needs } from '../../chats/kernel'
import { quoteEntry } from './reading'
import { contextOf } from './stored'

export type EntryNeeds = Needs<'chats' | 'turns' | 'gate'>

/** A typed path, from the project's root. The chat's working directory is tried first. */
export function locate(chat: Chat, entry: ContextEntry): ContextEntry {
  const from = (folder: string) => resolve(folder, expandHome(entry.path))
  const root = chat.project.path
  return { ...entry, path: displayPath(root, existsSync(from(chat.cwd)) ? from(chat.cwd) : from(root)) }
}

/**
 * Adds a file, a folder or some lines, and gives the entry's label. With `text`, the file need not
 * exist: an unnamed buffer goes by a path such as `[Buffer 3]`. A range replaces its file's earlier one.
 */
export async function addContext(
  { chats, turns, gate }: EntryNeeds,
  chat: Chat,
  given: ContextEntry,
): Promise<string> {
  refuseOver(limits.contextBytes, Buffer.byteLength(given.text ?? ''), 'This selection')
  // Where no agent can start yet, the denials are checked when the entry is sent.
  if (!chat.turn) await turns.prepare(chat).catch(() => {})
  const entry = locate(chat, given)
  await quoteEntry(chat, gate, entry)
  const others = contextOf(chat.stored).data.context.filter(
    ({ path, lines }) => path !== entry.path || !lines !== !entry.lines,
  )
  if (others.length >= limits.contextEntries)
    throw new Error(
      `The context holds ${limits.contextEntries} entries, which is the limit. Remove some first.`,
    )
  contextOf(chat.stored).save({ context: [...others, entry] })
  chats.keep(chat)
  return contextLabel(entry)
}

/** Entries follow a chat into another tree, or the agent would be shown the old tree's files. */
export function moveEntries(chat: Chat, from: string, to: string): void {
  const [root, stored] = [chat.project.path, contextOf(chat.stored)]
  const context = stored.data.context.map((entry) => {
    const path = resolve(root, entry.path)
    const twin = join(to, relative(from, path))
    return isInside(from, path) && existsSync(twin) ? { ...entry, path: displayPath(root, twin) } : entry
  })
  stored.save({ context })
}
