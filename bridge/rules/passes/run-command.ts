import { shellArguments } from '#core/rules/passes'
import { messageOf } from '#core/text/message-of'
import { runShell } from '../../base/process-groups'
import type { Environment } from '../../projects/environments'

export interface RunOptions {
  environment: Environment
  seconds: number
  signal?: AbortSignal
  onOutput?: (text: string) => void
}

export interface CommandRun {
  outcome: 'passed' | 'failed' | 'stopped'
  /** Both streams. Of a long one, the start and the end. */
  output: string
  ms: number
}

const keptCharacters = 500_000
const graceMs = 1000

/** Runs a `passes` command, and ends all that it started. */
export async function runCommand(
  command: string,
  files: string[],
  cwd: string,
  options: RunOptions,
): Promise<CommandRun> {
  const { environment, seconds, signal } = options
  if (signal?.aborted) return { outcome: 'stopped', output: '', ms: 0 }
  const started = performance.now()
  const timeLimit = AbortSignal.timeout(Math.min(Math.ceil(seconds * 1000), 2 ** 31 - 1))
  let [start, end] = ['', '']
  function onOutput(text: string): void {
    if (start.length < keptCharacters) start += text
    else end = (end + text).slice(-keptCharacters)
    options.onOutput?.(text)
  }
  try {
    const stopped = AbortSignal.any(signal ? [signal, timeLimit] : [timeLimit])
    const env = { ...environment, NO_COLOR: '1' }
    const shell = await runShell(shellArguments(command, files), { cwd, env, stopped, graceMs, onOutput })
    const tooLong = `Error: it did not end within ${seconds} seconds, the limit set by rules.command_seconds.`
    return {
      outcome: signal?.aborted ? 'stopped' : shell.exitCode === 0 && !timeLimit.aborted ? 'passed' : 'failed',
      output: `${start}${end}\n${timeLimit.aborted ? tooLong : ''}`,
      ms: Math.round(performance.now() - started),
    }
  } catch (error) {
    return { outcome: 'failed', output: `Error: it could not be started: ${messageOf(error)}`, ms: 0 }
  }
}
