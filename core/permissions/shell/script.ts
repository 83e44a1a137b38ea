import { forEachChild, parse, type AndOr, type Command, type Redirection, type SyntaxNode } from 'unbash'
import { doubt, quoted, type Argument, type Folders, type Part, type Run } from '../parts'
import type { CallFolders } from '../types'
import { isHarmlessVariable, isIntricate, isScriptVariable } from './constructs'
import { inputOf, merged, redirectParts } from './files'
import { readRun, typedOf, type Setting } from './run'
import { argumentsOf } from './words'
import type { Wrapping } from './wrappers'

const maxCommandLength = 200_000
const maxDepth = 64
const maxWords = 5000
/** The start of an expansion or here-document, unless it plainly ends at once. */
const nestingOpener = /[$<>]\((?!(?:(?!case)[\w ./-]){0,80}\))|\$\{(?![\w.]{0,80}\})|\$[[\\]|<</g

class TooComplex extends Error {}

function variablesAfter(before: Run['variables'], names: string[]): Run['variables'] {
  if (names.length === 0 || before === 'risky') return before
  return names.every(isHarmlessVariable) ? 'harmless' : 'risky'
}

/** Walks a script in the order that it runs, keeping track of the folders that the shell may be in. */
class ScriptReader {
  readonly parts: Part[] = []
  private folders: Folders
  private depth = 0
  private moves = 0
  private wordsLeft = maxWords
  /** Each level of nesting is parsed again, so nesting is paid for by length. */
  private textLeft = maxCommandLength * 3

  constructor(private readonly place: CallFolders) {
    this.folders = [place.cwd]
  }

  read(source: string): void {
    // The parser scans to the end of each substitution once for every level around it, up to 256.
    const levels = Math.min(source.match(nestingOpener)?.length ?? 0, 256)
    this.spend(0, source.length * (1 + levels / 4))
    this.visit(parse(source))
  }

  private spend(words: number, characters = 0): void {
    this.wordsLeft -= words
    this.textLeft -= characters
    if (this.wordsLeft < 0 || this.textLeft < 0 || this.depth > maxDepth) throw new TooComplex()
  }

  private add(parts: Part[]): void {
    this.parts.push(...parts)
    this.spend(parts.length / 4)
  }

  private children(node: SyntaxNode): void {
    forEachChild(node, (child) => this.visit(child))
  }

  /** Returns the folders after success, where that is narrower than `this.folders`. */
  private visit(node: SyntaxNode): Folders | undefined {
    this.depth++
    this.spend(0)
    if (isIntricate(node)) {
      const what = 'text' in node ? quoted(node.text) : 'Shell code in this command'
      this.add([doubt('intricate', `${what} can run more than it shows.`)])
    }
    const afterSuccess = this.enter(node)
    this.depth--
    return afterSuccess
  }

  private enter(node: SyntaxNode): Folders | undefined {
    switch (node.type) {
      case 'Command':
        return this.command(node)
      case 'AndOr':
        this.andOr(node)
        break
      case 'Script':
        if (node.errors?.[0]) {
          this.add([
            doubt('unreadable', `The command could not be parsed: ${quoted(node.errors[0].message)}.`),
          ])
        }
        this.children(node)
        break
      case 'CommandExpansion':
      case 'ProcessSubstitution':
      case 'ArithmeticCommandExpansion':
        this.spend(1, node.text.length)
        if (!node.script) throw new TooComplex()
        // `${ command; }` runs in this very shell.
        if (node.text.startsWith('${')) this.children(node)
        else this.inSubshell(() => this.children(node))
        break
      case 'Subshell':
        this.inSubshell(() => this.children(node))
        break
      case 'ParameterExpansion':
      case 'ArithmeticExpansion':
        this.spend(1, node.text.length)
        this.children(node)
        break
      case 'Redirected':
        for (const redirect of node.redirects) this.visit(redirect)
        this.visit(node.command)
        break
      case 'Redirect':
        this.children(node)
        this.add(redirectParts(node, this.folders, this.place))
        break
      case 'HereDoc':
        if (!node.closing)
          this.add([doubt('unreadable', 'A here-document in the command has no closing line.')])
        this.children(node)
        break
      case 'For':
      case 'ArithmeticFor':
      case 'While':
      case 'Function':
        this.repeated(node)
        break
      default:
        this.children(node)
    }
    return undefined
  }

  private inSubshell(read: () => void): void {
    const { folders, moves } = this
    read()
    this.folders = folders
    this.moves = moves
  }

  /** After a `cd` in a loop or a function, the next round starts somewhere else. */
  private repeated(node: SyntaxNode): void {
    const { moves, folders } = this
    this.children(node)
    if (this.moves === moves || folders.includes(undefined)) return
    this.folders = merged(this.folders, [undefined])
    this.children(node)
  }

  /** In `cd a && b`, b runs in a or not at all. */
  private andOr({ commands, operators }: AndOr): void {
    let anywhere = this.folders
    for (const [index, command] of commands.entries()) {
      const skippable = operators[index - 1] === '||'
      if (skippable) this.folders = anywhere
      const afterSuccess = this.visit(command)
      anywhere = merged(anywhere, this.folders)
      if (afterSuccess && !skippable) this.folders = afterSuccess
    }
    this.folders = anywhere
  }

  private command(node: Command): Folders | undefined {
    this.children(node)
    const assignments = node.prefix.filter((each) => each.type === 'Assignment')
    const names = assignments.map(({ name }) => name)
    const args = (node.name ? [node.name, ...node.args] : []).flatMap((word) => {
      const expanded = argumentsOf(word, this.folders, this.place)
      this.spend(expanded.length)
      return expanded
    })
    if (!node.name && !names.every(isScriptVariable)) {
      this.add([
        doubt('intricate', `Setting ${quoted(names.join(', '))} can change what later commands run.`),
      ])
    }
    const lead = assignments.map(({ text }) => text).join(' ')
    const setting = { lead, variables: variablesAfter('none', names), folders: this.folders }
    return this.run(args, setting, node.redirects)
  }

  private run(
    [name, ...rest]: Argument[],
    setting: Setting,
    redirects: readonly Redirection[],
  ): Folders | undefined {
    if (!name) return undefined
    const { run, parts, wrapping, movesTo } = readRun(name, rest, setting, this.place)
    // `cat <<< $TOKEN` prints a variable.
    const isUnknownText = (input: Redirection) =>
      input.type !== 'Redirect' && inputOf([input], run.folders, this.place).some((arg) => !arg.known)
    if (run.role === 'readOnly' && redirects.some(isUnknownText)) run.role = 'other'
    this.add([run, ...parts])
    if (wrapping) this.unwrap(run, wrapping, redirects)
    if (movesTo) {
      this.folders = merged(this.folders, movesTo)
      this.moves++
    }
    return movesTo
  }

  private unwrap(outer: Run, wrapping: Wrapping, redirects: readonly Redirection[]): void {
    this.depth++
    this.spend(1, outer.typed.length)
    const shown = quoted(outer.typed)
    const hidden = doubt('hidden', `What ${shown} runs is only known once it runs.`)
    const names = (wrapping.assignments ?? []).map(({ text }) => text.split('=', 1)[0] ?? '')
    const variables = variablesAfter(outer.variables, names)
    const folders = wrapping.moves ? [undefined] : outer.folders
    if (wrapping.unsure) this.add([hidden])

    for (const command of wrapping.commands) {
      const start = outer.args.findIndex((arg) => arg === command[0])
      const own = start < 0 ? outer.args : outer.args.slice(0, start)
      if (own.some((arg) => !arg.known)) this.add([doubt('intricate', hidden.reason)])
      this.run(command, { lead: `${outer.lead} ${typedOf(own)}`.trim(), variables, folders }, redirects)
    }

    const script = wrapping.readsScript ? inputOf(redirects, outer.folders, this.place) : wrapping.script
    if (script) {
      if (script.some((arg) => !arg.known)) this.add([hidden])
      else if (variables === 'risky' || outer.args.some((arg) => !arg.known))
        this.add([doubt('intricate', hidden.reason)])
      const read = () => {
        this.folders = folders
        this.read(script.map(({ text }) => text).join(' '))
      }
      if (outer.program === 'eval') read()
      else this.inSubshell(read)
    }
    this.depth--
  }
}

/** Every program that a shell command starts and every file that it names. */
export function shellParts(command: string, place: CallFolders): Part[] {
  if (command.length > maxCommandLength) {
    return [
      doubt(
        'unreadable',
        `A command over ${maxCommandLength.toLocaleString('en')} characters is not checked.`,
      ),
    ]
  }
  const reader = new ScriptReader(place)
  try {
    reader.read(command)
  } catch (error) {
    if (!(error instanceof TooComplex)) throw error
    reader.parts.push(doubt('unreadable', 'The command has too many words or levels to be checked.'))
  }
  if (command.includes('\0')) reader.parts.push(doubt('unreadable', 'The command holds a NUL character.'))
  return reader.parts
}
