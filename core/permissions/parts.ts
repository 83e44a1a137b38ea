import { codeSpan } from '../text/code-spans'

/** A call is judged in parts: each file it names, each command it runs, and whatever cannot be told. */
export type Part = FileUse | Run | Fetch | ToolUse | Doubt

export interface FileUse {
  kind: 'file'
  access: 'read' | 'write'
  via: 'tool' | 'redirect' | 'operand'
  /** Absolute, with links left as they are. */
  named: string
  /** Undefined when the name is only known once the command runs. */
  real: string | undefined
  /** Which files below the path are reached too, if it is a folder. */
  reach?: 'visible' | 'all'
  /** The word only may be a path. It could also be a git revision, or a search's file filter. */
  guessed?: boolean
  /** Only its name, size or kind is shown, as by `ls`. */
  unopened?: boolean
  /** Set if matching lines of the files below it are printed. */
  search?: Search
}

/** What is known of the lines that a search can print. A field is absent if it would rule nothing out. */
export interface Search {
  /** Every line that it prints holds one of these, in some letter case. */
  words?: string[]
  /** Wildcards for the names of the files that it reads. */
  names?: string[]
}

/** One word as the program receives it. */
export interface Argument {
  /** If not `known`, the word with its expansions left in. */
  text: string
  known: boolean
  /** The word as it was typed, quotes and all. */
  typed: string
  /** The wildcard that this file name came from. */
  glob?: string
}

/** One program started by a shell command. */
export interface Run {
  kind: 'run'
  /** Lower case, without its folder. */
  program: string
  args: Argument[]
  typed: string
  /** The assignments and wrappers typed before it. */
  lead: string
  variables: 'none' | 'harmless' | 'risky'
  /** A `wrapper` does nothing but start another run; a `move` is `cd`. */
  role: 'readOnly' | 'wrapper' | 'move' | 'other'
  files: FileUse[]
  folders: Folders
  /** For a read-only git command: the arguments with which git only names the files whose lines it would print. */
  gitListing?: string[]
}

/** Every folder that the shell may be in. Undefined stands for one that cannot be told. */
export type Folders = (string | undefined)[]

export interface Fetch {
  kind: 'fetch'
  host: string
}

export interface ToolUse {
  kind: 'tool'
  effect: 'none' | 'network' | 'edit' | 'code' | 'unknown'
}

/** Something in a call that cannot be judged from its text. */
export interface Doubt {
  kind: 'doubt'
  /**
   * `unreadable` always asks. `hidden` runs a command that deny rules cannot see, so it asks unless
   * prompts are off. `intricate` may do more than its words say, so it needs the whole of Bash allowed.
   */
  level: 'unreadable' | 'hidden' | 'intricate'
  reason: string
}

export const doubt = (level: Doubt['level'], reason: string): Doubt => ({ kind: 'doubt', level, reason })

/** Text from a call or a list, short enough for a one-line reason. */
export function quoted(text: string): string {
  const line = text.slice(0, 160).replace(/\s+/g, ' ')
  return codeSpan(text.length > 160 ? `${line}…` : line)
}

export function mayWrite(part: Part): boolean {
  switch (part.kind) {
    case 'file':
      return part.access === 'write'
    case 'run':
      return part.role === 'other' || part.variables === 'risky'
    case 'tool':
      return part.effect !== 'none' && part.effect !== 'network'
    case 'fetch':
      return false
    case 'doubt':
      return true
  }
}
