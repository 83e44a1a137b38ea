import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Ignore } from 'ignore'
import { limits } from '#core/protocol/limits'
import { messageOf } from '#core/text/message-of'
import { confine, displayPath } from '../../base/paths'
import { copyOf, isLinkedWorktree, withIgnoreFile } from './ignore-rules'
import type { IsTracked } from './tracked-files'

/** Paths count from the root. A folder's path ends in a slash, and the root's is empty. */
export interface Listing {
  files: string[]
  folders: string[]
  /** Those of the files that are symbolic links, with their targets. */
  links: [link: string, target: string][]
  /** The ignore rules for this folder and those below it. */
  rules: Ignore
  /**
   * The folder has an ignored entry. Such an entry is listed only if git tracks it, so a change of git's index matters
   * here.
   */
  hasIgnored?: boolean
}

export type OnSkipped = (path: string, reason: string) => void

const neverListed = new Set(['.git', '.vibing', 'node_modules'])

/** Only the root throws when it cannot be read. Like git, this follows no link to a folder. */
export function readFolder(
  root: string,
  folder: string,
  inherited: Ignore,
  isTracked: IsTracked,
  onSkipped?: OnSkipped,
): Listing {
  const listing: Listing = { files: [], folders: [], links: [], rules: inherited }
  const entries = entriesOf(root, folder, onSkipped)
  const hasFile = (name: string) => entries.some((entry) => entry.name === name && entry.isFile())
  if (folder !== '' && hasFile('.git') && isLinkedWorktree(join(root, folder))) return listing
  if (hasFile('.gitignore')) listing.rules = withIgnoreFile(inherited, root, folder)

  const rules = copyOf(listing.rules)
  for (const entry of entries) {
    const path = folder + entry.name + (entry.isDirectory() ? '/' : '')
    if (neverListed.has(entry.name)) continue
    if (rules.ignores(path)) {
      listing.hasIgnored = true
      if (!isTracked(path)) continue
    }
    if (entry.isDirectory()) listing.folders.push(path)
    else if (entry.isFile()) listing.files.push(path)
    else if (entry.isSymbolicLink()) {
      const target = linkedFile(root, path, onSkipped)
      if (target === undefined) continue
      listing.files.push(path)
      listing.links.push([path, target])
    }
  }
  return listing
}

export function refuseTooManyFiles(root: string, count: number): void {
  if (count <= limits.projectFiles) return
  const limit = limits.projectFiles.toLocaleString('en-US')
  throw new Error(
    `${root} holds more than ${limit} files and folders, the limit for a project. List generated folders in .gitignore, or add a subfolder as the project.`,
  )
}

function entriesOf(root: string, folder: string, onSkipped?: OnSkipped) {
  try {
    return readdirSync(join(root, folder), { withFileTypes: true })
  } catch (error) {
    if (folder === '') throw new Error(`${root} cannot be read: ${messageOf(error)}`)
    onSkipped?.(folder, `The folder cannot be read: ${messageOf(error)}`)
    return []
  }
}

function linkedFile(root: string, link: string, onSkipped?: OnSkipped): string | undefined {
  try {
    const target = confine(root, link)
    return statSync(target).isFile() ? displayPath(root, target) : undefined
  } catch (error) {
    onSkipped?.(link, messageOf(error))
    return undefined
  }
}
