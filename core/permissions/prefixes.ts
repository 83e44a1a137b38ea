// "Always" for a command: `node --test *` stands for every command that starts with those words.
import type { Run } from './parts'
import { nameOf } from './paths'
import { wrappers } from './shell/wrappers'

const oneOf = (words: string) => new RegExp(`^(${words.replaceAll(' ', '|')})$`)

/** They run whatever code their arguments hold or name. */
const interpreter = oneOf(
  'node(js)? tsx ts-node (i?python|pypy|ruby|perl|php|lua)[\\d.]* luajit java rscript julia osascript pwsh ' +
    '(ba|da|z|k|fi|t?c)?sh [gm]?awk source \\.',
)
/** Even after a file or a database, a later word can be code that starts a shell. */
const takesCodeAnywhere = oneOf('g?sed n?vim sqlite3 psql mysql')
/** Options of an interpreter that take no value and no code. */
const plainOption = /^(-[uBO]|--no-warnings|--enable-source-maps|--experimental-[a-z-]+)$/
/** They start a program that a later word names. */
const launcher = oneOf(
  'npx pnpx bunx uvx pipx npm pnpm yarn bun deno uv poetry pipenv pdm hatch conda bundle mise nix go docker podman kubectl ssh',
)
const launchingVerb = oneOf('run exec x dlx eval tool compose container workspace shell')
/** Options of a launcher that take no value. The word after any other may be one, as in `--filter web`. */
const launcherFlag = oneOf('-- -y --yes --silent --quiet --rm -it --frozen --locked --no-sync --.+=.*')
/** These can destroy work or send data away, so "Always" offers the exact command and no prefix. */
const risky = oneOf(
  'rm rmdir mv cp ln dd tee chmod chown truncate shred kill pkill killall curl wget scp rsync nc ssh find cat',
)
const riskyVerb = oneOf('push reset clean checkout restore rebase branch stash config rm delete publish api')
const takesFiles = oneOf('mkdir touch')

const programIn = (word: string) => nameOf(word).toLowerCase()
const isOption = (word: string) => word.startsWith('-')

/** Whether the words after a program say which code it runs. */
function namesItsCode(program: string, after: string[]): boolean {
  if (takesCodeAnywhere.test(program)) return false
  if (interpreter.test(program)) {
    const [first, second] = after.filter((word) => !plainOption.test(word))
    if (first === '-m') return second !== undefined && !isOption(second)
    return (
      first !== undefined &&
      !/^\+|^\/(dev|proc)\//.test(first) &&
      (!isOption(first) || (/^--(test|check)$/.test(first) && program.startsWith('node')))
    )
  }
  if (!launcher.test(program) && !wrappers.has(program)) return true
  const mayBeValue = (at: number) => isOption(after[at - 1] ?? '') && !launcherFlag.test(after[at - 1] ?? '')
  const names = after.filter(
    (word, at) => !isOption(word) && !/^\d|=/.test(word) && !launchingVerb.test(word) && !mayBeValue(at),
  )
  return names.length > (namesPlaceFirst(program, after) ? 1 : 0)
}

/** A host, a container or a workspace comes before the command. */
const namesPlaceFirst = (program: string, after: string[]) =>
  program === 'ssh' ||
  (program === 'yarn' && after.includes('workspace')) ||
  (/^(docker|podman|kubectl)$/.test(program) && after.some((word) => /^(run|exec)$/.test(word)))

/** The interpreter or launcher among these words that would run any code if `*` followed them, as in `node *`. */
function openProgram(words: string[]): string | undefined {
  return words.find((word, at) => !namesItsCode(programIn(word), words.slice(at + 1)))
}

/** Why a prefix that the person typed cannot be kept. Without a `*`, it is one exact command. */
export function prefixProblem(prefix: string): string | undefined {
  if (!prefix.includes('*')) return prefix.trim() === '' ? 'The command to allow is empty.' : undefined
  const words = prefix.trim().split(/\s+/)
  if (words.pop() !== '*' || words.length === 0 || !words.every((word) => /^[\w./:@=+,-]+$/.test(word)))
    return `Write "${prefix}" as plain words with one * after them, such as "npm test *".`
  const program = openProgram(words)
  return program && `"${prefix}" would let ${program} run any code. Add the words that say what it runs.`
}

/** What to offer for a run: its program and the words that choose what that does. */
export function prefixFor({ args, typed, program }: Run): string | undefined {
  if (typed.includes('*') || args.some((arg) => !arg.known)) return undefined
  const words = args.map((arg) => arg.typed)
  const isVerb = (at: number) => /^[a-z][a-z\d:-]*$/.test(words[at] ?? '')
  let length = isVerb(1) && !takesFiles.test(program) ? 2 : 1
  if (length === 2 && program === 'gh' && isVerb(2)) length++
  while (length < words.length && openProgram(words.slice(0, length))) length++

  const stem = words.slice(0, length)
  const prefix = `${stem.join(' ')} *`
  // In `git -C web test`, the verb comes too late to be part of a prefix.
  const hidesVerb = length === 1 && /^(git|gh|cargo|go|make)$/.test(program) && words.length > 1
  const isRisky = risky.test(program) || stem.slice(1).some((word) => riskyVerb.test(word))
  return isRisky || hidesVerb || prefixProblem(prefix) ? typed : prefix
}
