import { createHash, randomBytes } from 'node:crypto'
import { EventEmitter } from 'node:events'
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs'
import { basename, dirname, isAbsolute, join, resolve } from 'node:path'
import { ChatDocument } from '#core/chat/document'
import { chatFileEnding, titleIn } from '#core/chat/file-names'
import { Frontmatter } from '#core/chat/frontmatter'
import { linksIn, type Linked } from '#core/chat/orchestration/tree'
import type { ChatSummary } from '#core/protocol/chat-calls'
import type { SettingsReader } from '../../agents/backend'
import { log } from '../../base/log'
import { displayPath, expandHome, isInside, realPath } from '../../base/paths'
import type { Projects } from '../../projects/projects'
import { ChatMemory } from './chat-memory'
import { chosenChatFolder } from './folders'

const headBytes = 16 * 1024
const mostFormerPaths = 10

export interface Head {
  frontmatter: Frontmatter
  document: ChatDocument
  savedAt: number
}

/** Which chat files there are, and the id and memory of each. Opens none of them. */
export class Library extends EventEmitter<{ moved: [memory: ChatMemory, pathBefore: string] }> {
  readonly #folder: string
  readonly #byId = new Map<string, ChatMemory>()
  readonly #byPlace = new Map<string, ChatMemory>()
  /** As last listed, to find a chat again that was renamed without ever having had a turn here. */
  readonly #seenAs = new WeakMap<ChatMemory, string | undefined>()

  constructor(
    dataFolder: string,
    private readonly projects: Projects,
    private readonly settings: SettingsReader,
  ) {
    super()
    this.#folder = join(dataFolder, 'chats')
    for (const id of existsSync(this.#folder) ? readdirSync(this.#folder) : []) {
      try {
        const memory = new ChatMemory(id, join(this.#folder, id), { projectId: '', path: '' })
        if (memory.data.projectId) this.#add(memory)
      } catch (error) {
        log('A chat was not loaded', error)
      }
    }
  }

  /** Every chat that has been used or listed, also of projects whose folder is gone. */
  memories(): ChatMemory[] {
    return [...this.#byId.values()]
  }

  /** A chat that was never used is known only once its project has been listed. */
  find(id: string): ChatMemory | undefined {
    for (const project of this.#byId.has(id) ? [] : this.projects.list()) {
      if (project.path && !project.missing) this.chatsOf(project.id)
    }
    return this.#byId.get(id)
  }

  withId(id: string): ChatMemory | undefined {
    return this.#byId.get(id)
  }

  pathOf({ data }: ChatMemory): string {
    return resolve(this.projects.linked(data.projectId).path, data.path)
  }

  isThere(memory: ChatMemory): boolean {
    return existsSync(this.pathOf(memory))
  }

  foldersOf(projectId: string): string[] {
    const root = this.projects.linked(projectId).path
    const own = realPath(join(root, '.vibing/chat'))
    const folders = [own && isInside(root, own) ? own : undefined, chosenChatFolder(root, this.settings)]
    return [...new Set(folders)].filter((folder) => folder !== undefined)
  }

  chatsOf(projectId: string): ChatMemory[] {
    const found = this.foldersOf(projectId).flatMap((folder) =>
      (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [])
        .filter((entry) => entry.isFile() && chatFileEnding.test(entry.name))
        .map(({ name }) => join(folder, name)),
    )
    const projects = this.projects.list()
    const isOwn = (path: string) => (this.ownerOf(path, projects) ?? projectId) === projectId
    const unknown = found.filter((path) => isOwn(path) && !this.known(projectId, path))
    const own = () => this.memories().filter(({ data }) => data.projectId === projectId)
    const lost = unknown.length > 0 ? own().filter((memory) => !this.isThere(memory)) : []
    for (const path of unknown) this.at(projectId, path, lost)
    return own().filter((memory) => this.isThere(memory) && (hasSettled(memory) || isOwn(memory.data.path)))
  }

  /** The project that a chat in a folder shared by all projects was made or used in. Until then it is any project's. */
  ownerOf(path: string, projects = isAbsolute(path) ? this.projects.list() : []): string | undefined {
    return projects.find((project) => {
      const memory = this.#byPlace.get(placeKey(project.id, path))
      return isAbsolute(path) && project.path && !project.missing && memory && hasSettled(memory)
    })?.id
  }

  known(projectId: string, path: string): ChatMemory | undefined {
    return this.#byPlace.get(this.#keyOf(projectId, path))
  }

  /** The chat that had this path before a rename, unless several had. */
  renamedFrom(projectId: string, path: string): ChatMemory | undefined {
    const shown = displayPath(this.projects.linked(projectId).path, path)
    const [only, another] = this.chatsOf(projectId).filter(({ data }) => data.formerPaths?.includes(shown))
    return another ? undefined : only
  }

  /** The memory of the file at a real path. If it is one of the `lost` under a new name, that one's. */
  at(projectId: string, path: string, lost: ChatMemory[] = []): ChatMemory {
    const known = this.known(projectId, path)
    if (known) return known
    const identity = lost.length > 0 ? identityOf(readHead(path).frontmatter) : undefined
    const shown = displayPath(this.projects.linked(projectId).path, path)
    const renamed =
      lost.find(({ data }) => data.movingTo === shown) ??
      (identity && lost.find((memory) => [memory.data.identity, this.#seenAs.get(memory)].includes(identity)))
    if (renamed) {
      lost.splice(lost.indexOf(renamed), 1)
      return this.moved(renamed, path)
    }
    // Derived from the path, so that links to a chat hold though nothing about it was ever stored.
    let id = `${projectId}/${shown}`
    do id = createHash('sha256').update(id).digest('hex').slice(0, 16)
    while (this.#byId.has(id))
    return this.#add(new ChatMemory(id, join(this.#folder, id), { projectId, path: shown }))
  }

  moved(memory: ChatMemory, path: string): ChatMemory {
    const { projectId, path: before, formerPaths = [], stillLinkedAs = [] } = memory.data
    const replaced = this.known(projectId, path)
    if (replaced === memory) return memory
    if (replaced) this.forget(replaced)
    this.#byPlace.delete(placeKey(projectId, before))
    memory.note({
      path: displayPath(this.projects.linked(projectId).path, path),
      formerPaths: [...formerPaths, before].slice(-mostFormerPaths),
      movingTo: undefined,
      stillLinkedAs: [...stillLinkedAs, before],
    })
    this.emit('moved', this.#add(memory), before)
    return memory
  }

  /** A deleted chat's file is back: so is its memory, which was kept in another folder. */
  takeBack(projectId: string, path: string, kept: { id: string; folder: string }): ChatMemory {
    const stale = this.known(projectId, path)
    if (stale) this.forget(stale)
    const id = this.#byId.has(kept.id) ? randomBytes(8).toString('hex') : kept.id
    const folder = join(this.#folder, id)
    rmSync(folder, { recursive: true, force: true })
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 })
    if (existsSync(kept.folder)) renameSync(kept.folder, folder)
    const place = { projectId, path: displayPath(this.projects.linked(projectId).path, path) }
    const memory = new ChatMemory(id, folder, place)
    memory.note(place)
    return this.#add(memory)
  }

  forget(memory: ChatMemory): void {
    this.#byId.delete(memory.id)
    this.#byPlace.delete(placeKey(memory.data.projectId, memory.data.path))
    rmSync(memory.folder, { recursive: true, force: true })
  }

  summarize(memory: ChatMemory, { frontmatter, document, savedAt }: Head): ChatSummary {
    const { id, data } = memory
    this.#seenAs.set(memory, identityOf(frontmatter))
    const title = titleIn(basename(data.path))
    const openings = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((index) => document.section(index) ?? [])
    const texts = openings
      .filter(({ header }) => header.kind !== 'Assistant' && (!header.unsent || data.pending))
      .map(({ headerTo, to }) => document.text.sliceString(headerTo, Math.min(to, headerTo + 400)).trim())
    return {
      id,
      projectId: data.projectId,
      path: data.path,
      name: title ?? basename(data.path),
      hasTitle: title !== undefined,
      preview: (texts.find((text) => !text.startsWith('/')) ?? texts[0] ?? '')
        // A first paragraph that says enough stands alone.
        .replace(/^([^]{20,}?)\n\s*\n[^]*/, '$1')
        .replace(/\s+/g, ' ')
        .slice(0, 140),
      agent: frontmatter.text('agent') ?? this.settings.get('adapter'),
      status: data.failed ? 'error' : 'idle',
      ...this.#linksOf(memory, frontmatter),
      askIds: [],
      unread: data.unread,
      cost: data.cost,
      tokens: data.tokens,
      ticket: frontmatter.text('ticket'),
      changes: data.changes,
      updatedAt: savedAt,
      pending: data.pending && {
        at: data.pending.at,
        kind: data.pending.kind,
        isAltered: data.pending.isAltered,
      },
    }
  }

  #linksOf({ data }: ChatMemory, frontmatter: Frontmatter): Omit<Linked, 'path'> {
    const [workers, drivers] = [linksIn(frontmatter, 'orchestrated'), linksIn(frontmatter, 'orchestrated_by')]
    const root = (workers.length + drivers.length > 0 && this.projects.get(data.projectId).path) || ''
    const shown = (link: string) => displayPath(root, resolve(root, expandHome(link)))
    return {
      orchestrated: workers.map(({ path, task }) => ({ path: shown(path), task })),
      orchestratedBy: drivers.map(({ path }) => shown(path)),
    }
  }

  #keyOf(projectId: string, path: string): string {
    return placeKey(projectId, displayPath(this.projects.linked(projectId).path, path))
  }

  #add(memory: ChatMemory): ChatMemory {
    this.#byId.set(memory.id, memory)
    this.#byPlace.set(placeKey(memory.data.projectId, memory.data.path), memory)
    return memory
  }
}

const hasSettled = ({ data }: ChatMemory) => data.isMadeHere === true || data.sent.length > 0
const placeKey = (projectId: string, shownPath: string) => `${projectId}/${shownPath}`

export function identityOf(frontmatter: Frontmatter): string | undefined {
  const createdAt = frontmatter.text('created_at')
  return (
    createdAt &&
    `${createdAt} ${frontmatter.text('session_id') ?? ''} ${frontmatter.text('subagent_id') ?? ''}`
  )
}

/** The start of a file, which is all that a list needs. A file that cannot be read has an empty one. */
export function readHead(path: string): Head {
  const bytes = Buffer.alloc(headBytes)
  let [length, savedAt] = [0, 0]
  try {
    savedAt = Math.trunc(statSync(path).mtimeMs)
    const descriptor = openSync(path, 'r')
    length = readSync(descriptor, bytes)
    closeSync(descriptor)
  } catch {
    // Opening the chat says why.
  }
  const saved = new TextDecoder().decode(bytes.subarray(0, length))
  const text = saved.includes('\n') ? saved : saved.replaceAll('\r', '\n')
  return { frontmatter: Frontmatter.parse(text), document: ChatDocument.from(text), savedAt }
}

export function isChatFile(path: string): boolean {
  if (!chatFileEnding.test(path) || !statSync(path, { throwIfNoEntry: false })?.isFile()) return false
  const inChatFolder = /(\.vibing[/\\]chat|vibing[/\\]chats)$/.test(dirname(path))
  return inChatFolder || readHead(path).frontmatter.text('vibing.nvim')?.toLowerCase() === 'true'
}
