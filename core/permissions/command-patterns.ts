import type { LuaMatcher } from './lua-pattern'
import type { Argument, Run } from './parts'
import { gitCommand } from './shell/git'
import { matchesText } from './wildcard'

interface CommandEntry {
  argument: string
  claudeFolder?: string
}

/** The words that a pattern asks for, and whether more may follow. In Claude's syntax `npm test` is exact. */
export function stemOf({ argument, claudeFolder }: CommandEntry): { stem: string; open: boolean } {
  const open = /[: ]\*$/.test(argument)
  const stem = open ? argument.slice(0, -2).trim() : argument
  return {
    stem: /['"]/.test(stem) ? stem : stem.replace(/\s+/g, ' '),
    open: open || claudeFolder === undefined,
  }
}

const spaced = (args: Argument[]) => args.map(({ text }) => text).join(' ')

const lowerProgram = (text: string) => text.replace(/^[^\s/=]+(?=\s|$)/, (program) => program.toLowerCase())

/** What an allow entry is compared with: the run as typed, and without needless quotes. */
function exactSpellings({ typed, args }: Run): string[] {
  return [typed, args.map((arg) => (arg.known && /^\S+$/.test(arg.text) ? arg.text : arg.typed)).join(' ')]
}

export function allowsRun(entry: CommandEntry, run: Run): boolean {
  // A shortcut for speed: most entries name another program.
  const first = /^\w+(?=[ :]|$)/.exec(entry.argument)?.[0]
  if (first && run.lead === '' && !run.args[0]?.text.toLowerCase().startsWith(first.toLowerCase()))
    return false

  const { stem, open } = stemOf(entry)
  const matches = (text: string) => {
    const [pattern, command] = [lowerProgram(stem), lowerProgram(text)]
    return matchesText(pattern, command) || (open && matchesText(`${pattern} *`, command))
  }
  // `sudo apt update` allows its `apt update`, but `timeout:*` allows nothing that timeout starts.
  const reachesProgram = run.lead !== '' && (stem.split('*', 1)[0] ?? '').length > run.lead.length + 1
  return exactSpellings(run).some(
    (text) =>
      (run.variables !== 'risky' && matches(text)) || (reachesProgram && matches(`${run.lead} ${text}`)),
  )
}

/** The words after the program, also without git's own options: `git -C . push` is `git push`. */
const tailsOf = ({ program, args }: Run) =>
  program === 'git' ? [args.slice(1), gitCommand(args.slice(1))] : [args.slice(1)]

const spellings = new WeakMap<Run, string[]>()

/** What a deny or ask entry is compared with: also without the program's folder, quotes or git's own options. */
export function looseSpellings(run: Run): string[] {
  const { typed, lead, program, args } = run
  const plain = () => tailsOf(run).map((tail) => `${program} ${spaced(tail)}`.trim())
  const all = spellings.get(run) ?? [...new Set([typed, `${lead} ${typed}`.trim(), spaced(args), ...plain()])]
  spellings.set(run, all)
  return all
}

export function restrictsText(entry: CommandEntry, text: string): boolean {
  const { stem, open } = stemOf(entry)
  const [pattern, command] = [stem.toLowerCase(), text.toLowerCase()]
  if (matchesText(pattern, command) || (open && matchesText(`${pattern} *`, command))) return true
  // `npm run deploy:*` is also meant for `deploy:prod`.
  return entry.argument.endsWith(':*') && matchesText(`${pattern}:*`, command)
}

/** Whether `git $action` may turn out to be the restricted `git push`. */
export function mayRestrictRun(entry: CommandEntry, run: Run): boolean {
  const [fixed = '', ...wild] = stemOf(entry).stem.toLowerCase().split('*')
  return tailsOf(run).some((tail) => {
    const unknown = tail.findIndex((arg) => !arg.known)
    if (unknown < 0) return false
    const start =
      `${[run.program, ...tail.slice(0, unknown).map(({ text }) => text)].join(' ')} `.toLowerCase()
    return fixed.startsWith(start) || (wild.length > 0 && fixed !== '' && start.startsWith(fixed))
  })
}

export const luaAllowsRun = (matches: LuaMatcher, run: Run) =>
  run.variables !== 'risky' && exactSpellings(run).some((text) => matches(text))
