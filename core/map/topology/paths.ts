import { partitionPoint } from '../../text/partition-point'

// Paths count from the project's root. A folder's path ends in a slash, and the root's is empty.

export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/', path.length - 2) + 1)
}

export function nameOf(path: string): string {
  return path.slice(folderOf(path).length)
}

/** The folders that hold a path, from the nearest to the root. */
export function foldersAbove(path: string): string[] {
  return path === '' ? [] : [folderOf(path), ...foldersAbove(folderOf(path))]
}

/** Has no slash at its end. Starts with `..` if it leaves the project, and so names none of its files. */
export function joinPath(folder: string, relative: string): string {
  const parts: string[] = []
  for (const part of (folder + relative).split('/')) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop()
    else if (part !== '' && part !== '.') parts.push(part)
  }
  return parts.join('/')
}

export function asFolder(path: string): string {
  return path === '' || path.endsWith('/') ? path : `${path}/`
}

/** Where the paths that start with `prefix` begin and end in a sorted list. */
export function rangeOf(sorted: readonly string[], prefix: string): [start: number, end: number] {
  const firstFrom = (path: string) => partitionPoint(sorted.length, (at) => sorted[at]! < path)
  return [firstFrom(prefix), firstFrom(`${prefix}\uFFFF`)]
}
