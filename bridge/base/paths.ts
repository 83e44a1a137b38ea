import { readdirSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { orUndefined } from '#core/text/or-undefined'
import { entryAt } from './files'

/** Follows symlinks, also for a file that does not exist yet. Undefined for a dangling link or a loop. */
export function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path)
  } catch {
    if (entryAt(path)?.isSymbolicLink() || dirname(path) === path) return undefined
    const parent = realPath(dirname(path))
    if (parent === undefined) return undefined
    // `missing/../link` becomes a path that may exist, and may itself be a link.
    const joined = join(parent, basename(path))
    return joined === path ? joined : realPath(joined)
  }
}

export function isInside(root: string, path: string): boolean {
  const way = relative(root, path)
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}

/** The real path of a project's file. Callers use what this returns, not what they passed. */
export function confine(root: string, path: string): string {
  const realRoot = realpathSync.native(root)
  const real = realPath(resolve(realRoot, path))
  if (real === undefined) throw new Error(`${path} is a link that leads nowhere.`)
  if (!isInside(realRoot, real)) throw new Error(`${path} lies outside the project.`)
  if (relative(realRoot, real).toLowerCase().split(sep).includes('.git')) {
    throw new Error(`${path} lies inside .git.`)
  }
  return real
}

/** How a path is shown and stored: from the root with forward slashes, or absolute if it lies elsewhere. */
export function displayPath(root: string, path: string): string {
  return isInside(root, path) ? relative(root, path).split(sep).join('/') || '.' : path
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => homedir())
}

export const namesIn = (folder: string) => orUndefined(() => readdirSync(folder))

/** The entries of its folder that have this path's name in any letter case, the exact one first. */
export function inAnyCase(path: string): string[] {
  const [folder, name] = [dirname(path), basename(path)]
  return (namesIn(folder) ?? [])
    .filter((each) => each.toLowerCase() === name.toLowerCase())
    .sort((a, b) => Number(b === name) - Number(a === name))
    .map((each) => join(folder, each))
}
