import { readFileSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import type { ViewedFile } from '#core/protocol/chat-calls'
import { limits, refuseOver } from '#core/protocol/limits'
import { isFile } from '../../base/files'
import { displayPath, expandHome, isInside, realPath } from '../../base/paths'
import type { Chat } from '../chat'
import { filesFor } from '../commands/files-to-offer'
import type { Needs } from '../kernel'

const mostChoices = 50

/** The file that a chat means by a name: agents write from their folder, footers from the tree's root. */
export function fileNamed(chat: Chat, name: string): string | undefined {
  return [chat.cwd, chat.repository ?? chat.cwd, chat.project.path]
    .map((folder) => resolve(folder, expandHome(name)))
    .find(isFile)
}

/** Replies often give only the end of a path, which is enough if one file has it. */
export async function namesMeant(needs: Needs<'projectFiles'>, chat: Chat, name: string): Promise<string[]> {
  if (fileNamed(chat, name)) return [name]
  return (await filesFor(needs, chat)).filter((file) => file.endsWith(`/${name}`)).slice(0, mostChoices)
}

export async function viewFile(needs: Needs<'projectFiles'>, chat: Chat, name: string): Promise<ViewedFile> {
  const choices = await namesMeant(needs, chat, name)
  if (choices.length > 1) return { choices }
  const found = choices[0] && fileNamed(chat, choices[0])
  const path = found && realPath(found)
  if (!path) throw new Error(`There is no file ${name}.`)
  const ownTree = chat.permissions.mayRunInFolder ? [chat.repository ?? chat.cwd] : []
  const root = [chat.worktree && ownTree[0], chat.project.path, ...ownTree].find(
    (tree) => tree && isInside(tree, path),
  )
  if (!root) throw new Error(`${name} is outside the project, so it is not shown here.`)
  refuseOver(limits.codeFileBytes, statSync(path).size, name)
  const bytes = readFileSync(path)
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)]
  const text = new TextDecoder(encoding).decode(bytes)
  if (text.includes('\0')) throw new Error(`${name} is not a text file.`)
  return { path, fromRoot: displayPath(root, path), text }
}
