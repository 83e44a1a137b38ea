import { readdirSync, type Stats } from 'node:fs'
import { basename, dirname } from 'node:path'
import { isSecretFile } from '#core/permissions/secret-files'
import { limits } from '#core/protocol/limits'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import { LineLog } from '../../base/line-log'
import { pacer } from '../../base/pacer'
import type { Environment } from '../../projects/environments'
import { isRepositoryRoot } from '../../projects/locate'
import { Git } from '../git'
import { isIgnoredFolder, isPassedOver, isSmall, sampledVersion } from './bulk-folders'
import { committedFiles, isAsCommitted, type CommittedFile } from './committed-files'
import type { ContentStore } from './content-store'
import { FolderEvents } from './folder-events'
import { isFolder, isSameVersion, isUnchanged, keptVersion, statsOf, versionOf } from './version'
import type { Difference, Version } from './version'

/** A path and what is there now. */
export type TreeEntry = [path: string, version?: Version | null]

export interface TreeSurroundings {
  store: ContentStore
  /** Holds all that the tree knows, for a bridge that has to finish a command's window after a crash. */
  log: LineLog<TreeEntry[]>
  environment: Environment
  /** For Vibeward's own files and folders. */
  isOurs(path: string): boolean
  /** Called in the same tick in which the file was read. */
  onDifference(difference: Difference): void
  /** Differences must be on disk before the log forgets what they were differences from. */
  beforeLogging(): void
}

class Folder {
  /** Also the large ignored folders, which are not looked into. */
  readonly files = new Map<string, Version>()
  readonly folders = new Map<string, Folder>()
  inode: number | undefined
  /** Its own permissions, less those that a folder above it takes from the group or from others. */
  mode = 0o777
  /** Of the repository that it is in. */
  git: Git | undefined
  /** It holds committed files, or is large and not ignored: it is looked into whatever its size. */
  isWanted = false

  constructor(
    readonly path: string,
    readonly parent?: Folder,
  ) {}
}

/** One look at the tree. */
interface Look {
  pace: ReturnType<typeof pacer>
  /** Files that may have changed. */
  due: { folder: Folder; name: string; size: number }[]
  committed: Map<string, CommittedFile>
  committedFolders: Set<string>
  done: Set<Folder>
  /** How much more may be copied of what nested repositories have committed. */
  nestedRoom: { files: number; bytes: number }
  /** The same for submodules. They lose their history far less often, so they must not use up the others' room. */
  submoduleRoom: { files: number; bytes: number }
}

/** A write through a memory map sends no event, so events alone are not relied on for long. */
const fullLookAfterMs = 5 * 60_000
const entriesPerLine = 2000

/** Knows every file under a folder, and where a copy of its bytes is. Git's opinion of a file plays no part. */
export class Tree {
  /** The paths that hold secrets, going by their names. */
  readonly secretFiles = new Set<string>()
  readonly #top: Folder
  readonly #events = new FolderEvents()
  readonly #inOrder = oneAtATime()
  #unlogged: TreeEntry[] = []
  #lastFullLook = -Infinity
  /** The first look finds no differences, only what is there. */
  #isKnown = false

  constructor(
    readonly root: string,
    private readonly around: TreeSurroundings,
  ) {
    this.#top = new Folder(root)
    this.#top.isWanted = true
  }

  get isKnown(): boolean {
    return this.#isKnown
  }

  /** Starts from what an earlier bridge knew. */
  resume(): void {
    for (const [path, version] of this.around.log.read().flat()) {
      const folder = version || this.#find(dirname(path)) ? this.#make(dirname(path)) : undefined
      if (version) folder?.files.set(basename(path), version)
      else folder?.files.delete(basename(path))
      if (version && isSecretFile(path)) this.secretFiles.add(path)
      if (path === this.root) this.#isKnown = true
    }
  }

  /** Reports each difference since the last look. */
  look(): Promise<void> {
    return this.#inOrder(async () => {
      const stirred = await this.#events.take()
      const isFull = !stirred || performance.now() - this.#lastFullLook > fullLookAfterMs
      const lastFullLook = isFull ? performance.now() : this.#lastFullLook
      // If this look fails, the events that it took are lost.
      this.#lastFullLook = -Infinity
      if (!this.#isKnown) this.around.log.remove()
      const look: Look = {
        pace: pacer(),
        due: [],
        committed: new Map(),
        committedFolders: new Set(),
        done: new Set(),
        nestedRoom: { files: limits.keptAtOnceFiles / 4, bytes: limits.keptAtOnceBytes / 4 },
        submoduleRoom: { files: limits.keptAtOnceFiles / 20, bytes: limits.keptAtOnceBytes / 20 },
      }
      if (isFull) await this.#read(this.#top, look, true)
      else for (const path of stirred.sort()) await this.#readAgain(path, look)
      await this.#keepDue(look)
      // The root's own entry tells a tree with no files from one that was never read to its end.
      if (!this.#isKnown) this.#unlogged.push([this.root])
      this.#log()
      this.#isKnown = true
      this.#lastFullLook = lastFullLook
    })
  }

  /** Whether a look would see this path. */
  covers(path: string): boolean {
    if (!this.#isKnown || !path.startsWith(`${this.root}/`)) return false
    let folder: Folder | undefined = this.#top
    let way = this.root
    for (const name of path.slice(this.root.length + 1).split('/')) {
      way += `/${name}`
      if (name === '.git' || this.around.isOurs(way) || isFolder(folder?.files.get(name)?.mode)) return false
      folder = folder?.folders.get(name)
      if (!folder && way !== path && isPassedOver(way)) return false
    }
    return true
  }

  get(path: string): Version | undefined {
    return this.#find(dirname(path))?.files.get(basename(path))
  }

  /** For a covered file that was read outside a look. */
  set(path: string, version: Version | undefined): void {
    const folder = version ? this.#make(dirname(path)) : this.#find(dirname(path))
    if (folder) this.#put(folder, basename(path), version)
    this.#log()
  }

  close(): void {
    this.#events.close()
  }

  #find(path: string): Folder | undefined {
    if (path.length <= this.root.length) return path === this.root ? this.#top : undefined
    return this.#find(dirname(path))?.folders.get(basename(path))
  }

  #make(path: string): Folder {
    if (path.length <= this.root.length) return this.#top
    const parent = this.#make(dirname(path))
    const folder = parent.folders.get(basename(path)) ?? new Folder(path, parent)
    parent.folders.set(basename(path), folder)
    return folder
  }

  async #readAgain(path: string, look: Look): Promise<void> {
    let folder = this.#find(path)
    if (!folder || look.done.has(folder)) return
    if (folder.isWanted) return this.#read(folder, look, false)
    // It may have grown too large, as `node_modules` does at an install. That is judged from the top.
    while (folder.parent && !folder.parent.isWanted) folder = folder.parent
    const stats = statsOf(folder.path)
    if (folder.parent && stats?.isDirectory()) await this.#enter(folder.parent, basename(folder.path), look)
  }

  /** Reads a folder, and those below it that are new. With `isDeep`, all below it. */
  async #read(folder: Folder, look: Look, isDeep: boolean): Promise<void> {
    await look.pace()
    const { path, parent } = folder
    const own = statsOf(path)
    if (!own?.isDirectory()) return parent ? undefined : this.#drop(folder)
    if (parent && !isRepositoryRoot(path)) folder.git = parent.git
    else if (folder.git?.folder !== path && isRepositoryRoot(path)) await this.#learnRepository(folder, look)
    const [isNew, open] = [folder.inode !== own.ino, parent?.mode ?? 0o777]
    folder.inode = own.ino
    folder.mode = parent
      ? own.mode & (0o700 | (open & 0o010 ? 0o070 : 0) | (open & 0o001 ? 0o007 : 0))
      : 0o777
    look.done.add(folder)
    this.#events.watch(path, own.dev)

    for (const [name, stats] of this.#list(folder, look)) {
      const known = folder.folders.get(name)
      if (isFolder(folder.files.get(name)?.mode)) this.#stayOutOf(folder, name)
      else if (isDeep || isNew || known?.inode !== stats.ino) await this.#enter(folder, name, look)
    }
  }

  /** Notes what is due or gone, and gives the folders. Nothing is awaited, so that `set` cannot come between. */
  #list(folder: Folder, look: Look): Map<string, Stats> {
    const [files, folders] = [new Set<string>(), new Map<string, Stats>()]
    let names: string[]
    try {
      names = readdirSync(folder.path)
    } catch {
      // The files of an unreadable folder must not show as deleted.
      return folders
    }
    for (const name of names) {
      const path = `${folder.path}/${name}`
      const stats = this.around.isOurs(path) ? undefined : statsOf(path)
      if (name === '.git' && !folder.parent) continue
      // No copy is kept of a nested repository's history, and a revert has to say so. A submodule's is a plain file.
      if (name === '.git' && stats?.isDirectory()) {
        files.add(name)
        this.#found(folder, name, versionOf(stats))
        continue
      }
      if (stats?.isDirectory()) folders.set(name, stats)
      if (!stats || stats.isDirectory()) continue
      files.add(name)
      // A write through its other name is announced only there.
      if (stats.nlink > 1) this.#events.stir(folder.path)
      if (isUnchanged(folder.files.get(name), stats)) continue
      const committed = look.committed.get(path)
      if (!committed || !isAsCommitted(committed, stats)) look.due.push({ folder, name, size: stats.size })
      else
        this.#found(
          folder,
          name,
          Object.assign(versionOf(stats), { id: committed.id, inGit: committed.gitFolder }),
        )
    }
    for (const [name, { mode }] of folder.files)
      if (!files.has(name) && !(isFolder(mode) && folders.has(name))) this.#found(folder, name, undefined)
    for (const [name, gone] of folder.folders) if (!folders.has(name)) this.#drop(gone)
    return folders
  }

  async #enter(parent: Folder, name: string, look: Look): Promise<void> {
    const path = `${parent.path}/${name}`
    const known = parent.folders.get(name)
    if (parent.files.has(name) || (!known && isPassedOver(path))) return
    let isWanted = !!known?.isWanted || look.committedFolders.has(path)
    if (!isWanted && parent.isWanted && !isSmall(path)) {
      if (await isIgnoredFolder(path, parent.git)) return this.#stayOutOf(parent, name)
      isWanted = true
    }
    await this.#read(Object.assign(this.#make(path), { isWanted }), look, true)
  }

  /** From now on only the folder itself is known, as something that is not kept. */
  #stayOutOf(parent: Folder, name: string): void {
    const [path, known] = [`${parent.path}/${name}`, parent.folders.get(name)]
    const stats = statsOf(path)
    if (!stats?.isDirectory()) return
    if (known) {
      this.#drop(known, false)
      // So that it shows as changed, and not as new.
      parent.files.set(name, { ...versionOf(stats), modifiedAt: 1 })
    }
    this.#found(parent, name, sampledVersion(path, stats))
    // Nothing in it is watched.
    this.#events.stir(parent.path)
  }

  #drop(folder: Folder, isGone = true): void {
    for (const name of folder.files.keys()) {
      if (isGone) this.#found(folder, name, undefined)
      else this.#put(folder, name, undefined)
    }
    for (const below of folder.folders.values()) this.#drop(below, isGone)
    folder.parent?.folders.delete(basename(folder.path))
    this.#events.forget(folder.path)
  }

  async #learnRepository(folder: Folder, look: Look): Promise<void> {
    const { committed, committedFolders } = look
    const room = statsOf(`${folder.path}/.git`)?.isDirectory() ? look.nestedRoom : look.submoduleRoom
    folder.git = new Git(folder.path, this.around.environment)
    for (const [path, file] of await committedFiles(folder.git)) {
      // Git's copies go when a nested repository is deleted, and a submodule's when it is removed for good.
      if (folder.parent && room.files > 0 && file.size <= room.bytes) {
        room.files--
        room.bytes -= file.size
      } else if (file.size <= limits.keptFileBytes) committed.set(path, file)
      for (let above = dirname(path); above.length > folder.path.length; above = dirname(above)) {
        if (committedFolders.has(above)) break
        committedFolders.add(above)
      }
    }
  }

  /** The smallest first, so that a heap of large files cannot crowd out the person's notes. */
  async #keepDue({ due, committed, pace }: Look): Promise<void> {
    let [bytesLeft, filesLeft] = [limits.keptAtOnceBytes, limits.keptAtOnceFiles]
    for (const { folder, name } of due.sort((a, b) => a.size - b.size)) {
      await pace()
      const path = `${folder.path}/${name}`
      const [stats, inGit] = [statsOf(path), committed.get(path)]
      if (!stats || stats.isDirectory() || this.#find(folder.path) !== folder) continue
      const hasRoom = filesLeft > 0 && stats.size <= bytesLeft
      const version = hasRoom ? keptVersion(this.around.store, path, stats, inGit?.id) : versionOf(stats)
      if (inGit && version.id === inGit.id) version.inGit = inGit.gitFolder
      else if (version.id) [bytesLeft, filesLeft] = [bytesLeft - stats.size, filesLeft - 1]
      this.#found(folder, name, version)
    }
  }

  #found(folder: Folder, name: string, after: Version | undefined): void {
    const before = folder.files.get(name)
    if (after && !(folder.mode & 0o001)) after.folderMode = folder.mode
    // Reported first: if that fails, the next look finds it again.
    if (this.#isKnown && !isSameVersion(before, after))
      this.around.onDifference({ path: `${folder.path}/${name}`, before, after })
    this.#put(folder, name, after)
  }

  #put(folder: Folder, name: string, version: Version | undefined): void {
    const path = `${folder.path}/${name}`
    if (!version) this.secretFiles.delete(path)
    else if (!folder.files.has(name) && isSecretFile(path)) this.secretFiles.add(path)
    if (version) folder.files.set(name, version)
    else folder.files.delete(name)
    this.#unlogged.push([path, version])
  }

  #log(): void {
    this.around.beforeLogging()
    for (let at = 0; at < this.#unlogged.length; at += entriesPerLine)
      this.around.log.add(this.#unlogged.slice(at, at + entriesPerLine))
    this.#unlogged = []
  }
}
