import { existsSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import type { Editors } from '../neovim/editors'
import { expandHome, realPath } from '../base/paths'
import type { Chat } from './chat'
import type { Engine } from './engine'

// Tools name chats by buffer number, which must also work with no Neovim, and after it restarts.

/** What a tool call comes from. */
export interface Caller {
  chat: Chat
  engine: Engine
  editors: Editors
}

const firstOwnNumber = 1_000_000
const ownNumberOf = (id: string) => firstOwnNumber + Number.parseInt(id.slice(0, 7), 16)

/** Its buffer in the caller's Neovim; with none, a lasting number above all of Neovim's. */
export function bufnrOf({ chat, editors }: Omit<Caller, 'engine'>, other: Pick<Chat, 'id'>): number {
  return editors.of(chat)?.viewOf(other)?.buffer ?? ownNumberOf(other.id)
}

/** Undefined for a buffer that is no chat. */
export function chatAtBufnr({ chat, engine, editors }: Caller, bufnr: number): Chat | undefined {
  if (bufnr < firstOwnNumber) {
    const shown = editors.of(chat)?.views.get(bufnr)?.chat
    if (shown && shown.projectId !== chat.projectId)
      throw new Error(`Buffer ${bufnr} is another project's chat.`)
    return shown
  }
  const memory = engine.chats.library.chatsOf(chat.projectId).find(({ id }) => ownNumberOf(id) === bufnr)
  if (!memory) throw new Error(`No chat of this project has the number ${bufnr}.`)
  return engine.chats.get(memory.id)
}

/** A chat that was renamed still answers to its old path. */
export function chatPath({ chat, engine }: Caller, filePath: string): string {
  const { library } = engine.chats
  const path = resolve(chat.project.path, expandHome(filePath))
  const renamed = existsSync(path) ? undefined : library.renamedFrom(chat.projectId, path)
  return renamed ? library.pathOf(renamed) : path
}

/** Opens it if it is closed. Any other file is refused. */
export function chatAtPath(caller: Caller, filePath: string): Chat {
  return chatInProject(caller.engine, caller.chat.projectId, chatPath(caller, filePath))
}

export function chatInProject({ chats, projects }: Engine, projectId: string, filePath: string): Chat {
  const given = resolve(projects.linked(projectId).path, expandHome(filePath))
  const path = realPath(given) ?? given
  if (!existsSync(path)) throw new Error(`There is no file at ${given}.`)
  const { library } = chats
  const isListed = library.known(projectId, path) ?? library.foldersOf(projectId).includes(dirname(path))
  const isOwn = isListed || projects.containing(dirname(path))?.id === projectId
  if (!isOwn || (library.ownerOf(path) ?? projectId) !== projectId)
    throw new Error(`${filePath} is not a chat of this project.`)
  return chats.openFile(projectId, path)
}

/** Shows it in the caller's Neovim, if there is one, and gives its number either way. */
export async function showChat(caller: Caller, other: Chat, position = 'back'): Promise<number> {
  const link = caller.editors.of(caller.chat)?.link
  return (
    (await link?.useTool<number>('windows.show_chat', other.file.path, position)) ?? ownNumberOf(other.id)
  )
}
