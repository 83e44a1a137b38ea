// Whether a call would show the agent a secret file, or change one.
import type { Entry } from './entries'
import { namesTool } from './matching'
import { quoted, type FileUse, type Part, type Run } from './parts'
import { allowsPath } from './path-patterns'
import { isInsideAny, joined, nameOf, spellingsOf } from './paths'
import { isSecretFile, namesSecretFile } from './secret-files'
import type { CallFolders } from './types'
import { matchesName } from './wildcard'

/** Why a part must ask because of a secret file. It need not if an entry in `allow` names that file. */
export function secretIn(part: Part, allow: Entry[], place: CallFolders): string | undefined {
  const isGuarded = (path: string, access: FileUse['access'] = 'read') =>
    !isInsideAny(place.scratch, path) && !isAllowedByName(path, access, allow, place)

  if (part.kind === 'run') {
    const printed = secretsPrintedByGit(part, place)
    if (!printed) return `Git did not say in time whether ${quoted(part.typed)} prints a secret file.`
    const secret = printed.find((path) => isGuarded(path))
    return secret && `${quoted(part.typed)} would print lines of the secret file ${quoted(secret)}.`
  }
  if (part.kind !== 'file' || part.unopened) return undefined
  // A Python environment is often a folder named `.env`.
  if (spellingsOf(part).some(isSecretFile) && !place.namesIn?.(part.real ?? part.named)) {
    const path = part.real ?? part.named
    return isGuarded(path, part.access) ? `${quoted(path)} is a secret file.` : undefined
  }
  const found = secretsSearched(part, place)
  if (!found) return `${quoted(part.named)} is too large to be checked for secret files.`
  const secret = found.find((path) => isGuarded(place.realPath(path) ?? path))
  return secret && `The search could print lines of the secret file ${quoted(secret)}.`
}

/** `Read(.env)` and `Edit(**\/*.pem)` mean secret files. `Read` and `Edit(src/**)` do not. */
export function isAllowedByName(
  path: string,
  access: FileUse['access'],
  allow: Entry[],
  place: CallFolders,
): boolean {
  const file: FileUse = { kind: 'file', access, via: 'tool', named: path, real: path }
  return allow.some(
    (entry) =>
      entry.form === 'path' &&
      namesTool(entry, access === 'read' ? ['read'] : ['edit', 'write']) &&
      namesSecretFile(entry.argument) &&
      allowsPath(entry, file, place),
  )
}

/** The secret files whose lines a search could print. Undefined if the folder is too large to look through. */
function secretsSearched(
  { real: folder, reach, search }: FileUse,
  { disk }: CallFolders,
): string[] | undefined {
  if (!search || !reach || !disk || folder === undefined) return []
  const { names, words } = search
  return disk.secretsBelow(folder)?.filter((path) => {
    if (reach === 'visible' && path.slice(folder.length).includes('/.')) return false
    if (names && !names.some((name) => matchesName(name.toLowerCase(), nameOf(path).toLowerCase())))
      return false
    return !words || disk.holdsAny(path, words)
  })
}

/** The secret files whose lines a git command would print. Undefined if git did not answer. */
function secretsPrintedByGit(
  { gitListing, folders }: Run,
  { disk, tree }: CallFolders,
): string[] | undefined {
  if (!gitListing || !disk) return []
  const listings = folders.map((folder) =>
    folder ? disk.outputOf(folder, ['git', ...gitListing]) : undefined,
  )
  if (listings.includes(undefined)) return undefined
  return listings
    .flatMap((printed) => printed?.split(/[\0\n]/) ?? [])
    .map((path) => path.replace(/^.*:/, '')) // `git grep` puts a revision first.
    .filter(isSecretFile)
    .map((path) => joined(tree, path))
}
