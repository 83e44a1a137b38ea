import { accessSync, constants, lstatSync, readdirSync, readlinkSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'
import { Conflict } from '#core/chat/diffs/line-edits'
import { isInside } from '../../../base/paths'
import type { ContentStore } from '../../../git/calls/content-store'
import { isLink } from '../../../git/calls/version'

/** A file or a symbolic link. A link's content is its target. */
export interface FileOrLink {
  path: string
  /** As `lstat` gives it. Without read bits the permissions are not known, and the file gets the default ones. */
  mode: number
  size: number
  /** Of its content in the store. */
  id: string
  /** For its folder, if that has to be made again. */
  folderMode?: number
}

/** One file edited, renamed, made or removed. With neither side, nothing had to be done. */
export interface Move {
  from?: FileOrLink
  to?: FileOrLink
}

export const pathsOf = ({ from, to }: Move) => [from?.path, to?.path].filter((path) => path !== undefined)

export function isSameEntry(a: FileOrLink | undefined, b: FileOrLink | undefined): boolean {
  if (!a || !b) return a === b
  const knownBits = a.mode & 0o444 && b.mode & 0o444 ? 0o777 : 0o100
  return (
    a.id === b.id && isLink(a.mode) === isLink(b.mode) && (isLink(a.mode) || !((a.mode ^ b.mode) & knownBits))
  )
}

/** A patch may have come with a clone, so its paths are not trusted. */
export function pathIn(root: string, written: string): string {
  const path = join(root, written)
  const parts = relative(root, path).toLowerCase().split(sep)
  if (path === root || !isInside(root, path) || parts.includes('.git') || parts[0] === '.vibing')
    throw new Conflict('is not a file of the working tree')
  return path
}

const statOf = (path: string) => lstatSync(path, { throwIfNoEntry: false })

/** The files as they would be after the moves so far. No link is ever followed. What is read is kept in the store. */
export class WorkTree {
  readonly #planned = new Map<string, FileOrLink | undefined>()

  constructor(readonly store: ContentStore) {}

  withContent(entry: Omit<FileOrLink, 'id' | 'size'>, content: Buffer): FileOrLink {
    return { ...entry, size: content.length, id: this.store.keepBytes(content) }
  }

  plan({ from, to }: Move): void {
    if (from) this.#planned.set(from.path, undefined)
    if (to) this.#planned.set(to.path, to)
  }

  /** Throws if something else is in the file's way. `leaving` is a file that is about to go. */
  read(root: string, path: string, leaving?: string): FileOrLink | undefined {
    if (this.#planned.has(path)) return this.#planned.get(path)
    const isGone = (each: string) => each === leaving || (this.#planned.has(each) && !this.#planned.get(each))
    let folder = root
    for (const name of relative(root, dirname(path)).split(sep).filter(Boolean)) {
      const [next, found] = [join(folder, name), statOf(join(folder, name))]
      if (!found || (!found.isDirectory() && isGone(next))) return refuseReadOnly(folder)
      if (!found.isDirectory())
        throw new Conflict(`lies under ${relative(root, next)}, which is no folder now`)
      folder = next
    }
    refuseReadOnly(folder)

    const found = statOf(path)
    if (found?.isSymbolicLink())
      return this.withContent({ path, mode: found.mode }, readlinkSync(path, 'buffer'))
    if (found?.isFile()) return { path, mode: found.mode, size: found.size, id: this.store.keepFile(path) }
    if (found && !(found.isDirectory() && entriesUnder(path).every(isGone)))
      throw new Conflict('is no ordinary file now')
    return undefined
  }
}

function entriesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? entriesUnder(join(folder, entry.name)) : join(folder, entry.name),
  )
}

function refuseReadOnly(folder: string): undefined {
  try {
    accessSync(folder, constants.W_OK)
  } catch {
    throw new Conflict('is in a folder that may not be written to')
  }
  return undefined
}
