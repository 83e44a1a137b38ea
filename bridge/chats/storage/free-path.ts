import { lstatSync } from 'node:fs'
import { join } from 'node:path'

/** The first of the names for 1, 2, 3… that no file has, or that is `own`. */
export function freePath(folder: string, nameFor: (count: number) => string, own?: string): string {
  for (let count = 1; ; count++) {
    const path = join(folder, nameFor(count))
    if (path === own || !lstatSync(path, { throwIfNoEntry: false })) return path
  }
}
