import { existsSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { chatLabel } from '#core/chat/orchestration/delivery'
import { expandHome, realPath } from '../base/paths'
import type { Projects } from '../projects/projects'
import type { Chat } from './chat'
import type { Chats } from './chats'
import type { StoredChat } from './storage/stored-chat'

/** The chats that are shown in the Neovim that a calling chat uses. Each gives undefined if there is none. */
export interface ChatBuffers {
  bufferOf(caller: Chat, other: Pick<Chat, 'id'>): number | undefined
  chatIn(caller: Chat, bufnr: number): Chat | undefined
  show(caller: Chat, other: Chat, position: string): Promise<number> | undefined
}

const firstOwnNumber = 1_000_000
const ownNumberOf = (id: string) => firstOwnNumber + Number.parseInt(id.slice(0, 7), 16)

/** How tools name chats: by path or by buffer number. Numbers also work with no Neovim, and after it restarts. */
export class ChatAddresses {
  constructor(
    private readonly chats: Chats,
    private readonly projects: Projects,
    private readonly buffers: ChatBuffers,
  ) {}

  /** The chat's buffer number in the caller's Neovim. Without a buffer, a fixed number that is too high to be one. */
  bufnrOf(caller: Chat, other: Pick<Chat, 'id'>): number {
    return this.buffers.bufferOf(caller, other) ?? ownNumberOf(other.id)
  }

  labelOf(reader: Chat, other: StoredChat): string {
    return chatLabel(other.data.path, this.bufnrOf(reader, other))
  }

  /** Undefined for a buffer that is no chat. */
  atBufnr(caller: Chat, bufnr: number): Chat | undefined {
    if (bufnr < firstOwnNumber) {
      const shown = this.buffers.chatIn(caller, bufnr)
      if (shown && shown.projectId !== caller.projectId)
        throw new Error(`Buffer ${bufnr} is another project's chat.`)
      return shown
    }
    const stored = this.chats.library.chatsOf(caller.projectId).find(({ id }) => ownNumberOf(id) === bufnr)
    if (!stored) throw new Error(`No chat of this project has the number ${bufnr}.`)
    return this.chats.get(stored.id)
  }

  /** Absolute. A chat that was renamed still answers to its old path. */
  pathOf(projectId: string, filePath: string): string {
    const { library } = this.chats
    const path = resolve(this.projects.linked(projectId).path, expandHome(filePath))
    const renamed = existsSync(path) ? undefined : library.renamedFrom(projectId, path)
    return renamed ? library.pathOf(renamed) : path
  }

  /** Opens it if it is closed. Any other file is refused. */
  atPath(projectId: string, filePath: string): Chat {
    const given = this.pathOf(projectId, filePath)
    const path = realPath(given) ?? given
    if (!existsSync(path)) throw new Error(`There is no file at ${given}.`)
    const { library } = this.chats
    const isListed = library.known(projectId, path) ?? library.foldersOf(projectId).includes(dirname(path))
    const isOwn = isListed || this.projects.containing(dirname(path))?.id === projectId
    if (!isOwn || (library.ownerOf(path) ?? projectId) !== projectId)
      throw new Error(`${filePath} is not a chat of this project.`)
    return this.chats.openFile(projectId, path)
  }

  /** Shows it in the caller's Neovim, if there is one, and gives its number either way. */
  async show(caller: Chat, other: Chat, position = 'back'): Promise<number> {
    return (await this.buffers.show(caller, other, position)) ?? ownNumberOf(other.id)
  }
}
