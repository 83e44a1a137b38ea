// sed, awk and jq take a program. They only read if that program keeps to a part of the language that can do no more.
import type { Argument } from '../parts'
import { hasOption, readOptions, valuesOf } from './options'
import { reads, writes, type Usage } from './usage'

/** Seds differ on a delimiter inside brackets, so none may stand there. */
const expressionUpTo = (end: string) =>
  String.raw`(?:[^\\\n[${end}]|\\.|\[\^?(?:[^\\\n[\]^${end}]|\[:[a-z]+:\])+\])*`
const substitution = (end: string) =>
  String.raw`s[${end}]${expressionUpTo(end)}[${end}](?:[^\\\n${end}]|\\.)*[${end}][gpI\d]*`
const address = String.raw`(?:\+?\d+|\$|/${expressionUpTo('/')}/)`
const action = `(?:[pqd=]|${['/', '|', '#'].map(substitution).join('|')})`
const sedCommand = `(?:${address}(?:,${address})?!?)?${action}`
/** Leaves out `e`, which runs a command, and `r` and `w`, which name a file: as commands and as flags. */
const plainSedScript = new RegExp(`^ ?${sedCommand}(?:; ?${sedCommand})*$`)
const longestSedScript = 2000

export function sed(args: Argument[]): Usage {
  const options = readOptions(args, 'nEre:f: quiet silent regexp-extended expression: file:')
  const inline = !hasOption(options, 'e', 'expression', 'f', 'file')
  // BSD's `-i ''` leaves an empty word before the script.
  const words = options.operands.filter((arg) => arg.text !== '')
  const scripts = inline ? options.operands.slice(0, 1) : valuesOf(options, 'e', 'expression')
  const paths = words.slice(inline ? 1 : 0)
  const onlyPrints = ({ text, glob }: Argument) =>
    glob === undefined && text.length <= longestSedScript && plainSedScript.test(text)
  const plain = !hasOption(options, 'f', 'file') && !options.given.some((each) => each.afterOperand)
  return {
    readOnly: options.understood && plain && scripts.every(onlyPrints),
    operands: [...reads(paths), ...(hasOption(options, 'i', 'in-place') ? writes(paths) : [])],
  }
}

/** Commands, pipes, further files, the environment, gawk's `@load`, and a `>` that could redirect a print. */
const beyondAwkInput = /system|getline|ARG[VC]|ENVIRON|SYMTAB|[|@]|\\[\r\n]|print[^]*>/

export function awk(args: Argument[]): Usage {
  const options = readOptions(args, 'F:v:', true)
  const [program, ...paths] = options.operands
  const texts = [program, ...valuesOf(options, 'v')].map((arg) => arg?.text.replaceAll('||', ' ') ?? '')
  const isPlain = program?.glob === undefined && !texts.some((text) => beyondAwkInput.test(text))
  const hasLateOption = paths.some(({ text }) => /^-.|^\w+=/.test(text))
  return { readOnly: options.understood && isPlain && !hasLateOption, operands: reads(paths) }
}

/** The environment and modules. After a dot, these words are keys. */
const beyondJqInput = /(?<![\w.])(env|ENV|import|include|modulemeta)\b/

export function jq(args: Argument[]): Usage {
  const namesVariable = (at: number) => /^--arg(json)?$/.test(args[at]?.text ?? '')
  const others = args.filter((_, at) => ![at, at - 1, at - 2].some(namesVariable))
  const options = readOptions(
    others,
    'acCejMnrRsS raw-output compact-output exit-status null-input raw-input slurp sort-keys tab',
  )
  const [filter, ...paths] = options.operands
  // In `--arg --arg a b`, the second is a name.
  const overlaps = args.some((_, at) => namesVariable(at) && [at + 1, at + 2].some(namesVariable))
  const isUnclear =
    overlaps || args.some(({ text }) => text === '--') || args.some((arg) => arg.glob && !paths.includes(arg))
  return {
    readOnly: options.understood && !isUnclear && !beyondJqInput.test(filter?.text ?? ''),
    operands: reads(paths),
  }
}
