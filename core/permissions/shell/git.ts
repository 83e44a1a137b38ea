import type { Argument } from '../parts'
import { joined } from '../paths'
import { listingOf, printedBy } from './git-contents'
import { hasOption, readOptions, valuesOf } from './options'
import { literal, mayBecomeOption, reads, writes, type Operand, type Usage } from './usage'
import type { Wrapping } from './wrappers'

const gitOptions = (args: Argument[]) =>
  readOptions(args, 'PC:c: no-pager no-optional-locks git-dir: work-tree: namespace: config-env:', true)

/** The subcommand and its arguments, without git's own options. */
export const gitCommand = (args: Argument[]) => gitOptions(args).operands

/** The folder that `-C` moves git to, as typed. */
export const gitFolder = (args: Argument[]) =>
  valuesOf(gitOptions(args), 'C').reduce((folder, { text }) => joined(folder, text), '.')

const inspecting = new Set(
  'status diff log show blame grep shortlog describe rev-parse rev-list merge-base ls-files ls-tree show-ref name-rev cherry check-ignore count-objects for-each-ref'.split(
    ' ',
  ),
)

/** Options that write, start a program or read a file of their own. Git accepts them cut short. */
const unsafeNames = (
  'output ext-diff textconv no-index show-signature help open-files-in-pager contents exclude-from ' +
  'exclude-per-directory ignore-revs-file pathspec-from-file file resolve-git-dir'
).split(' ')
const safeNames = new Set(['', 'text', 'exclude'])
const unsafeLetters: Record<string, RegExp> = { blame: /[OS]/, grep: /[Of]/, 'ls-files': /X/ }

function isUnsafe(subcommand: string, { text }: Argument): boolean {
  if (!text.startsWith('-')) return text.startsWith(':')
  if (!text.startsWith('--')) return (unsafeLetters[subcommand] ?? /^-[^SGO]*O/).test(text)
  const name = text.slice(2).split('=', 1)[0] ?? ''
  return !safeNames.has(name) && unsafeNames.some((unsafe) => unsafe.startsWith(name))
}

const listingForms = new Map([
  ['stash', /^(list|show( --stat| --name-only)?( stash@\{\d+\})?)$/],
  ['worktree', /^list( --porcelain)?$/],
  ['remote', /^(-v|--verbose|get-url \w[\w-]*|)$/],
  ['reflog', /^(show ?)?( ?(-\d+|-n ?\d+|--oneline|--all|--date=\w+|HEAD))*$/],
  ['submodule', /^status$/],
  ['symbolic-ref', /^(--short )?(HEAD|refs\/[\w/-]+)$/],
  ['cat-file', /^-[ets] \w[\w/~^.-]*$/],
  // Other keys may hold a token.
  ['config', /^(--get |get )?(user\.(name|email)|core\.\w+|init\.\w+|remote\.\w+\.url|branch\.[\w./-]+)$/],
])

/** Subcommands that change things unless told only to list. */
function onlyLists(subcommand: string, rest: Argument[]): boolean {
  const words = rest.map((arg) => arg.text).join(' ')
  const form = listingForms.get(subcommand)
  if (form) return form.test(words)
  if (subcommand !== 'branch' && subcommand !== 'tag') return false
  const filters = ['list', 'contains', 'merged', 'no-merged', 'points-at']
  const own = subcommand === 'branch' ? 'arv all remotes verbose show-current' : 'l'
  const options = readOptions(rest, `${own} sort: format: no-color ${filters.join(' ')}`)
  return options.understood && (options.operands.length === 0 || hasOption(options, 'l', ...filters))
}

/** In `HEAD:a/b`, the path counts from the repository's root. */
function inspected(subcommand: string, rest: Argument[], roots: string[]): Argument[] {
  // `-L1,5:file` names a file too.
  const options = readOptions(rest, subcommand === 'log' ? 'L:S:G: grep: author:' : '')
  return [...options.operands, ...valuesOf(options, 'L')].flatMap((arg) => {
    const path = /^[^:]*:(.+)/s.exec(arg.text)?.[1]
    if (!path) return [arg]
    const folders = /^\.\.?\//.test(path) ? ['.'] : ['.', ...roots]
    return [arg, ...folders.map((folder) => ({ ...arg, text: joined(folder, path) }))]
  })
}

const harmlessSetting =
  /^(user\.(name|email)|color\.\w+|core\.quotepath|commit\.gpgsign|advice\.\w+)=|^core\.pager=cat$/i

function setsConfig(rest: Argument[]): boolean {
  const options = readOptions(rest, 'f: file:')
  const [first, second] = options.operands
  if (
    hasOption(options, 'get', 'get-all', 'get-regexp', 'list', 'l') ||
    /^(get|list)$/.test(first?.text ?? '')
  )
    return false
  return second !== undefined || options.given.some(({ name }) => /^(e$|edit|unset|remove)/.test(name))
}

/** The options whose value is shell code, as a letter and then long names. */
const codeOptions = new Map([
  ['rebase', 'x exec'],
  ['difftool', 'x extcmd'],
  ['clone', 'u upload-pack'],
  ['fetch', ' upload-pack'],
  ['pull', ' upload-pack'],
  ['ls-remote', ' upload-pack exec'],
  ['push', ' receive-pack exec'],
  ['archive', ' exec'],
  ['grep', 'O open-files-in-pager'],
  [
    'filter-branch',
    ' setup env-filter tree-filter index-filter parent-filter msg-filter commit-filter tag-name-filter',
  ],
])

function codeIn(subcommand: string, rest: Argument[]): Argument[] {
  const [letter, ...names] = codeOptions.get(subcommand)?.split(' ') ?? []
  // Git accepts a long name cut short.
  const spellings = names.flatMap((name) => Array.from(name, (_, at) => name.slice(0, at + 1)).slice(1))
  const list = [letter, ...spellings].map((name) => (name ? `${name}:` : '')).join(' ')
  return valuesOf(readOptions(rest, list), letter ?? '', ...spellings)
}

/** The commands that git is told to run. */
export function gitWrapping(args: Argument[]): Wrapping | undefined {
  const [first, ...rest] = gitCommand(args)
  const subcommand = first?.text ?? ''
  const [verb, ...after] = readOptions(rest, '', true).operands
  const base = { transparent: false, commands: [], moves: true }
  if (subcommand === 'bisect' && verb?.text === 'run') return { ...base, commands: [after] }
  if (subcommand === 'submodule' && verb?.text === 'foreach')
    return { ...base, script: readOptions(after, '', true).operands }
  const script = codeIn(subcommand, rest).flatMap((code) => [code, literal('\n')])
  return script.length > 0 ? { ...base, script } : undefined
}

export function git(args: Argument[], roots: string[]): Usage {
  const own = gitOptions(args)
  const [first, ...rest] = own.operands
  const subcommand = first?.text ?? ''
  const folder = gitFolder(args)
  const fromFolder = (arg: Argument) => ({ ...arg, text: joined(folder, arg.text) })

  const inspects = inspecting.has(subcommand)
  const named = [literal('.'), ...(inspects ? inspected(subcommand, rest, roots) : [])].map(fromFolder)
  const printed = printedBy(subcommand, rest)
  const printsUnnamed = printed === 'all' || printed.length > 0
  const printsLines = printsUnnamed || subcommand === 'blame' || subcommand === 'show'
  const searched = printed === 'all' ? roots.map(literal) : printed.map(fromFolder)
  const operands = [...reads(named), ...reads(searched, 'all')].map((operand): Operand => ({
    ...operand,
    guessed: true,
    unopened: !printsLines,
  }))
  operands.push(...writes(valuesOf(readOptions(rest, ' output:'), 'output').map(fromFolder)))
  if (subcommand === 'config' && setsConfig(rest))
    operands.push(...writes([fromFolder(literal('.git/config'))]))

  if (args.length === 1 && args[0]?.text === '--version') return { readOnly: true, operands: [] }
  const plain =
    own.understood && own.given.every(({ name }) => /^(C|P|no-pager|no-optional-locks)$/.test(name))
  const harmless = inspects ? !rest.some((arg) => isUnsafe(subcommand, arg)) : onlyLists(subcommand, rest)
  return {
    readOnly: plain && harmless && !args.some(mayBecomeOption),
    operands,
    gitListing: printsUnnamed ? ['-C', folder, ...listingOf(subcommand, rest)] : undefined,
    // A setting such as an alias or a pager names a command that git then runs.
    intricate:
      valuesOf(own, 'c').find(({ text }) => !harmlessSetting.test(text)) ??
      valuesOf(own, 'config-env', 'exec-path')[0] ??
      (subcommand === 'clone' ? rest.find(({ text }) => /^(-[a-z]*c|--co|--te)/.test(text)) : undefined),
  }
}
