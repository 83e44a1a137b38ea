// The files that well-known programs name, so that path entries and protected paths hold in the shell too.
import type { Argument } from '../parts'
import { nameOf } from '../paths'
import { hasOption, readOptions, valuesOf, type OptionList } from './options'
import { sameFor } from './reader'
import { reads, writes, type Operand } from './usage'

type OperandsOf = (args: Argument[]) => Operand[]

const written =
  (list: OptionList, skip = 0): OperandsOf =>
  (args) => {
    const options = readOptions(args, list)
    return writes(options.operands.slice(skip), hasOption(options, 'r', 'R', 'recursive') ? 'all' : undefined)
  }

const read =
  (list: OptionList, skip = 0): OperandsOf =>
  (args) =>
    reads(readOptions(args, list).operands.slice(skip))

/** `alters`: the sources are moved away, or become writable under a second name. */
const copied =
  (list: OptionList, alters = false): OperandsOf =>
  (args) => {
    const options = readOptions(args, `t:${list} target-directory:`)
    const sources = [...options.operands]
    const target = valuesOf(options, 't', 'target-directory')[0] ?? sources.pop()
    if (!target) return []
    const landings = sources.map((source): Operand => {
      const arg = { ...target, text: `${target.text}/${nameOf(source.text.replace(/\/$/, ''))}` }
      return { arg: { ...arg, known: target.known && source.known }, access: 'write', guessed: true }
    })
    return [...reads(sources, 'all'), ...writes(alters ? [...sources, target] : [target]), ...landings]
  }

const output =
  (list: OptionList, ...names: string[]): OperandsOf =>
  (args) =>
    writes(valuesOf(readOptions(args, list), ...names))

function dd(args: Argument[]): Operand[] {
  const named = (key: string) =>
    args
      .filter((arg) => arg.text.startsWith(key))
      .map((arg) => ({ ...arg, text: arg.text.slice(key.length) }))
  return [...reads(named('if=')), ...writes(named('of='))]
}

function perl(args: Argument[]): Operand[] {
  const options = readOptions(args, 'e:E:I:M:')
  const paths = options.operands.slice(hasOption(options, 'e', 'E') ? 0 : 1)
  return hasOption(options, 'i') ? [...reads(paths), ...writes(paths)] : reads(paths)
}

export const operandFinders = new Map<string, OperandsOf>([
  ...sameFor('less more bat strings source .', read('')),
  ...sameFor('rm rmdir unlink shred tee', written('')),
  ['touch', written('d:t:')],
  ['mkdir', written('m:')],
  ['truncate', written('s:')],
  // The mode may look like an option (`-x`), so it is told apart by its shape.
  [
    'chmod',
    (args) => written('')(args.filter((arg) => !/^([0-7]+|([ugoa]*[-+=][rwxXst]+,?)+)$/.test(arg.text))),
  ],
  ...sameFor('chown chgrp', written('', 1)),
  ['cp', copied('')],
  ['install', copied('m:o:g:')],
  ...sameFor('mv ln', copied('', true)),
  ['curl', output('o:H:d:X:u:A: output:', 'o', 'output')],
  [
    'wget',
    output('O:P: output-document: directory-prefix:', 'O', 'P', 'output-document', 'directory-prefix'),
  ],
  ['dd', dd],
  ['perl', perl],
])
