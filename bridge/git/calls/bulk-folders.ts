import { existsSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { limits } from '#core/protocol/limits'
import { namesIn } from '../../base/paths'
import type { Git } from '../git'
import { statsOf } from './version'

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

/** `git` is for the repository that holds the folder, unless that has been deleted. One with a tracked file is not ignored. */
export async function isIgnoredFolder(folder: string, git: Git | undefined): Promise<boolean> {
  if (!git || !existsSync(git.folder)) return true
  const input = `./${folder.slice(git.folder.length + 1)}\0`
  return (await git.text(['check-ignore', '-z', '--stdin'], { input, okCodes: [1, 128] })) !== ''
}
