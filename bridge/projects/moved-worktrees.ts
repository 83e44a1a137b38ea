import { existsSync, lstatSync, readFileSync, writeFileSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { orLog } from '../base/log'
import { namesIn, realPath } from '../base/paths'
import { gitFolderOf } from './locate'

/**
 * A worktree and its repository name each other by absolute paths, which a move of the project breaks.
 * `git worktree repair` will not do: in a copy of the project, it takes the original's worktrees away from it.
 */
export function mendWorktreeLinks(root: string): void {
  const entries = join(root, '.git/worktrees')
  for (const name of namesIn(entries) ?? []) {
    orLog(`The worktree ${name} could not be linked to ${root}`, () => mend(root, join(entries, name)))
  }
}

/** `entry` is the repository's folder for one worktree. */
function mend(root: string, entry: string): void {
  const backLink = join(entry, 'gitdir')
  const recorded = dirname(resolve(entry, readFileSync(backLink, 'utf8').trim()))
  const hasMovedAlong = dirname(recorded).endsWith('/.vibing/worktrees')
  const tree = hasMovedAlong ? join(root, '.vibing/worktrees', basename(recorded)) : recorded
  const pointer = join(tree, '.git')
  if (!isPlainFile(pointer) || !isPlainFile(backLink)) return
  const named = gitFolderOf(tree) ?? ''
  if (named === realPath(entry) || !named.endsWith(`/worktrees/${basename(entry)}`)) return
  // A worktree that did not move with the project still belongs to the original repository, as long as that exists.
  if (!hasMovedAlong && existsSync(named)) return
  writeFileSync(backLink, `${pointer}\n`)
  writeFileSync(pointer, `gitdir: ${entry}\n`)
}

/** With no link on the way to it, through which a write would land elsewhere. */
const isPlainFile = (path: string) =>
  lstatSync(path, { throwIfNoEntry: false })?.isFile() && realPath(path) === path
