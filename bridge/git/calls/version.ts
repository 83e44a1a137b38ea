import { constants, readlinkSync, type Stats } from 'node:fs'
import { limits } from '#core/protocol/limits'
import { entryAt } from '../../base/files'
import type { ContentStore } from './content-store'

/** A file or link as it was at one time, or a folder that is not looked into. */
export interface Version {
  /** As `lstat` gives it. */
  mode: number
  size: number
  /** Of its content, or of where a link leads. Absent if no copy was kept. */
  id?: string
  /** The git folder that holds the content, as long as the store does not. */
  inGit?: string
  inode: number
  modifiedAt: number
  /** When its inode was made, or 0 where the file system does not say. */
  bornAt: number
  /** When its inode last changed. Absent if that was so recent that a second change might show the same time. */
  changedAt?: number
  /** The permissions of its folder, if others could not enter that or one above it. */
  folderMode?: number
}

/** What became of one path between two looks at it. */
export interface Difference {
  path: string
  before?: Version
  after?: Version
}

const kindOf = (mode = 0) => mode & constants.S_IFMT
export const isLink = (mode?: number) => kindOf(mode) === constants.S_IFLNK
export const isFolder = (mode?: number) => kindOf(mode) === constants.S_IFDIR

export function isSameVersion(a: Version | undefined, b: Version | undefined): boolean {
  if (!a || !b) return a === b
  if (a.mode !== b.mode || a.size !== b.size) return false
  return a.id && b.id ? a.id === b.id : a.modifiedAt === b.modifiedAt
}

/** Undefined for what is not there or cannot be reached, and for sockets, pipes and devices. */
export function statsOf(path: string): Stats | undefined {
  const stats = entryAt(path)
  return stats && (stats.isFile() || stats.isDirectory() || stats.isSymbolicLink()) ? stats : undefined
}

export function isUnchanged(known: Version | undefined, stats: Stats): boolean {
  return (
    known?.changedAt === stats.ctimeMs &&
    known.modifiedAt === stats.mtimeMs &&
    known.size === stats.size &&
    known.inode === stats.ino
  )
}

/** File systems stamp times from a coarse clock, and some only in steps of two seconds. */
export const clockSlackMs = (time: number) => (time % 1000 === 0 ? 2000 : 20)

/** All but the content. */
export function versionOf(stats: Stats): Version {
  const { mode, size, ino: inode, mtimeMs: modifiedAt, ctimeMs, birthtimeMs: bornAt } = stats
  if (stats.isDirectory()) return { mode: constants.S_IFDIR, size: 0, inode, modifiedAt: 0, bornAt: 0 }
  const changedAt = Date.now() - ctimeMs > clockSlackMs(ctimeMs) ? ctimeMs : undefined
  return { mode, size, inode, modifiedAt, bornAt, changedAt }
}

/** Copies the content into the store, unless it is too large, cannot be read, or has the id `unless`. */
export function keptVersion(store: ContentStore, path: string, stats: Stats, unless?: string): Version {
  const version = versionOf(stats)
  if (stats.isDirectory() || stats.size > limits.keptFileBytes) return version
  try {
    version.id = stats.isFile() ? store.keepFile(path, unless) : store.keepBytes(readlinkSync(path, 'buffer'))
  } catch (error) {
    // Trouble with the store, such as a full disk, must stop the call that needs the copy.
    if ((error as NodeJS.ErrnoException).path !== path) throw error
  }
  return version
}
