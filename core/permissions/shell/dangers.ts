// Commands that Vibeward itself refuses or asks about. They are told by their parsed words, so neither
// option order nor quoting matters.
import type { Argument, Run } from '../parts'
import { isInside, joined, normalized } from '../paths'
import type { CallFolders } from '../types'
import { gitCommand } from './git'
import { hasOption, readOptions } from './options'

function wipes({ text, glob = text }: Argument, run: Run, { home }: CallFolders): boolean {
  const folders = glob.startsWith('/') ? ['/'] : run.folders.filter((folder) => folder !== undefined)
  return (
    glob !== '' &&
    folders.some((folder) => isInside(normalized(joined(folder, glob)).replace(/\/\*+$/, '') || '/', home))
  )
}

function forcesMainBranch(args: Argument[]): boolean {
  const [subcommand, ...rest] = gitCommand(args)
  const options = readOptions(rest, 'o:')
  const forced = hasOption(options, 'f', 'force')
  const overwrites = ({ text }: Argument) =>
    (forced || text[0] === '+') && /(^\+?|:)(refs\/heads\/)?(main|master)$/.test(text)
  return subcommand?.text === 'push' && options.operands.some(overwrites)
}

/** What a run does that the default deny rules forbid. */
export function defaultDenial(run: Run, place: CallFolders): string | undefined {
  const { program } = run
  const args = run.args.slice(1)
  if (program === 'sudo' || program === 'doas') return 'running commands as another user'
  if (/^mkfs(\.|$)/.test(program)) return 'formatting a disk'
  if (program === 'dd' && args.some(({ text }) => /^of=\/dev\/(?!(null|stdout|stderr)$)/.test(text)))
    return 'writing to a device'
  if (program === 'git' && forcesMainBranch(args)) return 'a force push to main or master'
  if (program !== 'rm' && program !== 'chmod') return undefined

  const { given, operands } = readOptions(args, '')
  if (!given.some(({ name }) => name === 'R' || (name !== '' && 'recursive'.startsWith(name))))
    return undefined
  if (program === 'rm')
    return operands.some((arg) => wipes(arg, run, place)) ? 'deleting the root or home folder' : undefined
  return operands.some(({ text }) => /^(0*777|(a|ugo)[+=]rwx)$/.test(text))
    ? 'making a tree writable for all'
    : undefined
}

const launchers = /^(npx|npm|pnpm|pnpx|yarn|bun|bunx|node|tsx|deno)$/
const ownProgram = /(^|\/)vibeward(@[^/]*)?$|(^|\/)bridge\/cli\.[jt]s$/i
const harmlessSubcommands = /^(status|doctor|search|scan|check|mcp|help|--version|--help|-V|-h)$/

/** With no subcommand, `vibeward` prints a pairing link; `trust`, `connect` and `stop` are the person's too. */
export function controlsVibeward({ program, args }: Run): boolean {
  const candidates = launchers.test(program) ? args : args.slice(0, 1)
  const at = candidates.findIndex(({ text }) => ownProgram.test(text))
  return at >= 0 && !harmlessSubcommands.test(args[at + 1]?.text ?? '')
}
