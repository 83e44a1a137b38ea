// The building blocks of the tables in readers.ts and operands.ts.
import type { Argument } from '../parts'
import { readOptions, type OptionList, type Options } from './options'
import { mayBecomeOption, reads, type Usage } from './usage'

export type Reader = (args: Argument[]) => Usage

/** Table entries for several programs, named with spaces between them, that are all read the same way. */
export const sameFor = <Value>(programs: string, value: Value) =>
  programs.split(' ').map((program): [string, Value] => [program, value])

export const noFiles =
  (harmless: (words: string[]) => boolean = () => true): Reader =>
  (args) => ({
    readOnly: harmless(args.map((arg) => arg.text)),
    operands: reads(args.filter((arg) => arg.glob !== undefined)),
  })

/** BSD programs take whatever follows the first operand as files, option values included. */
function filesOf({ operands, given }: Options): Argument[] {
  const late = given.flatMap(({ value, afterOperand }) => (value && afterOperand ? [value] : []))
  return [...operands, ...late.filter((value) => !/^[+-]?\d+$/.test(value.text))]
}

export const files =
  (list: OptionList, operandsOf = (args: Argument[]) => reads(args)): Reader =>
  (args) => {
    const options = readOptions(args, list)
    return { readOnly: options.understood, operands: operandsOf(filesOf(options)) }
  }

/** For a program with dangerous options: it is not read-only if a wildcard could expand to one, such as `--pre=sh`. */
export const noOptionFromWildcard =
  (reader: Reader): Reader =>
  (args) => {
    const usage = reader(args)
    return { ...usage, readOnly: usage.readOnly && !args.some(mayBecomeOption) }
  }
