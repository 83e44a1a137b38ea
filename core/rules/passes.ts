/** What a `passes` check gave for one tree. `due` has not run for it, and `unaccepted` may not. */
export interface PassResult {
  ruleId: string
  ruleName: string
  /** As the check has it, with `{files}`. */
  command: string
  outcome: 'passed' | 'failed' | 'stopped' | 'unaccepted' | 'due'
  /** Of a failure, trimmed. */
  output: string
  ms: number
  /** It failed in the same way without the turn's changes. */
  failedBefore?: boolean
}

export function outcomeWords({ outcome, failedBefore }: PassResult): string {
  if (failedBefore) return 'failed before this turn too'
  return outcome === 'unaccepted' ? 'not accepted' : outcome === 'due' ? 'not run' : outcome
}

const filesMark = '{files}'

export const takesFiles = (command: string) => command.includes(filesMark)

/** Inside quotes the names would run together, or be read as code by a second shell. */
export function quotesFiles(command: string): boolean {
  const quoted = command.match(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs) ?? []
  return quoted.some(takesFiles)
}

/** For `sh`. The names are its arguments, and so are never read as code. */
export function shellArguments(command: string, files: string[]): string[] {
  const names = takesFiles(command) ? files.map((file) => (/^[-+@]/.test(file) ? `./${file}` : file)) : []
  return ['-c', command.split(filesMark).join('"$@"'), 'sh', ...names]
}

/** The command that is running after a turn, with the last lines of its output. */
export interface RunningCheck {
  command: string
  output: string
}
