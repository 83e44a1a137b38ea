// A sandboxed command runs unasked. So the sandbox blocks every path that would otherwise ask or be denied.
import { entriesOf, type Entry } from './entries'
import { namesTool } from './matching'
import { fixedPathsOf, restrictedAmong } from './path-patterns'
import { isInside, isInsideAny } from './paths'
import { isAllowedByName } from './secrets'
import type { CallFolders, Policy } from './types'

/** Real paths. Beyond these, a command reads anything, writes only temporary files, and has no network. */
export interface Sandbox {
  writable: string[]
  readOnly: string[]
  unreadable: string[]
  /** Exceptions within `unreadable`. */
  readable: string[]
}

/** What the disk holds now. */
export interface Found {
  secrets: string[]
  protectedPaths: string[]
  /** Every file and folder of the project. */
  everything(): string[]
  exists(path: string): boolean
}

const homeSecrets =
  '.ssh .aws .gnupg .netrc .npmrc .pypirc .git-credentials .kube .docker/config.json .config/gh .config/gcloud'

const outermost = (paths: string[]) =>
  [...new Set(paths)]
    .sort()
    .filter((path, _, all) => !all.some((other) => other !== path && isInside(other, path)))

export function sandboxFor(policy: Policy, place: CallFolders, found: Found): Sandbox {
  const allow = entriesOf(policy, 'allow')
  const restrictions = [...entriesOf(policy, 'deny'), ...entriesOf(policy, 'ask')]
  const real = (paths: string[]) =>
    paths.flatMap((path) => place.realPath(path) ?? []).filter((path) => found.exists(path))
  const restricted = (...tools: string[]) =>
    restrictions.flatMap((entry) =>
      entry.form === 'path' && namesTool(entry, tools)
        ? [...fixedPathsOf(entry, place), ...restrictedAmong(entry, found.everything(), place)]
        : [],
    )
  const inHome = [...homeSecrets.split(' '), ...place.agentFiles.logins].map(
    (name) => `${place.home}/${name}`,
  )
  const secrets = real([...found.secrets, ...inHome])
  const guarded = (access: 'read' | 'write') =>
    secrets.filter((path) => !isAllowedByName(path, access, allow, place))

  const writable = [place.tree, ...(place.additional ?? [])]
  const unreadable = outermost([place.dataFolder, ...guarded('read'), ...real(restricted('read'))])
  const readOnly = real([
    ...found.protectedPaths,
    ...(place.disk?.gitHooks() ?? []),
    ...place.roots.map((root) => `${root}/.git`),
    ...guarded('write'),
    ...restricted('edit', 'write'),
  ])
  return {
    writable,
    readOnly: outermost(readOnly.filter((path) => !isInsideAny(unreadable, path))),
    unreadable,
    readable: place.readable.filter((folder) => isInside(place.dataFolder, folder) && found.exists(folder)),
  }
}

/** A bare `Edit` or `Read` entry, or a malformed one, names no paths, so the sandbox cannot enforce it. */
export const isBeyondSandbox = (restriction: Entry) =>
  restriction.form !== 'path' && namesTool(restriction, ['read', 'edit', 'write'])
