import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { Ignore } from 'ignore'
import { folderOf } from '#core/map/topology/paths'
import { orUndefined } from '#core/text/or-undefined'
import type { FolderWatchers } from './folder-watchers'
import { excludeRules } from './ignore-rules'
import { pacer } from '../../base/pacer'
import { readFolder, refuseTooManyFiles, type Listing } from './read-folder'
import { trackedIn, type IsTracked } from './tracked-files'

export interface FileChanges {
  added: string[]
  /** Written or replaced. The content may still be the same. */
  changed: string[]
  removed: string[]
}

/** What the next update has to read from the disk again. */
export class PathsToReread {
  readonly files = new Set<string>()
  /** Folders in which a name appeared or went. */
  readonly folders = new Set<string>()
  /** Folders to read again to the bottom, each with the time from which its files count as changed. */
  readonly trees = new Map<string, number>()
}

/** A project's listed files, folder by folder, so that a change costs only the folders it touches. */
export class FileTree {
  readonly #listings = new Map<string, Listing>()
  readonly #links = new Map<string, string>()
  #count = 0
  #sorted: readonly string[] = []

  constructor(
    private readonly root: string,
    private readonly watchers: FolderWatchers,
  ) {}

  get files(): readonly string[] {
    return this.#sorted
  }

  hasFolder(folder: string): boolean {
    return this.#listings.has(folder)
  }

  get foldersWithIgnored(): string[] {
    return [...this.#listings].flatMap(([folder, { hasIgnored }]) => (hasIgnored ? folder : []))
  }

  async update(toReread: PathsToReread): Promise<FileChanges> {
    const changes: FileChanges = { added: [], changed: [], removed: [] }
    const [read, isTracked] = [new Set<string>(), trackedIn(this.root)]
    // Sorted, so that a folder is read after the ones whose rules it inherits.
    for (const folder of [...toReread.trees.keys(), ...toReread.folders].sort()) {
      const isListed = folder === '' || this.#listings.has(folder)
      if (isListed && !read.has(folder)) await this.#read(folder, toReread.trees, read, changes, isTracked)
    }
    const changed = new Set(changes.changed)
    for (const folder of new Set([...toReread.files].map(folderOf))) {
      for (const file of this.#listings.get(folder)?.files ?? []) {
        if (toReread.files.has(file)) changed.add(file)
      }
    }
    for (const [link, target] of this.#links) if (toReread.files.has(target)) changed.add(link)
    for (const file of changes.added) changed.delete(file)

    if (changes.added.length + changes.removed.length > 0) {
      const removed = new Set(changes.removed)
      const kept = this.#sorted.filter((file) => !removed.has(file))
      this.#sorted = kept.concat(changes.added.sort()).sort()
    }
    return { added: changes.added, changed: [...changed].sort(), removed: changes.removed.sort() }
  }

  async #read(
    start: string,
    trees: PathsToReread['trees'],
    read: Set<string>,
    changes: FileChanges,
    isTracked: IsTracked,
  ) {
    const pace = pacer()
    const queue = [{ folder: start, sinceAbove: Infinity }]
    for (const { folder, sinceAbove } of queue) {
      const since = Math.min(sinceAbove, trees.get(folder) ?? Infinity)
      const before = this.#listings.get(folder)
      // Watched first, or a file made in between would be missed.
      if (!before || since < Infinity) this.watchers.add(folder)
      const listing = readFolder(this.root, folder, this.#rulesAbove(folder), isTracked)
      read.add(folder)

      const gone = new Set([...(before?.files ?? []), ...(before?.folders ?? [])])
      for (const file of listing.files) {
        if (!gone.delete(file)) changes.added.push(file)
        else if (since < Infinity && this.#changedSince(file, since)) changes.changed.push(file)
      }
      for (const child of listing.folders) {
        if (!gone.delete(child) || since < Infinity) queue.push({ folder: child, sinceAbove: since })
      }
      for (const path of gone) this.#drop(path, changes)
      this.#store(folder, listing)
      refuseTooManyFiles(this.root, this.#count)
      await pace()
    }
  }

  #rulesAbove(folder: string): Ignore {
    const parent = folder === '' ? undefined : this.#listings.get(folderOf(folder))
    return parent?.rules ?? excludeRules(this.root)
  }

  #changedSince(file: string, time: number): boolean {
    return (orUndefined(() => statSync(join(this.root, file)).ctimeMs) ?? Infinity) >= time
  }

  #drop(path: string, changes: FileChanges): void {
    if (!path.endsWith('/')) return void changes.removed.push(path)
    const { files = [], folders = [] } = this.#listings.get(path) ?? {}
    for (const child of [...files, ...folders]) this.#drop(child, changes)
    this.#store(path, undefined)
    this.watchers.remove(path)
  }

  #store(folder: string, listing: Listing | undefined): void {
    const before = this.#listings.get(folder)
    const size = (of?: Listing) => (of ? of.files.length + of.folders.length : 0)
    this.#count += size(listing) - size(before)
    for (const [link] of before?.links ?? []) this.#links.delete(link)
    for (const [link, target] of listing?.links ?? []) this.#links.set(link, target)
    if (listing) this.#listings.set(folder, listing)
    else this.#listings.delete(folder)
  }
}
