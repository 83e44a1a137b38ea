import type { Argument, FileUse, Run } from '../parts'

export type Operand = { arg: Argument } & Pick<
  FileUse,
  'access' | 'reach' | 'guessed' | 'unopened' | 'search'
>

/** What a program does with its arguments. */
export interface Usage {
  /** It writes nothing, starts nothing, and reads only `operands`. */
  readOnly: boolean
  operands: Operand[]
  /** An argument through which it can run other commands, such as git's `-c core.pager=…`. */
  intricate?: Argument
  /** With a folder as an operand, it is not read-only after all. */
  takesNoFolder?: boolean
  gitListing?: Run['gitListing']
}

export const literal = (text: string): Argument => ({ text, typed: text, known: true })

export const textsOf = (args: Argument[]) => args.map(({ text }) => text)

export const reads = (args: Argument[], reach?: FileUse['reach']) =>
  args.map((arg): Operand => ({ arg, access: 'read', reach }))

export const writes = (args: Argument[], reach?: FileUse['reach']) =>
  args.map((arg): Operand => ({ arg, access: 'write', reach }))

/** The operands, or the working folder for a program that falls back on it. */
export const readsOrHere = (args: Argument[], reach?: FileUse['reach']): Operand[] =>
  args.length > 0 ? reads(args, reach) : [{ arg: literal('.'), access: 'read', reach, guessed: true }]

/** A file created later as `--pre=sh` would turn a leading wildcard into an option. */
export const mayBecomeOption = (arg: Argument) => /^[*?[-]/.test(arg.glob ?? '')
