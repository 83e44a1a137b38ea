// `find … | xargs wc -l` does not name the files that `wc` reads. The command that lists them is read-only, so it is
// run while the call is judged, and the names that it prints are judged as if they had been typed.
import type { Argument, Folders, Run } from '../parts'
import { isInsideAny } from '../paths'
import type { CallFolders } from '../types'
import { textsOf } from './usage'

const mostNames = 2000

/** These treat every file alike, so they stay read-only even if the real listing differs from the one judged. */
const takesAnyFiles =
  /^(cat|head|tail|wc|nl|ls|stat|du|file|[ef]?grep|echo|basename|dirname|(md5|sha\d*)sum)$/
/** No shell and no xargs splits, unquotes or expands such a name, and no program takes it for an option. */
const plainName = /^(?!-)[^\s'"\\*?[\]]+$/

/** As in `git diff $(git merge-base HEAD main)`: these print one commit, tag, branch or folder. */
export const namesOneThing =
  /^(merge-base( \w[\w/.-]*){2}|describe( --tags| --abbrev=0)*|rev-parse (--show-toplevel|(--abbrev-ref |--short )?HEAD))$/

function listsNames({ program, args, files }: Run): boolean {
  const words = textsOf(args.slice(1))
  if (program === 'git')
    return (
      /^(ls-files|diff( --cached)? --name-only)( |$)/.test(words.join(' ')) ||
      namesOneThing.test(words.join(' '))
    )
  if (program === 'grep' || program === 'rg') {
    // One that reads standard input cannot be run early, since that input does not exist yet.
    const readsInput =
      files.every(({ guessed }) => guessed) ||
      words.some((word) => /^(-|-\w*f|--file(=.*)?)$|\/dev\//.test(word))
    return !readsInput && words.some((word) => /^(-[a-zA-Z]*l|--files)/.test(word))
  }
  return program === 'find' || program === 'ls'
}

/** What the command prints, if that is names of files in the project and can be learnt now. */
export function outputOf(run: Run, place: CallFolders): string | undefined {
  const [folder, ...others] = run.folders
  const isSafe =
    run.role === 'readOnly' &&
    run.lead === '' &&
    listsNames(run) &&
    run.files.every(({ real }) => isInsideAny(place.roots, real))
  return isSafe && folder && others.length === 0 ? place.disk?.outputOf(folder, textsOf(run.args)) : undefined
}

/**
 * The folder that a `**` wildcard searches. How deep it goes depends on the shell, but without links it cannot leave
 * that folder.
 */
export function folderOfDeepGlob(
  word: string,
  [folder, ...others]: Folders,
  place: CallFolders,
): string | undefined {
  const below = /^((?:\w[\w-]*\/)+)\*\*\/[\w*][\w*.-]*$/.exec(word)?.[1]
  if (!below || !folder || others.length > 0) return undefined
  return place.disk?.outputOf(folder, ['find', below, '-type', 'l']) === '' ? below : undefined
}

/** It passes on some of its input's lines, unchanged. */
export function keepsLines({ args, role, lead }: Run): boolean {
  const [program, ...words] = textsOf(args)
  if (role !== 'readOnly' || lead !== '') return false
  if (program === 'grep')
    return (
      words.filter((word) => !/^-[viEF]+$/.test(word)).length === 1 &&
      !words.some((word) => /^-(?![viEF]+$)/.test(word))
    )
  return /^(sort( -[nruV]+)*|uniq|(head|tail)( -n ?\d+| -\d+)?)$/.test([program, ...words].join(' '))
}

/** Undefined if there are too many, or one that could be read as something else. */
export function namesIn(output: string | undefined, separator: '\n' | '\0' = '\n'): Argument[] | undefined {
  const names = output?.split(separator).filter((name) => name !== '')
  const isSafe = (name: string) =>
    separator === '\0' ? !name.startsWith('-') : plainName.test(name) && !name.includes('\0')
  if (!names || names.length > mostNames || !names.every(isSafe)) return undefined
  return names.map((text) => ({ text, typed: '', known: true }))
}

/** The command with the listed names in place of the word that stands for them; as it was, if they cannot be told. */
export function withNames(
  command: Argument[],
  slot: Argument | undefined,
  list: () => Argument[] | undefined,
): Argument[] {
  const [program = '', ...words] = textsOf(command)
  // A recursive grep that ends up with no names searches the whole folder, so the listing does not bound it.
  const isRecursive = program.endsWith('grep') && words.some((word) => /^-\w*[rR]|^--rec/.test(word))
  const names = slot && takesAnyFiles.test(program) && !isRecursive ? list() : undefined
  if (!slot || !names) return command
  // The first name is given twice, so that it is judged as a file even where it lands in a pattern's place.
  const first = names.slice(0, 1).map((name) => ({ ...name, typed: slot.typed }))
  return command.flatMap((arg) => (arg === slot ? [...first, ...names] : [arg]))
}
