import { existsSync, rmSync, statSync } from 'node:fs'
import { dirname, isAbsolute, join } from 'node:path'
import { chatFileEnding } from '#core/chat/file-names'
import { limits } from '#core/protocol/limits'
import { filesUnder } from '../base/files-under'
import { inBackground, log } from '../base/log'
import { pacer } from '../base/pacer'
import { confine } from '../base/paths'
import { putBack } from '../base/put-back'
import type { Projects } from '../projects/projects'
import type { Chats } from './chats'
import { remakeChatFolder } from './storage/folders'
import type { StoredChat } from './storage/stored-chat'

type ChatLocation = { projectId: string; path: string }

/**
 * A copy of each chat file that lies in a project, kept in the data folder. Chats are ignored by git,
 * so `git clean -x` deletes them with no way back.
 */
export class ChatCopies {
  constructor(
    private readonly dataFolder: string,
    private readonly chats: Chats,
    private readonly projects: Projects,
  ) {
    chats.on('watching', (projectId) => inBackground('Copying chats', this.#keepAll(projectId)))
    // Not while a reply streams: the chat is open then, so a deleted file is written again from memory.
    chats.on('summary', (summary) => summary.status !== 'responding' && this.#keep(summary))
    chats.on('deleting', ({ data }) => this.#drop(data))
    chats.library.on('moved', ({ data }, path) => {
      this.#keep(data)
      this.#drop({ ...data, path })
    })
  }

  pathOf({ projectId, path }: ChatLocation): string {
    return join(this.dataFolder, 'chat-copies', projectId, path)
  }

  /** The chats that have a copy and no file. */
  lostIn(projectId: string): StoredChat[] {
    const root = this.projects.folderOf(projectId)
    if (!root) return []
    const gone = () =>
      [...filesUnder(this.pathOf({ projectId, path: '' }))]
        .map((path) => join(root, path))
        .filter((path) => chatFileEnding.test(path) && !existsSync(path))
    if (gone().length === 0) return []
    // Listing recognises chats that were only renamed, and moves their copies.
    this.chats.library.chatsOf(projectId)
    return gone().map((path) => this.chats.library.at(projectId, path))
  }

  async putBack(stored: StoredChat): Promise<void> {
    const root = this.projects.linked(stored.data.projectId).path
    const path = confine(root, stored.data.path)
    if (existsSync(path)) return
    remakeChatFolder(root, dirname(path))
    const open = this.chats.ifOpen(stored.id)
    if (open) await open.file.writeAgain()
    else putBack(this.pathOf(stored.data), path)
    this.chats.announce(stored)
  }

  async #keepAll(projectId: string): Promise<void> {
    // Waits a moment, so that copying does not delay the list of chats that was asked for.
    await new Promise(setImmediate)
    const pace = pacer()
    for (const stored of this.chats.library.chatsOf(projectId)) {
      if (this.chats.library.withId(stored.id) === stored) this.#keep(stored.data)
      await pace()
    }
  }

  #keep(place: ChatLocation): void {
    if (isAbsolute(place.path)) return
    try {
      const [path, copy] = [join(this.projects.linked(place.projectId).path, place.path), this.pathOf(place)]
      const [now, kept] = [path, copy].map((each) => statSync(each, { throwIfNoEntry: false }))
      // An empty file is another program halfway through saving.
      if (!now?.size || now.size > limits.chatFileBytes) return
      if (kept?.size === now.size && Math.abs(kept.mtimeMs - now.mtimeMs) <= 1) return
      putBack(path, copy, 0o700)
    } catch (error) {
      log('A chat could not be copied to the data folder', error)
    }
  }

  #drop(place: ChatLocation): void {
    if (!isAbsolute(place.path)) rmSync(this.pathOf(place), { force: true })
  }
}
