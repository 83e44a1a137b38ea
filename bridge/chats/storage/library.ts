import { createHash, randomBytes } from 'node:crypto'
import { EventEmitter } from 'node:events'
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, resolve } from 'node:path'
import { ChatDocument } from '#core/chat/document'
import { chatFileEnding } from '#core/chat/file-names'
import { Frontmatter } from '#core/chat/frontmatter'
import { linksIn, type Linked } from '#core/chat/orchestration/tree'
import { openingTitle, titleOfFile } from '#core/chat/titles'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { orUndefined } from '#core/text/or-undefined'
import type { SettingsReader } from '../../agents/backend'
import { firstBytes, isFile } from '../../base/files'
import { log } from '../../base/log'
import { displayPath, expandHome, isInside, namesIn, realPath } from '../../base/paths'
import { stampOf } from '../../map/files/stamp'
import type { Projects } from '../../projects/projects'
import { StoredChat } from './stored-chat'
import { chosenChatFolder } from './folders'

const headBytes = 16 * 1024
const mostFormerPaths = 10

export interface Head {
  frontmatter: Frontmatter
  document: ChatDocument
  savedAt: number
}

/** Which chat files there are, and what is stored of each. Opens none of them. */
export class Library extends EventEmitter<{ moved: [stored: StoredChat, pathBefore: string] }> {
  readonly #folder: string
  readonly #byId = new Map<string, StoredChat>()
  readonly #byPath = new Map<string, StoredChat>()
  /**
   * Each chat's identity when it was last listed. It finds a renamed chat that has had no turn, and so has no stored
   * identity.
   */
  readonly #seenAs = new WeakMap<StoredChat, string | undefined>()
  readonly #summaries = new WeakMap<StoredChat, { stamp: string; data: object; summary: ChatSummary }>()

  constructor(
    dataFolder: string,
    private readonly projects: Projects,
    private readonly settings: SettingsReader,
  ) {
    super()
    this.#folder = join(dataFolder, 'chats')
    for (const id of namesIn(this.#folder) ?? []) {
      try {
        const stored = new StoredChat(id, join(this.#folder, id), { projectId: '', path: '' })
        if (stored.data.projectId) this.#add(stored)
      } catch (error) {
        log('A chat was not loaded', error)
      }
    }
  }

  /** Every chat that has been used or listed, also of projects whose folder is gone. */
  all(): StoredChat[] {
    return [...this.#byId.values()]
  }

  /** A chat that was never used is known only once its project has been listed. */
  find(id: string): StoredChat | undefined {
    if (!this.#byId.has(id)) for (const project of this.projects.withFolders()) this.chatsOf(project.id)
    return this.#byId.get(id)
  }

  withId(id: string): StoredChat | undefined {
    return this.#byId.get(id)
  }

  pathOf({ data }: StoredChat): string {
    return resolve(this.projects.linked(data.projectId).path, data.path)
  }

  isThere(stored: StoredChat): boolean {
    return existsSync(this.pathOf(stored))
  }

  foldersOf(projectId: string): string[] {
    const root = this.projects.linked(projectId).path
    const own = realPath(join(root, '.vibing/chat'))
    const folders = [own && isInside(root, own) ? own : undefined, chosenChatFolder(root, this.settings)]
    return [...new Set(folders)].filter((folder) => folder !== undefined)
  }

  chatsOf(projectId: string): StoredChat[] {
    const root = this.projects.linked(projectId).path
    // The paths as they are stored. `displayPath` is slow, so it is called once for each folder and not for each file.
    const found = new Set(
      this.foldersOf(projectId).flatMap((folder) => {
        const start = displayPath(root, join(folder, '_')).slice(0, -1)
        return (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [])
          .filter((entry) => entry.isFile() && chatFileEnding.test(entry.name))
          .map(({ name }) => start + name)
      }),
    )
    const projects = this.projects.withFolders()
    const isOwn = (path: string) => (this.ownerOf(path, projects) ?? projectId) === projectId
    const isThere = (stored: StoredChat) => found.has(stored.data.path) || this.isThere(stored)
    const unknown = [...found].filter((path) => isOwn(path) && !this.#byPath.has(pathKey(projectId, path)))
    const own = () => this.all().filter(({ data }) => data.projectId === projectId)
    const lost = unknown.length > 0 ? own().filter((stored) => !isThere(stored)) : []
    for (const path of unknown) this.at(projectId, resolve(root, path), lost)
    return own().filter((stored) => isThere(stored) && (hasSettled(stored) || isOwn(stored.data.path)))
  }

  /** The project that a chat in a folder shared by all projects was made or used in. Until then it is any project's. */
  ownerOf(path: string, projects = isAbsolute(path) ? this.projects.withFolders() : []): string | undefined {
    return projects.find((project) => {
      const stored = this.#byPath.get(pathKey(project.id, path))
      return isAbsolute(path) && stored && hasSettled(stored)
    })?.id
  }

  known(projectId: string, path: string): StoredChat | undefined {
    return this.#byPath.get(this.#keyOf(projectId, path))
  }

  /** The chat that had this path before a rename, unless several had. */
  renamedFrom(projectId: string, path: string): StoredChat | undefined {
    const shown = displayPath(this.projects.linked(projectId).path, path)
    const [only, another] = this.chatsOf(projectId).filter(({ data }) => data.formerPaths?.includes(shown))
    return another ? undefined : only
  }

  /** What is stored of the file at a real path. The file may be one of the `lost` chats under a new name. */
  at(projectId: string, path: string, lost: StoredChat[] = []): StoredChat {
    const known = this.known(projectId, path)
    if (known) return known
    const identity = lost.length > 0 ? identityOf(readHead(path).frontmatter) : undefined
    const shown = displayPath(this.projects.linked(projectId).path, path)
    const renamed =
      lost.find(({ data }) => data.movingTo === shown) ??
      (identity && lost.find((stored) => [stored.data.identity, this.#seenAs.get(stored)].includes(identity)))
    if (renamed) {
      lost.splice(lost.indexOf(renamed), 1)
      return this.moved(renamed, path)
    }
    // Derived from the path, so that links to a chat hold though nothing about it was ever stored.
    let id = `${projectId}/${shown}`
    do id = createHash('sha256').update(id).digest('hex').slice(0, 16)
    while (this.#byId.has(id))
    return this.#add(new StoredChat(id, join(this.#folder, id), { projectId, path: shown }))
  }

  moved(stored: StoredChat, path: string): StoredChat {
    const { projectId, path: before, formerPaths = [], stillLinkedAs = [] } = stored.data
    const replaced = this.known(projectId, path)
    if (replaced === stored) return stored
    if (replaced) this.forget(replaced)
    this.#byPath.delete(pathKey(projectId, before))
    stored.saveOrHold({
      path: displayPath(this.projects.linked(projectId).path, path),
      formerPaths: [...formerPaths, before].slice(-mostFormerPaths),
      movingTo: undefined,
      stillLinkedAs: [...stillLinkedAs, before],
    })
    this.emit('moved', this.#add(stored), before)
    return stored
  }

  /** For a chat that is restored from the trash: moves its stored state back from `kept.folder`. */
  takeBack(projectId: string, path: string, kept: { id: string; folder: string }): StoredChat {
    const stale = this.known(projectId, path)
    if (stale) this.forget(stale)
    const id = this.#byId.has(kept.id) ? randomBytes(8).toString('hex') : kept.id
    const folder = join(this.#folder, id)
    rmSync(folder, { recursive: true, force: true })
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 })
    if (existsSync(kept.folder)) renameSync(kept.folder, folder)
    const location = { projectId, path: displayPath(this.projects.linked(projectId).path, path) }
    const stored = new StoredChat(id, folder, location)
    stored.saveOrHold(location)
    return this.#add(stored)
  }

  forget(stored: StoredChat): void {
    this.#byId.delete(stored.id)
    this.#byPath.delete(pathKey(stored.data.projectId, stored.data.path))
    rmSync(stored.folder, { recursive: true, force: true })
  }

  /** Of a chat that is not open. Its file is read again only when it, or what is stored of it, has changed. */
  summarizeFile(stored: StoredChat, root: string, added: Partial<ChatSummary>): ChatSummary {
    const { data } = stored
    const path = isAbsolute(data.path) ? data.path : `${root}/${data.path}`
    const stamp = `${stampOf(path)} ${root} ${this.settings.get('adapter', data.projectId)} ${JSON.stringify(added)}`
    const last = this.#summaries.get(stored)
    if (last?.stamp === stamp && last.data === data) return last.summary
    const summary = this.summarize(stored, readHead(path), added)
    this.#summaries.set(stored, { stamp, data, summary })
    return summary
  }

  summarize(
    stored: StoredChat,
    { frontmatter, document, savedAt }: Head,
    added: Partial<ChatSummary>,
  ): ChatSummary {
    const { id, data } = stored
    this.#seenAs.set(stored, identityOf(frontmatter))
    const { title, fork } = titleOfFile(basename(data.path), frontmatter.text('title'))
    // The mark goes in front, where a narrow list does not cut it off.
    const marked = (text: string) => (fork ? `Fork ${fork}: ${text}` : text)
    const openings = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((index) => document.section(index) ?? [])
    const texts = openings
      .filter(({ header }) => header.kind !== 'Assistant' && (!header.unsent || added.pending))
      .map(({ headerTo, to }) => document.text.sliceString(headerTo, Math.min(to, headerTo + 400)).trim())
    return {
      id,
      projectId: data.projectId,
      path: data.path,
      name: title === undefined ? basename(data.path) : marked(title),
      hasTitle: title !== undefined,
      preview: title === undefined ? marked(openingTitle(texts)) : openingTitle(texts),
      forkOf: data.forkOf,
      agent: frontmatter.text('agent') ?? this.settings.get('adapter', data.projectId),
      status: data.failed ? 'error' : 'idle',
      ...this.#linksOf(stored, frontmatter),
      askIds: [],
      unread: data.unread,
      cost: data.cost,
      tokens: data.tokens,
      ticket: frontmatter.text('ticket'),
      updatedAt: savedAt,
      ...added,
    }
  }

  #linksOf({ data }: StoredChat, frontmatter: Frontmatter): Omit<Linked, 'path'> {
    const [workers, orchestrators] = [
      linksIn(frontmatter, 'orchestrated'),
      linksIn(frontmatter, 'orchestrated_by'),
    ]
    const root = (workers.length + orchestrators.length > 0 && this.projects.get(data.projectId).path) || ''
    const shown = (link: string) => displayPath(root, resolve(root, expandHome(link)))
    return {
      orchestrated: workers.map(({ path, task }) => ({ path: shown(path), task })),
      orchestratedBy: orchestrators.map(({ path }) => shown(path)),
    }
  }

  #keyOf(projectId: string, path: string): string {
    return pathKey(projectId, displayPath(this.projects.linked(projectId).path, path))
  }

  #add(stored: StoredChat): StoredChat {
    this.#byId.set(stored.id, stored)
    this.#byPath.set(pathKey(stored.data.projectId, stored.data.path), stored)
    return stored
  }
}

const hasSettled = ({ data }: StoredChat) => data.isMadeHere === true || data.sent.length > 0
const pathKey = (projectId: string, shownPath: string) => `${projectId}/${shownPath}`

export function identityOf(frontmatter: Frontmatter): string | undefined {
  const createdAt = frontmatter.text('created_at')
  return (
    createdAt &&
    `${createdAt} ${frontmatter.text('session_id') ?? ''} ${frontmatter.text('subagent_id') ?? ''}`
  )
}

/** The start of a file, which is all that a list needs. A file that cannot be read has an empty one. */
export function readHead(path: string): Head {
  // If it cannot be read, the list shows it without a preview. The error is reported when the chat is opened.
  const savedAt = Math.trunc(orUndefined(() => statSync(path).mtimeMs) ?? 0)
  const saved = new TextDecoder().decode(orUndefined(() => firstBytes(path, headBytes)))
  const text = saved.includes('\n') ? saved : saved.replaceAll('\r', '\n')
  return { frontmatter: Frontmatter.parse(text), document: ChatDocument.from(text), savedAt }
}

export function isChatFile(path: string): boolean {
  if (!chatFileEnding.test(path) || !isFile(path)) return false
  const inChatFolder = /(\.vibing[/\\]chat|vibing[/\\]chats)$/.test(dirname(path))
  return inChatFolder || readHead(path).frontmatter.text('vibing.nvim')?.toLowerCase() === 'true'
}
