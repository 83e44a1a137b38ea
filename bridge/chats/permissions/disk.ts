// What `decide()` needs from the disk to know the secret and protected files that a call does not name.
// A decision is made at once, so all of this is synchronous, and bounded.
import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { isSecretFile } from '#core/permissions/secret-files'
import type { Disk } from '#core/permissions/types'
import { isInside, namesIn, realPath } from '../../base/paths'
import type { Environment } from '../../projects/environments'

const mostFolders = 50_000
const largestSecretBytes = 2 ** 20
const listingWithinMs = 1000
/** Installed packages hold test keys and none of the person's, and are most of a project's files. */
const skipped = new Set(['.git', 'node_modules', 'site-packages', '__pycache__'])

/** For one turn of a chat that works in `tree`. */
export function diskOf(tree: string, environment: Environment): Disk {
  /** A call is judged several times over before it runs. */
  const outputs = new Map<string, string | undefined>()

  /** If the program refuses the arguments, it will refuse the agent's command too. */
  function outputOf(cwd: string, [program = '', ...args]: string[]): string | undefined {
    const key = JSON.stringify([cwd, program, args])
    if (outputs.has(key)) return outputs.get(key)
    const guards = program === 'git' ? ['-c', 'core.fsmonitor=false', '--no-optional-locks'] : []
    const options = { cwd, env: environment, timeout: listingWithinMs, maxBuffer: 2 ** 24 }
    const { stdout, error } = spawnSync(program, [...guards, ...args], {
      ...options,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'ignore'],
    })
    if (outputs.size === 0) setImmediate(() => outputs.clear())
    outputs.set(key, error ? undefined : stdout)
    return outputs.get(key)
  }

  function findHooks(): string[] {
    const named = outputOf(tree, ['git', 'rev-parse', '--git-path', 'hooks'])?.trimEnd()
    if (!named) return []
    const folder = resolve(tree, named)
    // Hooks may lie among other files, as with `core.hooksPath=.`.
    const paths = isInside(folder, tree) ? [] : [folder]
    const hooks = (namesIn(folder) ?? []).filter((name) => /^(pre|post|prepare|commit)-[a-z-]+$/.test(name))
    return [...paths, ...hooks.map((name) => join(folder, name))].flatMap((path) => realPath(path) ?? [])
  }

  let hooks: string[] | undefined
  return { secretsBelow, holdsAny, outputOf, gitHooks: () => (hooks ??= findHooks()) }
}

function secretsBelow(root: string): string[] | undefined {
  const secrets: string[] = []
  const folders = [root]
  for (const folder of folders) {
    if (folders.length > mostFolders) return undefined
    const listing = listingOf(folder)
    for (const path of listing.secrets) secrets.push(path)
    for (const path of listing.folders) folders.push(path)
  }
  return secrets
}

interface Listing {
  secrets: string[]
  folders: string[]
}

/** A folder's time changes with its entries, so a later search costs one `stat` for each folder. */
const listings = new Map<string, Listing & { changedAt: number }>()
/** Some file systems keep times no finer than this. */
const clockStepMs = 2000

function listingOf(folder: string): Listing {
  const listing: Listing = { secrets: [], folders: [] }
  try {
    const changedAt = statSync(folder).ctimeMs
    const known = listings.get(folder)
    if (known?.changedAt === changedAt) return known
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = `${folder}/${entry.name}`
      if (entry.isDirectory()) {
        if (!skipped.has(entry.name)) listing.folders.push(path)
      } else if (isSecretFile(path) || (entry.isSymbolicLink() && isSecretFile(realPath(path) ?? '')))
        listing.secrets.push(path)
    }
    if (listings.size > mostFolders) listings.clear()
    if (Date.now() - changedAt > clockStepMs) listings.set(folder, { ...listing, changedAt })
  } catch {
    // It is no folder, or one that the search cannot read either.
  }
  return listing
}

function holdsAny(file: string, words: string[]): boolean {
  try {
    const stats = statSync(file)
    // Reading a pipe would hang, and some password managers serve `.env` through one.
    if (!stats.isFile() || stats.size > largestSecretBytes) return true
    // Without its zero bytes, UTF-16 text has the same words.
    const text = readFileSync(file, 'latin1').replaceAll('\0', '').toLowerCase()
    return words.some((word) => text.includes(word.toLowerCase()))
  } catch {
    return true
  }
}
