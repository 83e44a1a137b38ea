import { existsSync, lstatSync, renameSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { isInsideAny } from '#core/permissions/paths'
import { sandboxFor, type Sandbox } from '#core/permissions/sandbox'
import type { CallFolders, Policy } from '#core/permissions/types'
import { limits } from '#core/protocol/limits'
import type { Backend, CliInFolder } from '../../agents/backend'
import { namesIn } from '../../base/paths'
import { freePath } from '../storage/free-path'
import { everythingBelow, protectedBelow, secretsBelow } from './find-files'

const otherMode = 'or choose another permission mode.'
/** A sandbox that has worked is not tried again. */
const working = new Set<string>()

/** Throws, saying what to install, unless the CLI's sandbox starts here. */
export async function requireSandbox({ name, sandbox }: Backend, cli: CliInFolder): Promise<void> {
  if (!sandbox)
    throw new Error(`${name} has no sandbox that Vibeward can use. Use Claude Code or Codex, ${otherMode}`)
  const key = `${cli.executable}\0${cli.environment.PATH}`
  const problem = working.has(key) ? undefined : await sandbox.problem(cli)
  if (problem) throw new Error(`${name}'s sandbox does not work here. ${problem}, ${otherMode}`)
  working.add(key)
}

function whole(paths: string[] | undefined): string[] {
  if (paths) return paths
  throw new Error(`This project has too many folders to be sandboxed. Work in a part of it, ${otherMode}`)
}

export function sandboxNow(policy: Policy, place: CallFolders): Sandbox {
  const folders = [...new Set([...place.roots, ...(place.additional ?? [])])]
  let everything: string[] | undefined
  const sandbox = sandboxFor(policy, place, {
    secrets: folders.flatMap((folder) => whole(secretsBelow(folder))),
    protectedPaths: protectedIn(place),
    everything: () => (everything ??= folders.flatMap((folder) => whole(everythingBelow(folder)))),
    exists: existsSync,
  })
  if (sandbox.readOnly.length + sandbox.unreadable.length > limits.sandboxPaths) {
    throw new Error(
      `The sandbox would have to close more than ${limits.sandboxPaths} secret, protected or denied paths. Deny their folders, such as Read(test/keys), ${otherMode}`,
    )
  }
  return sandbox
}

const protectedIn = ({ tree, additional = [] }: CallFolders) =>
  [tree, ...additional].flatMap((folder) => whole(protectedBelow(folder)))

/** By path, with what changes when it is replaced or written to. */
export type ProtectedFiles = Map<string, string>

export function protectedFiles(place: CallFolders, readOnly: string[]): ProtectedFiles {
  // A read-only file cannot be written, but can be replaced by renaming a folder above it. Its inode shows that.
  const stampOf = (path: string) =>
    isInsideAny(readOnly, path) ? String(lstatSync(path, { throwIfNoEntry: false })?.ino) : contentStamp(path)
  return new Map(protectedIn(place).map((path) => [path, stampOf(path)]))
}

const mostStamped = 500

/**
 * The change times of a file, or of all in a folder. Empty files are left out: they run nothing, and the CLIs create
 * them as mount points.
 */
function contentStamp(root: string): string {
  const paths = [root]
  let stamp = ''
  for (const path of paths) {
    if (paths.length > mostStamped) return `${stamp} and ${paths.length} more`
    const stats = lstatSync(path, { throwIfNoEntry: false })
    if (stats?.isDirectory()) for (const name of namesIn(path) ?? []) paths.push(`${path}/${name}`)
    else if (stats?.size) stamp += `${path} ${stats.ctimeMs}\n`
  }
  return stamp
}

/**
 * A sandbox protects only the paths that exist when it starts. So each protected file that a command has created or
 * changed is renamed, and gets its name back if `mayKeep` agrees. Gives what to tell the model.
 */
export async function holdNewProtected(
  before: ProtectedFiles,
  after: ProtectedFiles,
  mayKeep: (path: string) => Promise<boolean>,
): Promise<string | undefined> {
  const made = [...after].filter(([path, stamp]) => stamp !== '' && before.get(path) !== stamp)
  const held = made.map(([path]) => ({ path, aside: freeName(path) }))
  for (const { path, aside } of held) renameSync(path, aside)
  const refused: string[] = []
  for (const { path, aside } of held) {
    if ((await mayKeep(path)) && !existsSync(path)) renameSync(aside, path)
    else refused.push(`${path} is protected and was not approved, so it was renamed to ${aside}.`)
  }
  return refused.join('\n') || undefined
}

/** Marked in front and behind, since some tools look for a prefix and others for an ending. */
const freeName = (path: string) => freePath(dirname(path), (count) => `held-${count}-${basename(path)}.held`)
