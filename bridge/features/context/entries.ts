import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { contextLabel, type ContextEntry } from '#core/chat/commands/context-entry'
import { limits, refuseOver } from '#core/protocol/limits'
import { displayPath, expandHome } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import type { Engine } from '../../chats/engine'
import { launchFor } from '../../chats/turns/launch'
import { quoteEntry } from './reading'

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
export async function addContext(engine: Engine, chat: Chat, given: ContextEntry): Promise<string> {
  refuseOver(limits.contextBytes, Buffer.byteLength(given.text ?? ''), 'This selection')
  if (!chat.turn) {
    // Where no agent can start yet, the denials are checked when the entry is sent.
    const launch = await launchFor(chat, engine).catch(() => undefined)
    if (launch) await engine.gate.prepare(chat, launch)
  }
  const entry = locate(chat, given)
  await quoteEntry(chat, engine.gate, entry)
  const others = chat.memory.data.context.filter(
    ({ path, lines }) => path !== entry.path || !lines !== !entry.lines,
  )
  if (others.length >= limits.contextEntries)
    throw new Error(
      `The context holds ${limits.contextEntries} entries, which is the limit. Remove some first.`,
    )
  chat.remember({ context: [...others, entry] })
  return contextLabel(entry)
}
