import { EventEmitter } from 'node:events'
import { existsSync, rmSync } from 'node:fs'
import { basename, dirname, isAbsolute, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { newChatText, permissionFields, type Fields } from '#core/chat/chat-fields'
import { chatFileEnding, newChatFileName } from '#core/chat/file-names'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { defaultBackend } from '../agents/backends'
import { log } from '../base/log'
import { writeNewFile } from '../base/new-file'
import { realPath } from '../base/paths'
import type { Projects } from '../projects/projects'
import type { SettingsStore } from '../settings/settings-store'
import { Chat } from './chat'
import { defaultPermissionsOf } from './permissions/powers'
import type { ChatMemory } from './storage/chat-memory'
import { FolderWatch } from './storage/folder-watch'
import { makeChatFolder } from './storage/folders'
import { isChatFile, readHead, type Library } from './storage/library'

const closeUnusedEveryMs = 60_000

export interface NewChat {
  /** Laid over the defaults. Permissions wider than those wait for confirmation, like any in a file. */
  fields?: Fields
  /** All that follows the frontmatter. */
  body?: string
  /** Unlike one in `fields`, it alone does not make the chat worth keeping. */
  workingDir?: string
  /** A real path that does not exist yet. */
  path?: string
}

/** The open chats, one owner each, and the lists that they appear in. */
export class Chats extends EventEmitter<{ opened: [Chat]; summary: [ChatSummary]; removed: [id: string] }> {
  readonly #open = new Map<string, Chat>()
  readonly #unusedSinceLastLook = new Set<Chat>()
  /** New chats as they were made. One that is closed untouched leaves no file behind. */
  readonly #untouched = new WeakMap<Chat, string>()
  readonly #watches = new Map<string, FolderWatch>()
  readonly #announced = new Map<string, ChatSummary>()

  constructor(
    readonly library: Library,
    private readonly projects: Projects,
    private readonly settings: SettingsStore,
  ) {
    super()
    this.setMaxListeners(0)
    setInterval(() => this.#closeUnused(), closeUnusedEveryMs).unref()
    projects.on('change', () => this.#followProjects())
    for (const source of [projects, settings])
      source.on('change', () => this.opened.forEach((chat) => chat.changed()))
  }

  get opened(): Chat[] {
    return [...this.#open.values()]
  }

  ifOpen(id: string): Chat | undefined {
    return this.#open.get(id)
  }

  list(projectId: string): ChatSummary[] {
    for (const folder of this.library.foldersOf(projectId)) this.#watch(projectId, folder)
    const open = this.opened.filter((chat) => chat.projectId === projectId)
    for (const chat of open) chat.file.checkDisk()
    const memories = new Set([...this.library.chatsOf(projectId), ...open.map(({ memory }) => memory)])
    return [...memories].map((memory) => this.summarize(memory))
  }

  summarize(memory: ChatMemory): ChatSummary {
    const chat = this.#open.get(memory.id)
    if (!chat) return this.library.summarize(memory, readHead(this.library.pathOf(memory)))
    const { frontmatter, document, savedAt } = chat.file
    return {
      ...this.library.summarize(memory, { frontmatter, document, savedAt }),
      status: chat.status,
      askIds: chat.asks.all.map(({ id }) => id),
    }
  }

  /** Opens it if need be. To keep it open for longer than a minute, add yourself to its `holders`. */
  get(id: string): Chat {
    const memory = this.#open.get(id)?.memory ?? this.library.find(id)
    if (!memory) throw new Error('There is no such chat. Its file may have been deleted.')
    return this.#load(memory)
  }

  openFile(askedIn: string, given: string): Chat {
    const path = realPath(given) ?? given
    const projectId = this.library.ownerOf(path) ?? askedIn
    const open = this.opened.find(({ file }) => file.path === path)
    if (open) return this.get(open.id)
    if (!existsSync(path)) throw new Error(`There is no file at ${given}.`)
    if (!isChatFile(path))
      throw new Error(`${basename(path)} is not a chat: its frontmatter lacks "vibing.nvim: true".`)
    // Listing first finds a chat that was renamed while it was closed.
    if (!this.library.known(projectId, path)) this.library.chatsOf(projectId)
    return this.#load(this.library.at(projectId, path))
  }

  create(projectId: string, { fields, body, path, workingDir = '.' }: NewChat = {}): Chat {
    const now = new Date()
    const file =
      path ?? join(makeChatFolder(this.projects.linked(projectId).path, this.settings), newChatFileName(now))
    const text = newChatText({ ...this.defaultFields(), working_dir: workingDir, ...fields }, now, body)
    writeNewFile(file, text, 0o600)
    const earlier = this.library.known(projectId, file)
    if (earlier) this.library.forget(earlier)
    const chat = this.#load(this.library.at(projectId, file))
    if (isAbsolute(chat.shownPath)) chat.remember({ isMadeHere: true })
    if (!fields && !body) this.#untouched.set(chat, text)
    chat.changed()
    return chat
  }

  /** Lets go of a chat whose file the caller has moved away or is about to. */
  close(chat: Chat): void {
    this.#open.delete(chat.id)
    this.#unusedSinceLastLook.delete(chat)
    chat.emit('removed')
    this.#announceRemoval(chat.id)
  }

  /** For a closed chat whose file and memory the caller has moved away. */
  forget(memory: ChatMemory): void {
    this.library.forget(memory)
    this.#announceRemoval(memory.id)
  }

  async saveAll(): Promise<void> {
    for (const watch of this.#watches.values()) watch.close()
    await Promise.allSettled(this.opened.map((chat) => chat.file.save()))
  }

  defaultFields(backend = defaultBackend(this.settings)): Fields {
    const { settings } = this
    const model = settings.get('agent.default_model')
    const permissions = defaultPermissionsOf(settings)
    return {
      working_dir: '.',
      agent: backend.id,
      mode: settings.get('agent.default_mode'),
      model: backend.takesModel(model) ? model : undefined,
      effort: settings.get('agent.default_effort'),
      ...permissionFields(permissions, permissions),
    }
  }

  #load(memory: ChatMemory): Chat {
    const open = this.#open.get(memory.id)
    if (open) {
      this.#unusedSinceLastLook.delete(open)
      return open
    }
    let path = this.library.pathOf(memory)
    if (!existsSync(path)) this.library.chatsOf(memory.data.projectId)
    path = this.library.pathOf(memory)
    if (!existsSync(path)) throw new Error(`${memory.data.path} is no longer there.`)

    const chat = new Chat(memory, path, this.projects, this.settings)
    this.#open.set(chat.id, chat)
    this.#watch(chat.projectId, dirname(path))
    chat.file.on('disk', () => {
      if (chat.file.path !== path) this.library.moved(memory, (path = chat.file.path))
    })
    chat.on('state', () => this.#open.get(chat.id) === chat && this.announce(memory))
    this.emit('opened', chat)
    return chat
  }

  #followProjects(): void {
    for (const { projectId, memory, file } of this.opened) {
      const { path: root, missing } = this.projects.get(projectId)
      const path = root === undefined || missing ? file.path : this.library.pathOf(memory)
      if (path === file.path) continue
      file.continueAt(path)
      this.#watch(projectId, dirname(path))
    }
  }

  #watch(projectId: string, folder: string): void {
    const key = `${projectId} ${folder}`
    if (this.#watches.has(key)) return
    const watch = new FolderWatch(folder, (names) => {
      try {
        this.#folderChanged(projectId, folder, names)
      } catch (error) {
        log(`A change in ${folder} was not followed`, error)
      }
    })
    this.#watches.set(key, watch)
  }

  #folderChanged(projectId: string, folder: string, names: string[] | undefined): void {
    for (const { file } of this.opened) {
      if (dirname(file.path) === folder && (!names || names.includes(basename(file.path)))) file.checkDisk()
    }
    const paths = names?.filter((name) => chatFileEnding.test(name)).map((name) => join(folder, name))
    const isOrdinaryEdit = (path: string) => existsSync(path) && this.library.known(projectId, path)
    // Anything but an edit of known files may be half of a rename, which only the whole list can tell.
    const listed = paths?.every(isOrdinaryEdit) ? undefined : this.library.chatsOf(projectId)
    for (const memory of paths?.flatMap((path) => this.library.known(projectId, path) ?? []) ??
      listed ??
      []) {
      const isOwn = () => (this.library.ownerOf(memory.data.path) ?? projectId) === projectId
      if (this.#open.has(memory.id) || (this.library.isThere(memory) && isOwn())) this.announce(memory)
      else this.#announceRemoval(memory.id)
    }
  }

  announce(memory: ChatMemory): void {
    const summary = this.summarize(memory)
    const before = this.#announced.get(memory.id)
    // A reply is saved several times a second, which is no news to a list.
    const updatedAt = summary.status === 'responding' ? before?.updatedAt : summary.updatedAt
    if (isDeepStrictEqual({ ...summary, updatedAt }, before)) return
    this.#announced.set(memory.id, summary)
    this.emit('summary', summary)
  }

  #announceRemoval(id: string): void {
    this.#announced.delete(id)
    this.emit('removed', id)
  }

  #closeUnused(): void {
    for (const chat of this.opened) {
      if (
        chat.holders.size > 0 ||
        chat.status === 'responding' ||
        chat.asks.all.length > 0 ||
        !chat.file.isSaved
      ) {
        this.#unusedSinceLastLook.delete(chat)
      } else if (!this.#unusedSinceLastLook.delete(chat)) this.#unusedSinceLastLook.add(chat)
      else this.#unload(chat)
    }
  }

  #unload(chat: Chat): void {
    chat.file.checkDisk()
    this.#open.delete(chat.id)
    if (
      chat.memory.data.images.length + chat.memory.data.context.length === 0 &&
      this.#untouched.get(chat) === chat.file.document.toString()
    ) {
      rmSync(chat.file.path, { force: true })
      this.library.forget(chat.memory)
    }
    if (!existsSync(chat.file.path)) this.#announceRemoval(chat.id)
  }
}
