import { existsSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { parse } from 'smol-toml'
import { z } from 'zod'
import { messageOf } from '#core/text/message-of'
import { vibingFolder } from '../../projects/vibing-folder'
import { writeNewFile } from '../../base/new-file'
import { openDataFolder } from '../../base/data-folder'
import { Git } from '../../git/git'
import { workTreeOf } from '../../projects/locate'
import { displayPath, expandHome, inAnyCase, isInside, realPath } from '../../base/paths'
import type { Launch, SettingsReader } from '../backend'
import { currentText } from '../file-text'
import { filesystemOf, narrowed } from './sandbox'

const generated = `# Codex's sandbox. Once you change this profile, it also holds in bypassPermissions mode.
default_permissions = "vibing-project"

[permissions.vibing-project]
extends = ":workspace"

[permissions.vibing-project.filesystem.":workspace_roots"]
".git" = "write"
`

export const ProfileFile = z.object({ path: z.string(), text: z.string(), mayBeTracked: z.boolean() })
export type ProfileFile = z.infer<typeof ProfileFile>

/** Reads the profile's file, after making it if its place is in `.vibing/` and it is not there. */
export function profileFileOf(settings: SettingsReader, root: string): ProfileFile | undefined {
  const named = settings.get('permissions.codex_profile_file')
  if (!named) return undefined
  const wanted = resolve(root, expandHome(named))
  const [path = wanted] = inAnyCase(wanted)
  const mayBeTracked = settings.get('permissions.codex_allow_tracked_profile')
  if (existsSync(path)) {
    const text = currentText(path)
    if (text === undefined)
      throw new Error(`${path} cannot be read. Correct permissions.codex_profile_file in Settings.`)
    return { path, mayBeTracked, text: text.replace(/^\uFEFF/, '') }
  }
  try {
    if (dirname(path) === join(root, '.vibing')) vibingFolder(root, '.')
    writeNewFile(path, generated)
  } catch {
    // In a folder that cannot be written, the same profile holds without its file.
  }
  return { path, mayBeTracked, text: generated }
}

const Access = z.record(z.string(), z.unknown())
const Definition = z.looseObject({
  extends: z.string().optional(),
  description: z.string().optional(),
  filesystem: Access.optional(),
  network: Access.optional(),
})
type Definition = z.infer<typeof Definition>
const Contents = z.strictObject({
  default_permissions: z.string().optional(),
  permissions: z.record(z.string(), Definition).default({}),
  features: z.strictObject({ network_proxy: z.unknown().optional() }).optional(),
})

/** The profile that turns run under: the person's, with our additions. */
export const profileName = 'vibeward-session'

export interface Profile {
  /** For the thread's configuration. */
  config: { permissions: object; features?: object }
  /** It differs from the generated one, and so holds in every mode. */
  isChanged: boolean
  /** Its file, if it lets a command do more than the generated one does. */
  widenedBy?: ProfileFile
}

/** Throws, saying what to do, for a file that may not be used. */
export async function loadProfile(file: ProfileFile | undefined, launch: Launch): Promise<Profile> {
  if (!file?.text.trim()) return readProfile(undefined, launch)
  const shown = displayPath(launch.projectRoot, file.path)
  if (!file.mayBeTracked && (await isTracked(file.path, launch))) {
    throw new Error(
      `${shown} is tracked by git, so anyone who can commit could change Codex's sandbox. Untrack it, or turn on permissions.codex_allow_tracked_profile.`,
    )
  }
  try {
    return await readProfile(file, launch)
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)
    throw new Error(
      `${shown} cannot be used. It may set default_permissions, [permissions.*] and features.network_proxy. Correct it, or delete it to get a new one.\n${cause}`,
    )
  }
}

async function readProfile(file: ProfileFile | undefined, launch: Launch): Promise<Profile> {
  const { default_permissions: chosen, permissions, features } = Contents.parse(parse(file?.text ?? ''))
  if (chosen === undefined && Object.keys(permissions).length > 0)
    throw new Error('default_permissions is missing.')
  const name = chosen ?? ':workspace'
  const chain: Definition[] = []
  let base: string | undefined = name
  while (base !== undefined && base !== ':workspace' && base !== ':read-only') {
    const definition: Definition | undefined = Object.hasOwn(permissions, base)
      ? permissions[base]
      : undefined
    if (base.startsWith(':')) throw new Error(`${base} is refused.`)
    if (!definition || chain.includes(definition))
      throw new Error(`The profile ${base} is not defined, or extends itself.`)
    chain.push(definition)
    base = definition.extends
  }

  if (launch.sandbox) {
    const own = Object.entries(permissions).map(([key, definition]) => [key, narrowed(definition)] as const)
    const filesystem = filesystemOf(launch.sandbox, launch.projectRoot)
    const all = { ...Object.fromEntries(own), [profileName]: { extends: name, filesystem } }
    return { config: { permissions: all }, isChanged: true }
  }

  const entries = chain.flatMap(({ extends: _base, description: _about, ...rest }) => leavesOf(rest))
  const isGitWrite = ([key, value]: Leaf) => key === 'filesystem :workspace_roots .git' && value === 'write'
  const changes = entries.filter(
    (entry) => !isGitWrite(entry) && !(entry[0] === 'network enabled' && entry[1] === false),
  )
  const narrows = ([key, value]: Leaf) => key.startsWith('filesystem ') && value !== 'write'
  const gitFolders = entries.some(isGitWrite) ? await gitFoldersOf(launch) : []
  // With no network, a command reaches no socket. The denial is left out then, since under any denial
  // a command that may leave the sandbox still gets no network.
  const hasNetwork = changes.some(([key]) => key.startsWith('network ')) || Boolean(features?.network_proxy)
  const filesystem = {
    ...Object.fromEntries(gitFolders.map((folder) => [folder, 'write'])),
    ...(hasNetwork ? { [openDataFolder(launch.dataFolder).sockets]: 'deny' } : {}),
  }
  return {
    config: { permissions: { ...permissions, [profileName]: { extends: name, filesystem } }, features },
    isChanged: changes.length > 0 || base !== ':workspace' || Boolean(features?.network_proxy),
    widenedBy: changes.every(narrows) && typeof features?.network_proxy !== 'object' ? undefined : file,
  }
}

type Leaf = [key: string, value: unknown]

function leavesOf(table: object, prefix = ''): Leaf[] {
  return Object.entries(table).flatMap(([key, value]: Leaf) =>
    typeof value === 'object' && value ? leavesOf(value, `${prefix}${key} `) : [[prefix + key, value]],
  )
}

/** From a worktree or a subfolder, the `.git` that a commit writes to lies outside the workspace. */
async function gitFoldersOf({ cwd, environment }: Launch): Promise<string[]> {
  if (!workTreeOf(cwd) || statSync(join(cwd, '.git'), { throwIfNoEntry: false })?.isDirectory()) return []
  const folders = await new Git(cwd, environment)
    .text(['rev-parse', '--git-dir', '--git-common-dir'])
    .catch(() => '')
  return folders.split('\n').flatMap((folder) => (folder ? resolve(cwd, folder) : []))
}

/** By its name or where that leads, in the project or one of its submodules. */
async function isTracked(path: string, { projectRoot, environment }: Launch): Promise<boolean> {
  const places = [...new Set([path, realPath(path) ?? path])].filter((place) => isInside(projectRoot, place))
  for (const place of places.filter((each) => existsSync(each) && workTreeOf(dirname(each)))) {
    const git = new Git(dirname(place), environment)
    if (await git.text(['ls-files', '--', `:(literal,icase)${basename(place)}`])) return true
  }
  return false
}
