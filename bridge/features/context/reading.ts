import { isUtf8 } from 'node:buffer'
import { readFile, stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { contextLabel, type ContextEntry } from '#core/chat/commands/context-entry'
import { fenced } from '#core/chat/fences'
import { limits } from '#core/protocol/limits'
import { confine, expandHome, isInside, realPath } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import type { ToolGate } from '../../chats/permissions/tool-gate'

/** The real path of a file that the chat's agent may be given. Throws, saying why, for any other. */
function readablePath(chat: Chat, gate: ToolGate, path: string): string {
  const root = chat.project.path
  const given = resolve(root, expandHome(path))
  const isInOwnFolder = !isInside(root, realPath(given) ?? given) && !isInside(root, chat.cwd)
  if (isInOwnFolder) chat.permissions.refuseUnconfirmedFolder()
  const real = confine(isInOwnFolder ? chat.cwd : root, given)
  const denial = gate.denialOf(chat, { tool: 'Read', input: { file_path: given } })
  if (denial) throw new Error(`This chat may not read ${path}. ${denial}`)
  return real
}

/** An entry as the model gets it. What cannot be quoted is named, for the agent to open by itself. */
export async function quoteEntry(chat: Chat, gate: ToolGate, entry: ContextEntry): Promise<string> {
  const path = readablePath(chat, gate, entry.path)
  const heading = contextLabel({ ...entry, path })
  if (entry.text !== undefined) return `${heading} (as it stood in the editor)\n${fenced(entry.text)}`

  const found = await stat(path).catch(() => undefined)
  if (!found) throw new Error(`There is no file at ${entry.path}.`)
  if (found.isDirectory()) return `${path} (a folder; look into it yourself)`
  if (!found.isFile()) throw new Error(`${entry.path} is not an ordinary file.`)
  const tooLong = `${heading} (too long to quote; read what you need of it)`
  if (found.size > (entry.lines ? limits.chatFileBytes : limits.contextBytes)) return tooLong
  const bytes = await readFile(path)
  if (bytes.includes(0)) return `${path} (not text; open it yourself)`
  if (!isUtf8(bytes)) return `${heading} (not UTF-8; open it yourself, and keep its encoding)`

  const lines = new TextDecoder()
    .decode(bytes)
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
  const { from, to } = entry.lines ?? { from: 1, to: lines.length }
  if (from > lines.length) throw new Error(`${entry.path} ends at line ${lines.length}.`)
  const text = lines.slice(from - 1, to).join('\n')
  return Buffer.byteLength(text) > limits.contextBytes ? tooLong : `${heading}\n${fenced(text)}`
}
