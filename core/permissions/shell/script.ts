import {
  forEachChild,
  parse,
  type AndOr,
  type Command,
  type CommandArgument,
  type For,
  type Pipeline,
  type Redirection,
  type SyntaxNode,
  type WordPart,
} from 'unbash'
import { figure } from '../../text/numbers'
import { doubt, mayWrite, quoted, type Argument, type Folders, type Part, type Run } from '../parts'
import type { CallFolders } from '../types'
import { isHarmlessVariable, isIntricate, isScriptVariable, privateVariableIn } from './constructs'
import { inputOf, merged, redirectParts } from './files'
import { folderOfDeepGlob, keepsLines, namesIn, namesOneThing, outputOf, withNames } from './listings'
import { readRun, typedOf, type Setting } from './run'
import { literal } from './usage'
import { argumentsOf } from './words'
import type { Wrapping } from './wrappers'

const maxCommandLength = 200_000
const maxDepth = 64
const maxWords = 5000
const mostRounds = 300
const mostStages = 8
/** The start of an expansion or here-document, unless it plainly ends at once. */
const nestingOpener = /[$<>]\((?!(?:(?!case)[\w ./-]){0,80}\))|\$\{(?![\w.]{0,80}\})|\$[[\\]|<</g

class TooComplex extends Error {}

function variablesAfter(before: Run['variables'], names: string[]): Run['variables'] {
  if (names.length === 0 || before === 'risky') return before
  return names.every(isHarmlessVariable) ? 'harmless' : 'risky'
}

/** Whether these parts change no file or variable, so that what was looked up before them still holds afterwards. */
const onlyRead = (parts: Part[]) => !parts.some(mayWrite)

const dropsErrors = (redirect: Redirection) =>
  redirect.type === 'Redirect' &&
  redirect.descriptor?.type === 'FileDescriptor' &&
  redirect.descriptor.value === 2 &&
  redirect.target?.text === '/dev/null'

const printsItsWords = /^(echo|basename|dirname)$/
const comparesStreams = /^(diff|cmp|comm|paste)$/
/** `<(sort a)` names no file: it is the output of a command that is judged by itself. */
const isStream = (word: CommandArgument) =>
  word.type === 'Word' &&
  word.text.startsWith('<(') &&
  word.parts?.length === 1 &&
  word.parts[0]?.type === 'ProcessSubstitution'

/** Walks a script in the order that it runs, keeping track of the folders that the shell may be in. */
class ScriptReader {
  readonly parts: Part[] = []
  private folders: Folders
  private depth = 0
  private moves = 0
  /** Within the words of a program, where an unknown value keeps that from counting as read-only. */
  private isGivenToProgram = false
  /** What each simple command was read as. */
  private readonly runs = new Map<SyntaxNode, Run>()
  /** The commands before each one in its pipeline. */
  private readonly upstream = new Map<SyntaxNode, readonly SyntaxNode[]>()
  private readonly loopValues = new Map<string, string>()
  private wordsLeft = maxWords
  /** A budget of characters to parse. Nested code is parsed once for each level, and counts each time. */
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

  /** For a `cd`, returns where the shell is if it succeeded. `this.folders` also covers its failing. */
  private visit(node: SyntaxNode): Folders | undefined {
    this.depth++
    this.spend(0)
    if (isIntricate(node)) {
      const what = 'text' in node ? quoted(node.text) : 'Shell code in this command'
      this.add([doubt('intricate', `${what} can run more than it shows.`)])
    }
    const assigned = node.type === 'Assignment' ? node.name : node.type === 'For' ? node.name.text : ''
    if (this.loopValues.has(assigned)) throw new TooComplex()
    // `set -x; x=$TOKEN` prints it, and `[[ $TOKEN == a* ]]` tells it letter by letter.
    const { isGivenToProgram } = this
    const revealed = !isGivenToProgram && privateVariableIn(node)
    if (revealed) this.add([doubt('intricate', `The command can reveal ${quoted(`$${revealed}`)}.`)])
    if (node.type === 'Command') this.isGivenToProgram = node.name !== undefined
    else if (node.type === 'Script') this.isGivenToProgram = false
    const afterSuccess = this.enter(node)
    this.isGivenToProgram = isGivenToProgram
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
        this.add(redirectParts(node, this.folders, this.place, this.loopValues))
        break
      case 'HereDoc':
        if (!node.closing)
          this.add([doubt('unreadable', 'A here-document in the command has no closing line.')])
        this.children(node)
        break
      case 'Pipeline':
        this.pipeline(node)
        break
      case 'For':
        if (!this.readEachRound(node)) this.repeated(node)
        break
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

  /** Reads a loop's body once for each of its values. Unless every round is read-only, undoes that and gives false. */
  private readEachRound({ name, wordlist, body }: For): boolean {
    const { folders, depth, moves, wordsLeft, textLeft, parts } = this
    const before = parts.length
    try {
      const values = (wordlist ?? []).flatMap((word) => {
        this.visit(word)
        return this.namesFrom(word) ?? argumentsOf(word, this.folders, this.place, this.loopValues)
      })
      const areKnown = values.length > 0 && values.length <= mostRounds && values.every(({ known }) => known)
      for (const { text } of areKnown ? values : []) {
        this.loopValues.set(name.text, text)
        this.visit(body)
      }
      if (areKnown && this.moves === moves && onlyRead(parts.slice(before))) return true
    } catch (error) {
      if (!(error instanceof TooComplex)) throw error
    } finally {
      this.loopValues.delete(name.text)
    }
    parts.length = before
    // Only half of the used budget is given back, so that nested loops cannot retry for ever.
    Object.assign(this, { folders, depth, moves })
    this.wordsLeft = (wordsLeft + this.wordsLeft) / 2 - 1
    this.textLeft = (textLeft + this.textLeft) / 2
    return false
  }

  private pipeline(node: Pipeline): void {
    if (node.operators.every((operator) => operator === '|'))
      for (const [at, command] of node.commands.slice(0, mostStages).entries())
        this.upstream.set(command, node.commands.slice(0, at))
    this.children(node)
  }

  /** All that these piped commands can print, if the first lists files and the others only drop lines. */
  private outputOf(stages: readonly SyntaxNode[]): string | undefined {
    const isPlain = (stage: SyntaxNode) => stage.type === 'Command' && stage.redirects.every(dropsErrors)
    const [first, ...filters] = stages.map((stage) => (isPlain(stage) ? this.runs.get(stage) : undefined))
    if (!first || !filters.every((run) => run && keepsLines(run)) || !onlyRead(this.parts)) return undefined
    const output = outputOf(first, this.place)
    return filters.length > 0 && output?.includes('\0') ? undefined : output
  }

  /** The names that a word such as `$(git ls-files)` turns into. */
  private namesFrom(word: CommandArgument): Argument[] | undefined {
    const [part, ...more] = (word.type === 'Word' && word.parts) || []
    const [statement, ...others] = (part?.type === 'CommandExpansion' && part.script?.commands) || []
    if (!statement || more.length + others.length > 0) return undefined
    const { command } = statement
    if (command.type !== 'Pipeline') return namesIn(this.outputOf([command]))
    return command.operators.includes('|&') ? undefined : namesIn(this.outputOf(command.commands))
  }

  /** Judges `find … -exec wc {} +` as a `find`, then a `wc` of the files found. False if it may do anything else. */
  private readFindExec(args: Argument[], setting: Setting): boolean {
    const at = args.findIndex(({ text }) => text === '-exec')
    const [name, ...tests] = args.slice(0, at)
    const command = args.slice(at + 1, -1)
    const [slot, ...more] = command.filter(({ text }) => /\{\}|^[;+]$/.test(text))
    const end = args.at(-1)?.text
    const isWhole =
      slot?.text === '{}' && more.length === 0 && (end === ';' || (end === '+' && command.at(-1) === slot))
    if (at < 0 || name?.text !== 'find' || !isWhole || !onlyRead(this.parts)) return false
    const { run, parts } = readRun(name, [...tests, literal('-print0')], setting, this.place)
    const printsMore = tests.some(({ text }) => /^-(print|ls)/.test(text))
    const filled = withNames(command, slot, () =>
      printsMore ? undefined : namesIn(outputOf(run, this.place), '\0'),
    )
    if (filled === command) return false
    this.add([{ ...run, args, typed: typedOf(args) }, ...parts])
    this.run(filled, setting, [])
    return true
  }

  /**
   * A literal word to judge in place of one whose value is not known, where any value would be equally harmless to this
   * program.
   */
  private standIn(program: string, word: CommandArgument): string | undefined {
    if (comparesStreams.test(program)) return isStream(word) ? '/dev/stdin' : undefined
    if (program === 'echo') return /^("?)\$(PATH|SHELL|USER)\1$/.test(word.text) ? word.text : undefined
    return program === 'ls' && onlyRead(this.parts)
      ? folderOfDeepGlob(word.text, this.folders, this.place)
      : undefined
  }

  /** The loops' variables and, by their text, those of the word's substitutions that can be told or do not matter. */
  private valuesIn(program: string, word: CommandArgument): ReadonlyMap<string, string> {
    if (word.type !== 'Word' || !word.text.includes('$(')) return this.loopValues
    const values = new Map(this.loopValues)
    const [first, ...others] = word.parts ?? []
    // Outside quotes, a wildcard would list whatever folder the substitution names.
    const isOnlyPrinted =
      printsItsWords.test(program) && first?.type === 'DoubleQuoted' && others.length === 0
    const parts = (word.parts ?? []).flatMap<WordPart>((part) =>
      part.type === 'DoubleQuoted' ? part.parts : part,
    )
    for (const part of parts) {
      if (part.type !== 'CommandExpansion') continue
      if (isOnlyPrinted) values.set(part.text, part.text)
      else if (namesOneThing.test(/^\$\(git (.*)\)$/.exec(part.text)?.[1] ?? '')) {
        const output = this.outputOf(part.script?.commands.map(({ command }) => command) ?? [])
        if (output) values.set(part.text, output.replace(/\n+$/, ''))
      }
    }
    return values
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
    const program = node.name?.text ?? ''
    const expanded = (node.name ? [node.name, ...node.args] : []).map((word) => {
      const standIn = this.standIn(program, word)
      const words = standIn
        ? [{ ...literal(standIn), typed: word.text }]
        : argumentsOf(word, this.folders, this.place, this.valuesIn(program, word))
      this.spend(words.length)
      return { word, words }
    })
    const unknown = expanded.find(({ words }) => words[0]?.known === false)
    const typed = expanded.flatMap(({ words }) => words)
    const args = withNames(typed, unknown?.words[0], () => unknown && this.namesFrom(unknown.word))
    if (!node.name && !names.every(isScriptVariable)) {
      this.add([
        doubt('intricate', `Setting ${quoted(names.join(', '))} can change what later commands run.`),
      ])
    }
    const lead = assignments.map(({ text }) => text).join(' ')
    const setting = { lead, variables: variablesAfter('none', names), folders: this.folders }
    if (this.readFindExec(args, setting)) return undefined
    const takesPipe = node.redirects.every(({ operator }) => !operator.startsWith('<'))
    const first = this.parts.length
    const piped = () => this.outputOf((takesPipe && this.upstream.get(node)) || [])
    const movesTo = this.run(args, setting, node.redirects, piped)
    const run = this.parts[first]
    if (run?.kind === 'run') this.runs.set(node, run)
    return movesTo
  }

  private run(
    [name, ...rest]: Argument[],
    setting: Setting,
    redirects: readonly Redirection[],
    piped?: () => string | undefined,
  ): Folders | undefined {
    if (!name) return undefined
    const { run, parts, wrapping, movesTo } = readRun(name, rest, setting, this.place)
    // `cat <<< $TOKEN` prints a variable.
    const isUnknownText = (input: Redirection) =>
      input.type !== 'Redirect' && inputOf([input], run.folders, this.place).some((arg) => !arg.known)
    if (run.role !== 'move' && redirects.some(isUnknownText)) run.role = 'other'
    this.add([run, ...parts])
    if (wrapping?.fromInput && run.role === 'wrapper' && !wrapping.unsure) {
      const { slot, separator } = wrapping.fromInput
      wrapping.commands = wrapping.commands.map((command) =>
        withNames(command, slot, () => namesIn(piped?.(), separator)),
      )
    }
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
      // Another shell does not have the loop's variable.
      if (this.loopValues.size > 0) throw new TooComplex()
      if (outer.program === 'eval') read()
      else this.inSubshell(read)
    }
    this.depth--
  }
}

/** Every program that a shell command starts and every file that it names. */
export function shellParts(command: string, place: CallFolders): Part[] {
  if (command.length > maxCommandLength) {
    return [doubt('unreadable', `A command over ${figure(maxCommandLength)} characters is not checked.`)]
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
