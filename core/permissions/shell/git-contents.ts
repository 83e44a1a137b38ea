// Which files' lines a git command can print, though it names none of them.
import type { Argument } from '../parts'
import { readOptions } from './options'

/** The options with which `diff` and `log` print names, counts and messages, and no line of a file. */
const summaries = 'stat shortstat numstat name-only name-status summary quiet no-patch'
const choices =
  'cached staged diff-filter: no-renames no-color color oneline graph decorate all branches tags remotes ' +
  'format pretty abbrev-commit date: since: until: after: before: author: grep: max-count: skip: ' +
  'reverse merges no-merges first-parent follow left-right'

/** A hash or `HEAD:file` may name a file's content, which git prints even if the paths after `--` exclude it. */
const mayBeBlob = ({ text }: Argument) => /[\da-f]{4}|:/i.test(text)

/** The paths below which it prints lines, or `all` if that is the whole repository. */
export function printedBy(subcommand: string, rest: Argument[]): Argument[] | 'all' {
  const end = rest.findIndex(({ text }) => text === '--')
  const paths = end < 0 ? [] : rest.slice(end + 1)
  const before = end < 0 ? rest : rest.slice(0, end)
  const { given, operands, understood } = readOptions(before, `0123456789szin: ${summaries} ${choices}`)
  const summarises = given.some(({ name }) => name === 's' || summaries.split(' ').includes(name))

  switch (subcommand) {
    case 'status':
      return given.some(({ name }) => name === 'v' || name.startsWith('ve')) ? 'all' : []
    case 'grep':
      return 'all'
    case 'show':
      if (operands.length > 0 && operands.every(({ text }) => /^[\w/~^.-]+:[^/]/.test(text))) return []
      if (understood && summarises && !operands.some(mayBeBlob)) return []
      break
    case 'diff':
      if (understood && summarises) return []
      break
    case 'log':
      if (understood) return []
      break
    default:
      return []
  }
  const goesBeyond =
    given.some(({ name }) => name === 'full-diff' || name === 'follow') ||
    operands.some(mayBeBlob) ||
    paths.some(({ text }) => /[*?[\\]/.test(text))
  return paths.length === 0 || goesBeyond ? 'all' : paths
}

/** The same command, made to print only the names of those files. */
export function listingOf(subcommand: string, rest: Argument[]): string[] {
  const words = rest.map(({ text }) => text)
  if (subcommand === 'status') return ['diff', '--name-only', '-z', 'HEAD']
  if (subcommand === 'grep') return ['grep', '--name-only', '--full-name', '-z', ...words]
  // These would be refused beside --name-only, or would put more than names into the list.
  const isAboutForm = (word: string) => /^--(name-status|check|graph|oneline|(format|pretty)(=|$))/.test(word)
  const form = subcommand === 'diff' ? [] : ['--format=']
  return [subcommand, '--name-only', '-z', ...form, ...words.filter((word) => !isAboutForm(word))]
}
