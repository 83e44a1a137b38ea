// Synchronous, bounded walks. Each gives undefined for a tree that is too large.
import { readdirSync, statSync, type Dirent } from 'node:fs'
import { basename } from 'node:path'
import { isProtectedEntry } from '#core/permissions/protected-paths'
import { isSecretFile } from '#core/permissions/secret-files'
import { agentFiles } from '../../agents/backends'
import { realPath } from '../../base/paths'

const mostFolders = 50_000
/** Installed packages hold test keys and none of the person's, and are most of a project's files. */
const skipped = new Set(['.git', 'node_modules', 'site-packages', '__pycache__'])
/** Some file systems keep times no finer than this. */
const clockStepMs = 2000

interface Listing {
  found: string[]
  folders: string[]
}

/** Does not look inside what it finds, unless `entersFound`. */
function finder(isWanted: (entry: Dirent, folder: string) => boolean, entersFound = false) {
  /** A folder's time changes with its entries, so a later walk costs one `stat` for each folder. */
  const listings = new Map<string, Listing & { changedAt: number }>()

  function listingOf(folder: string): Listing {
    const listing: Listing = { found: [], folders: [] }
    try {
      const changedAt = statSync(folder).ctimeMs
      const known = listings.get(folder)
      if (known?.changedAt === changedAt) return known
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        const path = `${folder}/${entry.name}`
        const isFound = isWanted(entry, folder)
        if (isFound) listing.found.push(path)
        if (entry.isDirectory() && !skipped.has(entry.name) && (entersFound || !isFound))
          listing.folders.push(path)
      }
      if (listings.size > mostFolders) listings.clear()
      if (Date.now() - changedAt > clockStepMs) listings.set(folder, { ...listing, changedAt })
    } catch {
      // It is no folder, or one that the agent cannot read either.
    }
    return listing
  }

  return (root: string): string[] | undefined => {
    const found: string[] = []
    const folders = [root]
    for (const folder of folders) {
      if (folders.length > mostFolders) return undefined
      const listing = listingOf(folder)
      for (const path of listing.found) found.push(path)
      for (const path of listing.folders) folders.push(path)
    }
    return found
  }
}

export const secretsBelow = finder((entry, folder) => {
  const path = `${folder}/${entry.name}`
  return (
    !entry.isDirectory() &&
    (isSecretFile(path) || (entry.isSymbolicLink() && isSecretFile(realPath(path) ?? '')))
  )
})

export const protectedBelow = finder(({ name }, folder) =>
  isProtectedEntry(basename(folder), name, agentFiles),
)

/** Not cached, since the cache would hold every name in the project. */
export const everythingBelow = (root: string) => finder(() => true, true)(root)
