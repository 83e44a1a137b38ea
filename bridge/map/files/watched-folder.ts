import { basename } from 'node:path'
import { folderOf } from '#core/map/topology/paths'
import { FileTree, PathsToReread, type FileChanges } from './file-tree'
import { FolderWatchers } from './folder-watchers'
import { gitFolderOf, gitInfoFolder } from './ignore-rules'

interface Listener {
  changed(changes: FileChanges): void
  watchFailed(problem: string): void
  /** The folder is gone, unreadable or past the limit. */
  lost(error: unknown): void
}

const saveQuietMs = 10
/** A branch switch or a generator pauses for longer than an editor's save does. */
const burstQuietMs = 100
const burstEvents = 20
const longestWaitMs = 1000
/** Linux silently drops events once 16,384 are waiting, so after a burst this large the whole tree is read again. */
const floodEvents = 4000
const unwatchedSweepMs = 30_000
/** File systems stamp times from a coarser clock than ours. */
const clockSlackMs = 20

/** Turns a folder's raw watch events into batches of changes. */
export class WatchedFolder {
  watchProblem: string | undefined
  readonly #tree: FileTree
  readonly #watchers: FolderWatchers
  readonly #excludeWatcher: FolderWatchers
  readonly #indexWatcher: FolderWatchers
  #toReread = new PathsToReread()
  #events = 0
  #firstEventAt = 0
  #updatedAt = Date.now()
  #timer: NodeJS.Timeout | undefined
  #sweeps: NodeJS.Timeout | undefined
  #updating: Promise<unknown>
  #closed = false

  constructor(
    readonly root: string,
    private readonly listener: Listener,
  ) {
    const overflowed = () => this.#sweepSoon()
    const failed = (problem: string) => this.#stopWatching(problem)
    this.#watchers = new FolderWatchers(root, { touched: this.#touched.bind(this), overflowed, failed })
    this.#excludeWatcher = new FolderWatchers(gitInfoFolder(root), {
      touched: (name) => name === 'exclude' && this.#sweepSoon(),
      overflowed,
      failed,
    })
    this.#excludeWatcher.add('')
    this.#indexWatcher = new FolderWatchers(gitFolderOf(root), {
      touched: (name) => name === 'index' && this.#indexChanged(),
      overflowed,
      failed,
    })
    this.#indexWatcher.add('')
    this.#tree = new FileTree(root, this.#watchers)
    const everything = new PathsToReread()
    everything.folders.add('')
    this.#updating = this.#tree.update(everything)
    this.#updating.catch((error: unknown) => listener.lost(error))
  }

  /** Applies the events that are still waiting, and gives the list. */
  async files(): Promise<readonly string[]> {
    if (this.watchProblem && Math.abs(Date.now() - this.#updatedAt) > longestWaitMs) this.#sweepSoon()
    if (this.#events > 0) this.#update()
    await this.#updating
    return this.#tree.files
  }

  close(): void {
    this.#closed = true
    this.#watchers.close()
    this.#excludeWatcher.close()
    this.#indexWatcher.close()
    clearTimeout(this.#timer)
    clearInterval(this.#sweeps)
  }

  #touched(path: string, moved: boolean): void {
    const folder = folderOf(path)
    // A recursive watch also reports what happens in ignored folders.
    if (!this.#tree.hasFolder(folder)) return
    const { files, folders, trees } = this.#toReread
    files.add(path)
    if (moved) folders.add(folder)
    if (moved && this.#tree.hasFolder(`${path}/`)) trees.set(`${path}/`, 0)
    // The root's own deletion or move is reported under its name.
    if (moved && path === basename(this.root)) this.#rereadTree('')
    if (path === `${folder}.gitignore` || (moved && path === `${folder}.git`)) this.#rereadTree(folder)
    if (this.#events === floodEvents) this.#rereadTree('')
    this.#updateSoon()
  }

  #indexChanged(): void {
    for (const folder of this.#tree.foldersWithIgnored) this.#toReread.folders.add(folder)
    this.#updateSoon()
  }

  #rereadTree(folder: string): void {
    const { trees } = this.#toReread
    if (!trees.has(folder)) trees.set(folder, this.#updatedAt - clockSlackMs)
  }

  #sweepSoon(): void {
    this.#rereadTree('')
    this.#updateSoon()
  }

  #updateSoon(): void {
    if (this.#events++ === 0) this.#firstEventAt = performance.now()
    else if (performance.now() - this.#firstEventAt > longestWaitMs) return
    clearTimeout(this.#timer)
    const quiet = this.#events > burstEvents ? burstQuietMs : saveQuietMs
    this.#timer = setTimeout(() => this.#update(), quiet).unref()
  }

  #update(): void {
    clearTimeout(this.#timer)
    const toReread = this.#toReread
    this.#toReread = new PathsToReread()
    this.#events = 0
    this.#updatedAt = Date.now()
    const changes = this.#updating.then(() => this.#tree.update(toReread))
    this.#updating = changes
    void changes.then(
      (batch) => {
        const count = batch.added.length + batch.changed.length + batch.removed.length
        if (count > 0 && !this.#closed) this.listener.changed(batch)
      },
      (error: unknown) => this.listener.lost(error),
    )
  }

  #stopWatching(problem: string): void {
    if (this.watchProblem) return
    this.watchProblem = problem
    this.#watchers.close()
    this.#sweeps = setInterval(() => this.#sweepSoon(), unwatchedSweepMs).unref()
    this.listener.watchFailed(problem)
  }
}
