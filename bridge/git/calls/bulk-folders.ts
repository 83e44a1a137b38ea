import { existsSync, opendirSync, readFileSync, type Stats } from 'node:fs'
import { basename, join } from 'node:path'
import { limits } from '#core/protocol/limits'
import { namesIn } from '../../base/paths'
import type { Git } from '../git'
import { statsOf, versionOf, type Version } from './version'

// Which folders a look at a tree stays out of.

const caches = new Set(['__pycache__', '.pytest_cache', '.mypy_cache', '.ruff_cache'])

/** Python's caches, which every run rewrites, and linked worktrees, in which others work. They are never listed. */
export function isPassedOver(folder: string): boolean {
  if (caches.has(basename(folder))) return true
  const pointer = join(folder, '.git')
  return !!statsOf(pointer)?.isFile() && /\/worktrees\/[^/]+\s*$/.test(readFileSync(pointer, 'utf8'))
}

/** It stops counting at the limit, so `node_modules` costs no more than a folder of that size. */
export function isSmall(folder: string): boolean {
  let [files, bytes] = [0, 0]
  const waiting = [folder]
  for (const next of waiting) {
    for (const name of namesIn(next) ?? []) {
      const stats = name === '.git' ? undefined : statsOf(`${next}/${name}`)
      if (stats?.isDirectory()) waiting.push(`${next}/${name}`)
      else bytes += stats?.size ?? 0
      if (++files > limits.ignoredFolderFiles || bytes > limits.ignoredFolderBytes) return false
    }
  }
  return true
}

/** Each look reads them, which takes about a millisecond. */
const mostSampled = 200

/**
 * Stands in for a folder that is too large to record. Its `modifiedAt` sums up a sample of the entries nearest its
 * top, so it differs once one of them changes. Hidden entries are left out, being mostly tools' caches.
 */
export function sampledVersion(folder: string, own: Stats): Version {
  let [sum, left] = [own.mtimeMs, mostSampled]
  const waiting = [folder]
  for (const next of waiting) {
    for (const name of firstNamesIn(next, left)) {
      const stats = name.startsWith('.') || caches.has(name) ? undefined : statsOf(`${next}/${name}`)
      if (stats?.isDirectory()) waiting.push(`${next}/${name}`)
      sum += stats ? stats.mtimeMs + stats.size : 0
      left--
    }
    if (left === 0) break
  }
  return { ...versionOf(own), modifiedAt: sum }
}

/** Stops reading at `count`, since a folder may hold millions. */
function firstNamesIn(folder: string, count: number): string[] {
  const names: string[] = []
  let entries
  try {
    entries = opendirSync(folder)
    for (let entry; names.length < count && (entry = entries.readSync());) names.push(entry.name)
  } catch {
    // What cannot be read has nothing to show.
  }
  entries?.closeSync()
  return names
}

/** `git` is for the repository that holds the folder, unless that has been deleted. One with a tracked file is not ignored. */
export async function isIgnoredFolder(folder: string, git: Git | undefined): Promise<boolean> {
  if (!git || !existsSync(git.folder)) return true
  const input = `./${folder.slice(git.folder.length + 1)}\0`
  return (await git.text(['check-ignore', '-z', '--stdin'], { input, okCodes: [1, 128] })) !== ''
}
