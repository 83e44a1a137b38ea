import { dirname } from 'node:path'
import { treeHolding } from '../../projects/locate'
import { displayPath } from '../../base/paths'

export interface ProjectFile {
  tree: string
  /** From the tree's root, as mappings are written. */
  path: string
  real: string
}

/** Keeps the real paths that lie in the project or one of its worktrees, outside `.git` and `.vibing`. */
export function projectFiles(projectRoot: string, paths: string[]): ProjectFile[] {
  return paths.flatMap((real) => {
    const tree = treeHolding(projectRoot, dirname(real))
    const path = tree && displayPath(tree, real)
    return tree && path && !/^\.(git|vibing)\//.test(path) ? { tree, path, real } : []
  })
}

/** From a tree's root down to a folder in it. */
export function foldersDownTo(tree: string, folder: string): string[] {
  return folder.length <= tree.length ? [tree] : [...foldersDownTo(tree, dirname(folder)), folder]
}
