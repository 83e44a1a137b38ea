import { lstatSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'

/** Where a file's content waits until all of it is on disk. */
export const savingPath = (path: string) => join(dirname(path), `.${basename(path).slice(-60)}.saving`)

/** Writes a new file atomically, so that a crash or a full disk cannot leave half of one. Throws if it exists. */
export function writeNewFile(path: string, content: string | Uint8Array, mode?: number): void {
  const temporary = savingPath(path)
  if (lstatSync(path, { throwIfNoEntry: false })) throw new Error(`${path} already exists.`)
  rmSync(temporary, { force: true })
  try {
    writeFileSync(temporary, content, { flag: 'wx', mode })
    renameSync(temporary, path)
  } catch (error) {
    rmSync(temporary, { force: true })
    throw error
  }
}
