// Programs that start another command. What they start is judged as a part of its own.
import type { Argument } from '../parts'
import { hasOption, readOptions, valuesOf, type OptionList } from './options'
import { sameFor } from './reader'
import { literal } from './usage'

export interface Wrapping {
  /** It does nothing but start the command, as `timeout` does, so the allow list need not name it. */
  transparent: boolean
  commands: Argument[][]
  /** Shell code that it runs. */
  script?: Argument[]
  /** It runs the shell code on its standard input. */
  readsScript?: boolean
  /** `NAME=value` words for the command's environment. */
  assignments?: Argument[]
  /** The command starts in some other folder. */
  moves?: boolean
  /** An option that we do not know may hide where the command starts. */
  unsure?: boolean
  /** The word of the command that stands for the names on standard input, and what separates those. */
  fromInput?: { slot?: Argument; separator: '\n' | '\0' }
}

type Wrapper = (args: Argument[]) => Wrapping | undefined

const unknown = (arg: Argument): Argument => ({ ...arg, known: false })

/** For a program that hands shell code to a shell. */
const running = (script: Argument[]): Wrapping => ({ transparent: false, commands: [], script })

const prefix =
  (transparent: boolean, list: OptionList, skip = 0): Wrapper =>
  (args) => {
    const { operands, understood } = readOptions(args, list, true)
    if (operands.length <= skip) return undefined
    return { transparent, commands: [operands.slice(skip)], unsure: !understood }
  }

const withVariables =
  (transparent: boolean, list: OptionList, moving: string[]): Wrapper =>
  (args) => {
    const options = readOptions(args, list, true)
    const words = options.operands.slice(options.operands[0]?.text === '-' ? 1 : 0)
    const start = words.findIndex((word) => !word.text.includes('='))
    const split = transparent ? valuesOf(options, 'S', 'split-string') : []
    if (split.length > 0) return { ...running([...split, ...words]), unsure: true }
    if (start < 0) return undefined
    return {
      transparent: transparent && args.length === words.length,
      commands: [words.slice(start)],
      assignments: words.slice(0, start),
      moves: hasOption(options, ...moving),
      unsure: !options.understood,
    }
  }

function xargs(args: Argument[]): Wrapping {
  const options = readOptions(
    args,
    '0rtxI:n:P:L:d:s: null no-run-if-empty max-args: max-procs: delimiter:',
    true,
  )
  const placeholder = valuesOf(options, 'I').at(-1)?.text
  const command = options.operands.length > 0 ? options.operands : [literal('echo')]
  const filled =
    placeholder === undefined
      ? [...command, { text: '…', typed: '', known: false }]
      : command.map((arg) => (arg.text.includes(placeholder) ? unknown(arg) : arg))
  const slot = filled.find((arg) => !arg.known && arg.text === (placeholder ?? '…'))
  const separator = hasOption(options, '0', 'null') ? '\0' : '\n'
  const fromInput = hasOption(options, 'd', 'delimiter') ? undefined : ({ slot, separator } as const)
  return { transparent: true, commands: [filled], unsure: !options.understood, fromInput }
}

function find(args: Argument[]): Wrapping | undefined {
  const commands: Argument[][] = []
  let open: Argument[] | undefined
  for (const arg of args) {
    if (!open) {
      if (/^-(exec|ok)(dir)?$/.test(arg.text)) commands.push((open = []))
    } else if (arg.text === ';' || (arg.text === '+' && open.at(-1)?.text === '{}')) open = undefined
    else open.push(arg.text.includes('{}') ? unknown(arg) : arg)
  }
  const moves = args.some((arg) => /^-(exec|ok)dir$/.test(arg.text))
  return commands.length > 0 ? { transparent: false, commands, moves } : undefined
}

/** `sameSyntax`: whether this shell reads the script as bash does, which is how we parse it. */
const shell =
  (sameSyntax: (script: string) => boolean): Wrapper =>
  (args) => {
    const minus = args.map((arg) =>
      /^\+[a-zA-Z]+$/.test(arg.text) ? { ...arg, text: `-${arg.text.slice(1)}` } : arg,
    )
    const options = readOptions(
      minus,
      'celnsuvxo:O: login noprofile norc version help rcfile: init-file:',
      true,
    )
    const first = options.operands.find(
      (arg, index) => index > 0 || arg.text !== '-' || !hasOption(options, 'c'),
    )
    const plain =
      options.understood &&
      options.given.every(({ name, value }) => !value || (name === 'o' && value.text === 'pipefail'))
    if (hasOption(options, 'c')) {
      return first && { transparent: plain && sameSyntax(first.text), commands: [], script: [first] }
    }
    if (hasOption(options, 'version', 'help')) return undefined
    const fromInput = !first || hasOption(options, 's') || /^(-$|\/dev\/|\/proc\/|<\()/.test(first.text)
    return fromInput ? { transparent: false, commands: [], readsScript: true } : undefined
  }

const posixShell = shell((script) => !/\$['"]|\[\[|\(\(|&>/.test(script))

const otherShell = shell(() => false)

const joinedScript =
  (list: OptionList): Wrapper =>
  (args) =>
    running(readOptions(args, list, true).operands)

function commandOption(args: Argument[]): Wrapping | undefined {
  const script = valuesOf(readOptions(args, 'c: command:'), 'c', 'command').slice(-1)
  return script.length > 0 ? running(script) : undefined
}

function trap(args: Argument[]): Wrapping | undefined {
  const [action, signal] = readOptions(args, 'lp', true).operands
  if (!action || !signal || action.text === '-') return undefined
  return { ...running([action]), moves: true }
}

const asksAboutCommand = (args: Argument[]) => /^-[vV]$/.test(args[0]?.text ?? '')

export const wrappers = new Map<string, Wrapper>([
  ['env', withVariables(true, 'i0vu:C:S: ignore-environment unset: chdir: split-string:', ['C', 'chdir'])],
  ['sudo', withVariables(false, 'EHSbiknsu:g:p:D: preserve-env user: group: chdir:', ['D', 'chdir', 'i'])],
  ['doas', prefix(false, 'nu:')],
  ['command', (args) => (asksAboutCommand(args) ? undefined : prefix(true, 'p')(args))],
  ['builtin', prefix(true, '')],
  ['exec', prefix(false, 'cla:')],
  ['time', prefix(true, 'pv')],
  ['timeout', prefix(true, 'vk:s: foreground preserve-status kill-after: signal:', 1)],
  ['nice', prefix(true, '0123456789n: adjustment:')],
  ['nohup', prefix(true, '')],
  ['stdbuf', prefix(true, 'i:o:e:')],
  ['setsid', prefix(false, 'cfw')],
  ['ionice', prefix(false, 'tc:n:')],
  ['taskset', prefix(false, 'ac', 1)],
  ['caffeinate', prefix(false, 'dimsut:')],
  ['strace', prefix(false, 'cfqte:o:s:')],
  ...sameFor('busybox noglob', prefix(false, '')),
  [
    'flock',
    (args) => (args.some((arg) => arg.text === '-c') ? commandOption : prefix(false, 'nosxw:', 1))(args),
  ],
  ...sameFor('su script', commandOption),
  ['xargs', xargs],
  ['find', find],
  ['eval', joinedScript('')],
  ['watch', joinedScript('n: interval:')],
  ['trap', trap],
  ['bash', shell(() => true)],
  ...sameFor('sh dash zsh', posixShell),
  ...sameFor('ksh fish', otherShell),
])
