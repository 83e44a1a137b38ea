import { lstatSync } from 'node:fs'
import { join, parse } from 'node:path'

/** The first of the names for 1, 2, 3… that no file has, or that is `own`. */
export function freePath(folder: string, nameFor: (count: number) => string, own?: string): string {
  for (let count = 1; ; count++) {
    const path = join(folder, nameFor(count))
    if (path === own || !lstatSync(path, { throwIfNoEntry: false })) return path
  }
}

/** The path itself, or else the first of `NAME_1.md`, `NAME_2.md`… that is free or is `own`. */
export function numberedPath(path: string, own?: string): string {
  const { dir, name, ext } = parse(path)
  return freePath(dir, (count) => `${name}${count > 1 ? `_${count - 1}` : ''}${ext}`, own)
}
