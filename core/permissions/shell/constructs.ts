// Shell syntax that can run more than the commands written in it.
import type { SyntaxNode } from 'unbash'

const harmlessVariables =
  /^(CI|NODE_ENV|DEBUG|NO_COLOR|FORCE_COLOR|TERM|TZ|LANG|LC_[A-Z]+|COLUMNS|RUST_(LOG|BACKTRACE)|PYTHON(UNBUFFERED|DONTWRITEBYTECODE)|CGO_ENABLED|GOOS|GOARCH)$/

/** Whether a variable can be given to a program without changing which code runs. */
export const isHarmlessVariable = (name: string) => harmlessVariables.test(name)

/** Whether a variable only matters to the script itself: a lower-case name, unless zsh or other programs read it. */
export const isScriptVariable = (name: string) =>
  isHarmlessVariable(name) || (/^[a-z][a-z\d_]*$/.test(name) && !/path$|_proxy$|^npm_|^histchars$/.test(name))

const publicVariables = /^(HOME|PWD|PATH|SHELL|USER|OSTYPE|CI|PIPESTATUS|\d+|[@*#?$!-])$/

/** The variable that this expands, if it may come from the environment and hold a token. */
export function privateVariableIn(node: SyntaxNode): string | undefined {
  const name =
    node.type === 'SimpleExpansion'
      ? node.text.slice(1)
      : node.type === 'ParameterExpansion' && node.parameter
  return name && !isScriptVariable(name) && !publicVariables.test(name) ? name : undefined
}

const isNumber = (text: string) => /^ ?-?\d+$/.test(text)

/** Arithmetic evaluates the text in a variable, and `a[$(command)]` there runs the command. */
export function isIntricate(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'Function':
    case 'Coproc':
    case 'Select':
    case 'ExtendedGlob':
    case 'FileDescriptorVariable':
    case 'ArithmeticCommandExpansion':
    case 'Transform':
    case 'Unknown':
      return true
    case 'ArithmeticWord':
      return !isNumber(node.value)
    case 'ArithmeticExpansion':
    case 'ArithmeticCommand':
      return node.expression === undefined
    case 'For':
      return !isScriptVariable(node.name.text)
    case 'Assignment':
      return node.index !== undefined || node.value.type === 'ArrayValue'
    // The parser and bash can disagree on `$${…}`, on a line continued after `$`, and on quotes within `${…}`.
    case 'Word':
    case 'HereDocBody':
      return /\$\$[({]|\$\\\n/.test(node.text)
    case 'ParameterExpansion':
      return (
        /['`<>\n]/.test(node.text) ||
        node.prefix === '!' ||
        node.index !== undefined ||
        !/^(\w+|[@*#?$!-])$/.test(node.parameter)
      )
    case 'Slice':
      return !isNumber(node.offset.text) || !isNumber(node.length?.text ?? '0')
    case 'Default':
      return node.operator.endsWith('=')
    case 'TestUnary':
      return node.operator === '-v' || node.operator === '-R'
    case 'TestBinary':
      return (
        /^-(eq|ne|[lg][te])$/.test(node.operator) && !(isNumber(node.left.text) && isNumber(node.right.text))
      )
    default:
      return false
  }
}

const variableBuiltins = /^(export|declare|typeset|local|readonly|unset|read|mapfile|readarray|getopts|let)$/

/** Whether a builtin sets variables that steer later commands, as `export PATH=.` does. */
export function steersShell(program: string, words: string[]): boolean {
  if (!variableBuiltins.test(program)) return false
  const isPlain = (word: string) => word === '-r' || isScriptVariable(word.split('=', 1)[0] ?? '')
  return program === 'let' || !words.every(isPlain)
}
