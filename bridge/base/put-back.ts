import { copyFileSync, mkdirSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { filesUnder } from './files-under'
import { savingPath } from './new-file'

/** An empty file, such as a new project's `system-prompt.md`, holds nothing to keep. */
export const isVacant = (path: string) => !statSync(path, { throwIfNoEntry: false })?.size

/** Copies a file atomically. It keeps the modification time, since chats are listed by it. */
export function putBack(from: string, to: string, folderMode?: number): void {
  const unfinished = savingPath(to)
  const { mtime } = statSync(from)
  mkdirSync(dirname(to), { recursive: true, mode: folderMode })
  try {
    rmSync(unfinished, { force: true })
    copyFileSync(from, unfinished)
    utimesSync(unfinished, mtime, mtime)
    renameSync(unfinished, to)
  } finally {
    rmSync(unfinished, { force: true })
  }
}

/** Copies the files that `to` lacks. New folders are private, as all in the data folder are. */
export function fillFolder(from: string, to: string, takes?: (path: string) => boolean): void {
  for (const name of filesUnder(from, takes))
    if (isVacant(join(to, name))) putBack(join(from, name), join(to, name), 0o700)
}
