import { lstatSync, mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { writeNewFile } from '../base/new-file'
import { confine, namesIn } from '../base/paths'

const isUnfinished = (name: string) => /^\..*\.(saving|importing)$/.test(name)

/** Removes what a killed bridge was still writing. */
export function dropUnfinishedFiles(folder: string): void {
  for (const name of namesIn(folder)?.filter(isUnfinished) ?? []) rmSync(join(folder, name), { force: true })
}

/** A folder inside the project's `.vibing/`, made if need be. */
export function vibingFolder(root: string, name: string): string {
  const folder = confine(root, join('.vibing', name))
  const own = confine(root, '.vibing')
  // Before all else in it, so that no crash or full disk leaves chats where git would list them.
  // `git clean` leaves only the worktrees, and a clone may bring only their commands.
  if ((namesIn(own) ?? []).every((each) => isUnfinished(each) || /^worktrees(\.json)?$/.test(each))) {
    mkdirSync(own, { recursive: true })
    writeNewFile(join(own, '.gitignore'), '# Chats stay out of git unless you choose otherwise.\n*\n')
    writeNewFile(join(own, 'system-prompt.md'), '')
  }
  mkdirSync(folder, { recursive: true })
  return folder
}

/** Ignored by itself, since an older `.vibing/` may not be. */
export function worktreesFolder(root: string): string {
  const folder = vibingFolder(root, 'worktrees')
  const ignoreFile = join(folder, '.gitignore')
  // A link that leads nowhere is there too, and must not be written through.
  if (!lstatSync(ignoreFile, { throwIfNoEntry: false })) writeNewFile(ignoreFile, '*\n')
  return folder
}
