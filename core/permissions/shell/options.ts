import type { Argument } from '../parts'

/**
 * A program's options: its letters, then its long names, separated by spaces. A `:` after either means that
 * it takes a value, as in getopt: `an: all count:`.
 */
export type OptionList = string

export interface Options {
  operands: Argument[]
  given: { name: string; value?: Argument; afterOperand: boolean }[]
  /** False if an option is not in the list, so that its effect and its values are unknown. */
  understood: boolean
}

export function readOptions(args: Argument[], list: OptionList, endAtOperand = false): Options {
  const letters = list.split(' ', 1)[0] ?? ''
  const names = `${list.slice(letters.length)} `
  const options: Options = { operands: [], given: [], understood: true }

  for (let index = 0; index < args.length; index++) {
    const arg = args[index]
    if (!arg) break
    const { text } = arg
    const isOption = text.length > 1 && text[0] === '-'
    if (text === '--' || (endAtOperand && !isOption)) {
      options.operands = options.operands.concat(args.slice(isOption ? index + 1 : index))
      break
    }
    const note = (name: string, value?: Argument) => {
      options.given.push({ name, value, afterOperand: options.operands.length > 0 })
      // The value is a wildcard's first match, and which that is depends on the locale.
      if (value?.glob !== undefined && value.typed !== arg.typed) options.understood = false
    }
    if (!isOption) options.operands.push(arg)
    else if (text[1] === '-') {
      const name = text.slice(2).split('=', 1)[0] ?? ''
      const takesValue = names.includes(` ${name}: `)
      options.understood &&= /^[\w-]+$/.test(name) && (takesValue || names.includes(` ${name} `))
      if (text.includes('=')) note(name, { ...arg, text: text.slice(name.length + 3) })
      else note(name, takesValue ? args[++index] : undefined)
    } else {
      for (let at = 1; at < text.length; at++) {
        const letter = text.charAt(at)
        options.understood &&= letter !== ':' && letters.includes(letter)
        if (letters.includes(`${letter}:`)) {
          note(letter, at + 1 < text.length ? { ...arg, text: text.slice(at + 1) } : args[++index])
          break
        }
        note(letter)
      }
    }
  }
  return options
}

export const hasOption = ({ given }: Options, ...names: string[]) =>
  given.some(({ name }) => names.includes(name))

export const valuesOf = ({ given }: Options, ...names: string[]) =>
  given.flatMap(({ name, value }) => (value && names.includes(name) ? [value] : []))
