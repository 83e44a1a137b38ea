import { EventEmitter } from 'node:events'
import { existsSync, rmSync } from 'node:fs'
import { basename, dirname, isAbsolute, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { newChatText, permissionFields, type Fields } from '#core/chat/chat-fields'
import { chatFileEnding, newChatFileName } from '#core/chat/file-names'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { defaultBackend } from '../agents/backends'
import { orLog } from '../base/log'
import { writeNewFile } from '../base/new-file'
import { realPath } from '../base/paths'
import type { Projects } from '../projects/projects'
import type { SettingsStore } from '../settings/settings-store'
import { Chat } from './chat'
import { defaultPermissionsOf } from './chat-permissions'
import type { StoredChat } from './storage/stored-chat'
import { FolderWatch } from './storage/folder-watch'
import { makeChatFolder } from './storage/folders'
import { isChatFile, type Library } from './storage/library'
import type { Hooks } from './hooks'

const closeUnusedEveryMs = 60_000

export interface NewChat {
  /** Laid over the defaults. Permissions wider than those wait for confirmation, like any in a file. */
  fields?: Fields
  /** All that follows the frontmatter. */
  body?: string
  /** Unlike `fields`, this does not keep a chat that is closed untouched from being deleted. */
  workingDir?: string
  /** A real path that does not exist yet. */
  path?: string
}

interface Events {
  opened: [Chat]
  /** A project's chats were listed or opened for the first time in this run. */
  watching: [projectId: string]
  /** Chat files of the project have appeared or disappeared on disk. */
  filesCameOrWent: [projectId: string]
  summary: [ChatSummary]
  /** A chat was made to carry on the work of another. */
  continued: [chat: Chat, source: Chat]
  /** From its next turn on, it works in another tree. */
  changedTree: [chat: Chat, from: string, to: string]
  /** Its worktree was reviewed. `after` is the id of the git tree that its files make. */
  reviewed: [chat: Chat, after: string]
  /** Its worktree was discarded, and is kept at `ref`. */
  discarded: [chat: Chat, ref: string]
  restored: [chat: Chat, ref: string]
  /** Its branch went into the base, which is now at `commit`. */
  merged: [chat: Chat, merge: { branch: string; base: string; commit: string }]
  /** The conversation went back or forward again, so its next session may lack what the last was told. */
  rewound: [Chat]
  /** A command changed the project's files outside any turn. Without paths, any may have changed. */
  filesChanged: [paths?: string[]]
  /** What is stored of it is about to go. */
  deleting: [StoredChat]
  removed: [id: string]
}

/** The open chats, one owner each, and the lists that they appear in. */
export class Chats extends EventEmitter<Events> {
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
    private readonly features: Hooks[],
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
    const storedChats = new Set([...this.library.chatsOf(projectId), ...open.map(({ stored }) => stored)])
    const root = this.projects.linked(projectId).path
    return [...storedChats].map((stored) => this.summarize(stored, root))
  }

  summarize(stored: StoredChat, root?: string): ChatSummary {
    const chat = this.#open.get(stored.id)
    const added = this.addedToSummary(stored)
    if (!chat)
      return this.library.summarizeFile(
        stored,
        root ?? this.projects.linked(stored.data.projectId).path,
        added,
      )
    const { frontmatter, document, savedAt } = chat.file
    return {
      ...this.library.summarize(stored, { frontmatter, document, savedAt }, added),
      status: chat.status,
      askIds: chat.asks.all.map(({ id }) => id),
    }
  }

  /** The features' part of a summary, which needs no file to be read. */
  addedToSummary(stored: StoredChat): Partial<ChatSummary> {
    return this.features.reduce<Partial<ChatSummary>>(
      (all, { view }) => Object.assign(all, view?.summary?.(stored)),
      {},
    )
  }

  /** Keeps a new chat from being deleted when it is closed untouched. */
  keep(chat: Chat): void {
    this.#untouched.delete(chat)
  }

  /** Opens it if need be. To keep it open for longer than a minute, add yourself to its `holders`. */
  get(id: string): Chat {
    const stored = this.#open.get(id)?.stored ?? this.library.find(id)
    if (!stored) throw new Error('There is no such chat. Its file may have been deleted.')
    return this.#load(stored)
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
    const text = newChatText(
      { ...this.defaultFields(projectId), working_dir: workingDir, ...fields },
      now,
      body,
    )
    writeNewFile(file, text, 0o600)
    const earlier = this.library.known(projectId, file)
    if (earlier) this.library.forget(earlier)
    const chat = this.#load(this.library.at(projectId, file))
    if (isAbsolute(chat.shownPath)) chat.stored.save({ isMadeHere: true })
    if (!fields && !body) this.#untouched.set(chat, text)
    chat.changed()
    return chat
  }

  /** Lets go of a chat whose file the caller has moved away or is about to. */
  close(chat: Chat): void {
    this.#open.delete(chat.id)
    chat.stored.removeAllListeners()
    this.#unusedSinceLastLook.delete(chat)
    chat.emit('removed')
    this.#announceRemoval(chat.id)
  }

  /** For a closed chat whose file and stored state the caller has moved away. */
  forget(stored: StoredChat): void {
    this.library.forget(stored)
    this.#announceRemoval(stored.id)
  }

  async saveAll(): Promise<void> {
    for (const watch of this.#watches.values()) watch.close()
    await Promise.allSettled(this.opened.map((chat) => chat.file.save()))
  }

  defaultFields(projectId: string, backend = defaultBackend(this.settings, projectId)): Fields {
    const { settings } = this
    const model = settings.get('agent.default_model', projectId)
    const permissions = defaultPermissionsOf(settings, projectId)
    return {
      working_dir: '.',
      agent: backend.id,
      mode: settings.get('agent.default_mode'),
      model: backend.takesModel(model) ? model : undefined,
      effort: settings.get('agent.default_effort', projectId),
      ...permissionFields(permissions, permissions),
    }
  }

  #load(stored: StoredChat): Chat {
    const open = this.#open.get(stored.id)
    if (open) {
      this.#unusedSinceLastLook.delete(open)
      return open
    }
    let path = this.library.pathOf(stored)
    if (!existsSync(path)) this.library.chatsOf(stored.data.projectId)
    path = this.library.pathOf(stored)
    if (!existsSync(path)) throw new Error(`${stored.data.path} is no longer there.`)

    const chat = new Chat(stored, path, this.projects, this.settings)
    this.#open.set(chat.id, chat)
    this.#watch(chat.projectId, dirname(path))
    chat.file.on('disk', () => {
      if (chat.file.path !== path) this.library.moved(stored, (path = chat.file.path))
    })
    stored.on('change', () => chat.changed())
    chat.on('state', () => this.#open.get(chat.id) === chat && this.announce(stored))
    this.emit('opened', chat)
    return chat
  }

  #followProjects(): void {
    for (const { projectId, stored, file } of this.opened) {
      const path = this.projects.folderOf(projectId) ? this.library.pathOf(stored) : file.path
      if (path === file.path) continue
      file.continueAt(path)
      this.#watch(projectId, dirname(path))
    }
  }

  #watch(projectId: string, folder: string): void {
    const key = `${projectId} ${folder}`
    if (this.#watches.has(key)) return
    const watch = new FolderWatch(folder, (names) =>
      orLog(`A change in ${folder} was not followed`, () => this.#folderChanged(projectId, folder, names)),
    )
    this.#watches.set(key, watch)
    this.emit('watching', projectId)
  }

  #folderChanged(projectId: string, folder: string, names: string[] | undefined): void {
    for (const { file } of this.opened) {
      if (dirname(file.path) === folder && (!names || names.includes(basename(file.path)))) file.checkDisk()
    }
    const paths = names?.filter((name) => chatFileEnding.test(name)).map((name) => join(folder, name))
    const isOrdinaryEdit = (path: string) => existsSync(path) && this.library.known(projectId, path)
    // A new or missing file may be one half of a rename. Only listing the whole folder can pair the halves.
    const listed = paths?.every(isOrdinaryEdit) ? undefined : this.library.chatsOf(projectId)
    for (const stored of paths?.flatMap((path) => this.library.known(projectId, path) ?? []) ??
      listed ??
      []) {
      const isOwn = () => (this.library.ownerOf(stored.data.path) ?? projectId) === projectId
      if (this.#open.has(stored.id) || (this.library.isThere(stored) && isOwn())) this.announce(stored)
      else this.#announceRemoval(stored.id)
    }
    if (listed) this.emit('filesCameOrWent', projectId)
  }

  announce(stored: StoredChat): void {
    const summary = this.summarize(stored)
    const before = this.#announced.get(stored.id)
    // A reply is saved several times a second. Lists are not told of each new time.
    const updatedAt = summary.status === 'responding' ? before?.updatedAt : summary.updatedAt
    if (isDeepStrictEqual({ ...summary, updatedAt }, before)) return
    this.#announced.set(stored.id, summary)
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
      else orLog('A chat could not be closed', () => this.#unload(chat))
    }
  }

  #unload(chat: Chat): void {
    chat.file.checkDisk()
    this.#open.delete(chat.id)
    chat.stored.removeAllListeners()
    if (chat.stored.data.images.length === 0 && this.#untouched.get(chat) === chat.file.document.toString()) {
      rmSync(chat.file.path, { force: true })
      this.emit('deleting', chat.stored)
      this.library.forget(chat.stored)
    }
    // A project that was moved still has its chats.
    if (!existsSync(chat.file.path) && this.projects.folderOf(chat.projectId)) this.#announceRemoval(chat.id)
  }
}
