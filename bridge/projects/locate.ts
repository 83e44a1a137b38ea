import { existsSync, readFileSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { expandHome, realPath } from '../base/paths'

export function existingFolder(typed: string): string {
  const path = realPath(resolve(expandHome(typed.trim())))
  const stats = path === undefined ? undefined : statSync(path, { throwIfNoEntry: false })
  if (path === undefined || !stats) throw new Error(`There is no folder at ${typed}.`)
  if (!stats.isDirectory()) throw new Error(`${typed} is a file. Give the project's folder.`)
  return path
}

/** An empty `.git` folder, as sandboxes leave behind, makes no repository. */
export function isRepositoryRoot(folder: string): boolean {
  const git = join(folder, '.git')
  return existsSync(git) && (statSync(git).isFile() || existsSync(join(git, 'HEAD')))
}

/** The nearest folder upward that is a known project or a repository. Runs no git: the folder may be untrusted. */
export function projectRootOf(folder: string, isKnown: (path: string) => boolean): string | undefined {
  if (isKnown(folder)) return folder
  if (isRepositoryRoot(folder)) return mainTreeOf(folder) ?? folder
  return dirname(folder) === folder ? undefined : projectRootOf(dirname(folder), isKnown)
}

/** The root of the working tree that holds a folder, be it the main one or a linked worktree. */
export function workTreeOf(folder: string): string | undefined {
  if (isRepositoryRoot(folder)) return folder
  return dirname(folder) === folder ? undefined : workTreeOf(dirname(folder))
}

const read = (file: string) => readFileSync(file, 'utf8').trim()

/** What a tree's `.git` is or points to, which may not exist. */
export function gitFolderOf(tree: string): string | undefined {
  const git = join(tree, '.git')
  return realPath(statSync(git).isFile() ? resolve(tree, read(git).replace(/^gitdir: /, '')) : git)
}

/** The git folder that all its repository's trees share. Only a worktree that is linked back to counts, or any folder could borrow trust. */
function sharedFolderOf(worktree: string): string | undefined {
  try {
    const own = gitFolderOf(worktree)
    const isLinkedBack = own && realPath(resolve(own, read(join(own, 'gitdir')))) === join(worktree, '.git')
    return isLinkedBack && basename(dirname(own)) === 'worktrees' ? dirname(dirname(own)) : undefined
  } catch {
    // A `.git` folder, or a submodule's pointer: the root of its own project.
    return undefined
  }
}

/** A bare repository or a submodule has no main tree around its git folder. Its worktree is then that of the tree it lies in. */
function mainTreeOf(worktree: string): string | undefined {
  const shared = sharedFolderOf(worktree)
  if (shared === undefined) return undefined
  if (basename(shared) === '.git') return dirname(shared)
  const outer = workTreeOf(dirname(worktree))
  // In the layout with `.bare`, a pointer beside it makes the folder of all the trees look like one.
  if (outer === undefined || outer === dirname(shared)) return undefined
  return (sharedFolderOf(outer) ?? gitFolderOf(outer)) === shared ? outer : undefined
}

/** The project's folder, or the linked worktree of it, that is or holds a real folder. */
export function treeHolding(projectRoot: string, folder: string): string | undefined {
  const isWorktree = isRepositoryRoot(folder) && projectRootOf(folder, () => false) === projectRoot
  if (folder === projectRoot || isWorktree) return folder
  return dirname(folder) === folder ? undefined : treeHolding(projectRoot, dirname(folder))
}
