import { spawn } from 'node:child_process'
import { shellArguments } from '#core/rules/passes'
import { messageOf } from '#core/text/message-of'
import { endWithBridge } from '../../agents/orphans'
import type { Environment } from '../../projects/environments'

export interface RunOptions {
  environment: Environment
  seconds: number
  signal?: AbortSignal
  onOutput?: (text: string) => void
}

export interface Run {
  outcome: 'passed' | 'failed' | 'stopped'
  /** Both streams. Of a long one, the start and the end. */
  output: string
  ms: number
}

const keptSigns = 500_000
const graceMs = 1000

/** Runs a `passes` command, and ends all that it started. */
export function runCommand(
  command: string,
  files: string[],
  folder: string,
  options: RunOptions,
): Promise<Run> {
  const { environment, seconds, signal, onOutput } = options
  const started = performance.now()
  return new Promise<Run>((resolve) => {
    if (signal?.aborted) return resolve({ outcome: 'stopped', output: '', ms: 0 })
    const shell = spawn('/bin/sh', shellArguments(command, files), {
      cwd: folder,
      env: { ...environment, NO_COLOR: '1' },
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: true,
    })
    const callOff = shell.pid === undefined ? undefined : endWithBridge(shell.pid, graceMs)
    let [start, end, verdict] = ['', '', '']
    let lastResort: NodeJS.Timeout | undefined

    function signalAll(name: NodeJS.Signals): void {
      try {
        if (shell.pid !== undefined) process.kill(-shell.pid, name)
      } catch {
        // Nothing of it is left.
      }
    }
    function stop(): void {
      signalAll('SIGTERM')
      // A process that has left the group may still hold the pipes.
      lastResort ??= setTimeout(finish, graceMs)
    }
    function finish(): void {
      signalAll('SIGKILL')
      for (const timer of [timeLimit, lastResort]) clearTimeout(timer)
      for (const stream of [shell.stdout, shell.stderr]) stream.destroy()
      signal?.removeEventListener('abort', stop)
      callOff?.()
      const outcome =
        shell.exitCode === 0 && !verdict && !signal?.aborted
          ? 'passed'
          : signal?.aborted
            ? 'stopped'
            : 'failed'
      resolve({ outcome, output: `${start}${end}\n${verdict}`, ms: Math.round(performance.now() - started) })
    }

    const timeLimit = setTimeout(
      () => {
        verdict = `Error: it did not end within ${seconds} seconds, the limit set by rules.command_seconds.`
        stop()
      },
      Math.min(seconds * 1000, 2 ** 31 - 1),
    )
    for (const stream of [shell.stdout, shell.stderr])
      stream.setEncoding('utf8').on('data', (text: string) => {
        if (start.length < keptSigns) start += text
        else end = (end + text).slice(-keptSigns)
        onOutput?.(text)
      })
    signal?.addEventListener('abort', stop)
    shell.on('error', (error) => (verdict = `Error: it could not be started: ${messageOf(error)}`))
    shell.on('exit', stop).on('close', finish)
  }).catch((error: unknown) => ({
    outcome: 'failed',
    output: `Error: it could not be started: ${messageOf(error)}`,
    ms: 0,
  }))
}
