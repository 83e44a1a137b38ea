import type { Redirect, Redirection } from 'unbash'
import { doubt, quoted, type Argument, type Folders, type Part } from '../parts'
import { fileParts, isInside, isInsideAny, joined, normalized, realPathOf, type FileRole } from '../paths'
import { inDataFolder } from '../protected-paths'
import type { CallFolders } from '../types'
import { argumentsOf } from './words'

const maxFolders = 8

export function merged(...all: Folders[]): Folders {
  const folders = [...new Set(all.flat())]
  return folders.length > maxFolders ? [undefined] : folders
}

/** A word as a path, from each folder that the shell may be in. */
export function filesNamed(arg: Argument, role: FileRole, folders: Folders, place: CallFolders): Part[] {
  if (arg.known && /^(\/dev\/(null|stdout|stderr)|)$/.test(arg.text)) return []
  if (arg.known && arg.text === '/dev/stdin' && role.access === 'read') return []
  return (arg.text.startsWith('/') ? ['/'] : folders).flatMap((folder): Part[] => {
    const path = joined(folder ?? place.cwd, arg.text)
    if (arg.known && folder !== undefined) return fileParts(path, role, place)
    return [{ kind: 'file', ...role, named: normalized(path), real: undefined }]
  })
}

/** Whatever the program is, a word that points into the data folder counts as reading it. */
export function dataFolderMentions(args: Argument[], folders: Folders, place: CallFolders): Part[] {
  const role: FileRole = { access: 'read', via: 'operand', guessed: true }
  return args.flatMap((arg) => {
    const text = arg.text.replace(/^[\w-]+=@?|^@/, '').replace(/^~\//, () => `${place.home}/`)
    // A bare name is looked up on disk only where it could be the data folder's.
    const known = arg.known && text.includes('/')
    const files = filesNamed({ ...arg, text, known }, role, folders, place)
    return files.filter((file) => file.kind === 'file' && inDataFolder(file, place))
  })
}

export function redirectParts(
  { operator, descriptor, target }: Redirect,
  folders: Folders,
  place: CallFolders,
  loopValues?: ReadonlyMap<string, string>,
): Part[] {
  if (!target) return [doubt('unreadable', 'A redirect in the command names no file.')]
  if (target.parts?.length === 1 && target.parts[0]?.type === 'ProcessSubstitution') return []
  if (operator === '>&' && /^[12-]$/.test(target.text)) return []
  // After `1<file`, writing to /dev/stdout writes to the file.
  const rewires = [doubt('intricate', `${quoted(operator + target.text)} rewires a file descriptor.`)]
  if (operator === '<&' || (operator === '>&' && /^\d+-?$/.test(target.text))) return rewires
  const role: FileRole = { access: operator === '<' ? 'read' : 'write', via: 'redirect' }
  const files = argumentsOf(target, folders, place, loopValues).flatMap((arg) =>
    filesNamed(arg, role, folders, place),
  )
  return operator === '<' && descriptor ? [...files, ...rewires] : files
}

/** Where `cd` may lead. Bash resolves `..` in the text first and through links if that fails, so both count. */
export function foldersAfter(target: Argument | undefined, folders: Folders, place: CallFolders): Folders {
  const reached = folders.map((folder): Folders => {
    if (!target?.known || (folder === undefined && !target.text.startsWith('/'))) return [undefined]
    const path = joined(folder ?? '/', target.text)
    return path.includes('..') ? [normalized(path), realPathOf(path, place)] : [normalized(path)]
  })
  return merged(...reached)
}

/**
 * Ordinary files named HEAD and config make a folder a bare repository, whose settings can name a
 * command for `git status` to run.
 */
export function findsOwnRepository(folder: string | undefined, place: CallFolders): boolean {
  let real = folder === undefined ? undefined : realPathOf(folder, place)
  if (!place.namesIn) return real !== undefined && place.roots.includes(real)
  for (; real !== undefined && isInsideAny(place.roots, real); real = normalized(`${real}/..`)) {
    const names = place.namesIn(real) ?? []
    if (names.some((name) => name.toUpperCase() === 'HEAD')) return false
    if (names.includes('.git') || place.roots.every((root) => root === real || !isInside(root, real ?? '')))
      return true
  }
  return false
}

/** The text on a command's standard input. */
export function inputOf(redirects: readonly Redirection[], folders: Folders, place: CallFolders): Argument[] {
  const input = redirects.findLast(({ operator }) => operator.startsWith('<'))
  if (input?.type === 'HereString' && input.target && !input.descriptor)
    return argumentsOf(input.target, folders, place)
  const isText = input?.type === 'HereDoc' && !input.descriptor
  const text = isText ? input.body.text : ''
  return [{ text, typed: text, known: isText && (input.delimiter?.quoted === true || !/[$`\\]/.test(text)) }]
}
