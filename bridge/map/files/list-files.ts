import { excludeRules } from './ignore-rules'
import { pacer } from '../../base/pacer'
import { readFolder, refuseTooManyFiles, type OnSkipped } from './read-folder'
import { trackedIn } from './tracked-files'

/**
 * A project's files as git would see them: relative, with forward slashes, sorted. Runs no git, as the folder
 * may be untrusted. `onSkipped` hears of unreadable folders, and of links that lead outside or nowhere.
 */
export function listFiles(root: string, onSkipped?: OnSkipped): Promise<string[]> {
  return walk(root, () => true, onSkipped)
}

/** At least the files below these folders, each with a slash at its end, without reading the rest of the tree. */
export function listFilesNear(root: string, folders: string[]): Promise<string[]> {
  return walk(root, (folder) =>
    folders.some((wanted) => wanted.startsWith(folder) || folder.startsWith(wanted)),
  )
}

async function walk(
  root: string,
  enters: (folder: string) => boolean,
  onSkipped?: OnSkipped,
): Promise<string[]> {
  const files: string[] = []
  const queue = [{ folder: '', inherited: excludeRules(root) }]
  const [pace, isTracked] = [pacer(), trackedIn(root)]
  for (const { folder, inherited } of queue) {
    const listing = readFolder(root, folder, inherited, isTracked, onSkipped)
    for (const file of listing.files) files.push(file)
    for (const child of listing.folders.filter(enters))
      queue.push({ folder: child, inherited: listing.rules })
    refuseTooManyFiles(root, files.length + queue.length)
    await pace()
  }
  return files.sort()
}
