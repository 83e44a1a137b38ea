import { doubt, quoted, type Argument, type FileUse, type Folders, type Part, type Run } from '../parts'
import { joined, nameOf } from '../paths'
import type { CallFolders } from '../types'
import { steersShell } from './constructs'
import { dataFolderMentions, filesNamed, findsOwnRepository, foldersAfter } from './files'
import { git, gitFolder, gitWrapping } from './git'
import { operandFinders } from './operands'
import { readers } from './readers'
import { literal, textsOf, type Usage } from './usage'
import { wrappers, type Wrapping } from './wrappers'

export type Setting = Pick<Run, 'lead' | 'variables' | 'folders'>

export interface RunReading {
  run: Run
  /** Its files and doubts. */
  parts: Part[]
  wrapping?: Wrapping
  /** The shell's folder once it has succeeded, if it changes that. */
  movesTo?: Folders
}

/** The words as they were typed: a wildcard once, not once for each match. */
export const typedOf = (args: Argument[]) =>
  args
    .filter(
      (arg, index) =>
        arg.typed &&
        (arg.typed === arg.text || arg.typed !== args[index - 1]?.typed || !/[*?[{]/.test(arg.typed)),
    )
    .map((arg) => arg.typed)
    .join(' ')

/** They show a file's name, size or kind, and nothing that it holds. */
const opensNoFile = new Set(
  'ls tree du find fd stat wc test [ realpath readlink basename dirname echo'.split(' '),
)

function usageOf(program: string, args: Argument[], { roots }: CallFolders): Usage {
  if (program === 'git') return git(args, roots)
  return (
    readers.get(program)?.(args) ?? { readOnly: false, operands: operandFinders.get(program)?.(args) ?? [] }
  )
}

function destination(program: string, args: Argument[], place: CallFolders): Argument | undefined {
  const [target, extra] = args[0]?.text === '--' ? args.slice(1) : args
  if (!target) return program === 'cd' ? literal(place.home) : undefined
  return extra || /^[-+]/.test(target.text) ? undefined : target
}

/** Reads one simple command whose first word is `name`. */
export function readRun(name: Argument, rest: Argument[], setting: Setting, place: CallFolders): RunReading {
  const { folders } = setting
  const args = [name, ...rest]
  const program = nameOf(name.text).toLowerCase()
  const run: Run = { kind: 'run', program, args, typed: typedOf(args), ...setting, role: 'other', files: [] }
  const parts: Part[] = []
  if (!name.known || name.glob !== undefined) {
    parts.push(doubt('hidden', `Which program ${quoted(run.typed)} starts is only known once it runs.`))
  }

  // Only the system's own programs are trusted by name: `./ls` is whatever the project put there.
  const isSystemProgram = name.text.replace(/^(\/usr)?\/bin\//, '') === program
  const allKnown = args.every((arg) => arg.known)
  const wrapping = program === 'git' ? gitWrapping(rest) : wrappers.get(program)?.(rest)
  const usage = usageOf(program, rest, place)
  for (const { arg, ...role } of usage.operands) {
    const unopened = role.access === 'read' && opensNoFile.has(program)
    if (arg.text !== '-')
      parts.push(...filesNamed(arg, { unopened, ...role, via: 'operand' }, folders, place))
  }

  const mayBeFolder = (part: Part) =>
    part.kind === 'file' && (!place.namesIn || place.namesIn(part.named) !== undefined)
  let movesTo: Folders | undefined
  if (/^(cd|pushd|popd|chdir)$/.test(name.text)) {
    movesTo = foldersAfter(destination(program, rest, place), folders, place)
    const role = { access: 'read', via: 'operand', guessed: true } as const
    parts.push(...filesNamed(literal('.'), role, movesTo, place))
    if (program === 'cd') run.role = 'move'
  } else if (wrapping) {
    if (wrapping.transparent && isSystemProgram) run.role = 'wrapper'
  } else if (
    usage.readOnly &&
    isSystemProgram &&
    allKnown &&
    !(usage.takesNoFolder && parts.some(mayBeFolder))
  ) {
    const inRepository = (folder?: string) =>
      findsOwnRepository(folder && joined(folder, gitFolder(rest)), place)
    if (program !== 'git' || folders.every(inRepository)) run.role = 'readOnly'
    if (run.role === 'readOnly') run.gitListing = usage.gitListing
  }
  run.files = parts.filter((part): part is FileUse => part.kind === 'file')

  if (usage.intricate || steersShell(program, textsOf(rest))) {
    parts.push(doubt('intricate', `${quoted(run.typed)} can make other commands run.`))
  }
  if (run.role === 'other') parts.push(...dataFolderMentions(args, folders, place))
  return { run, parts, wrapping, movesTo }
}
