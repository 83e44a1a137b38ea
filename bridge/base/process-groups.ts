import { once } from 'node:events'
import { setTimeout as after } from 'node:timers/promises'
import { execFile, spawn } from 'node:child_process'
import { orUndefined } from '#core/text/or-undefined'

// Agents and commands run in process groups of their own, so that all that they start can be ended with them.

/**
 * Ends a process group if the bridge dies, even by SIGKILL: a watcher shell waits for its input to close, and then
 * kills the group. Returns a function that stops the watcher.
 */
export function endWithBridge(pid: number, graceMs: number, mark = ''): () => void {
  // Some CLIs start commands outside their group. Those are found by `mark` in their environment.
  const sweep =
    'ps axeww -o pid=,command= | while read -r id rest; do case "$rest" in *" VIBEWARD_AGENT=$2"*) kill -KILL "$id";; esac; done'
  const script = `read -r _; kill -TERM "$0" && sleep "$1"; kill -KILL "-$0"; [ -z "$2" ] || ${sweep}`
  const watcher = spawn('/bin/sh', ['-c', script, String(pid), String(graceMs / 1000), mark], {
    env: { PATH: '/usr/bin:/bin' },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  })
  watcher.on('error', () => {})
  return () => watcher.kill('SIGKILL')
}

/** Kills every process whose environment has this `NAME=value`, which only one CLI and its children were given. */
export function endProcessesWith(variable: string): void {
  execFile('ps', ['axeww', '-o', 'pid=,command='], { maxBuffer: 2 ** 28 }, (_, listing) => {
    for (const line of listing.split('\n').filter((each) => each.includes(` ${variable}`))) {
      signalProcess(Number.parseInt(line), 'SIGKILL')
    }
  })
}

/** A negative id signals a whole group. A process that has already ended is ignored. */
export const signalProcess = (pid: number, name: NodeJS.Signals) => orUndefined(() => process.kill(pid, name))

interface ShellOptions {
  cwd: string
  env: Record<string, string>
  stopped: AbortSignal
  /** How long it has to end by itself. */
  graceMs: number
  /** Gets both streams. */
  onOutput: (text: string) => void
}

/** Runs `/bin/sh` until it ends or is stopped, then ends all that it started. Throws only if it cannot start. */
export async function runShell(args: string[], { cwd, env, stopped, graceMs, onOutput }: ShellOptions) {
  const shell = spawn('/bin/sh', args, { cwd, env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] })
  await once(shell, 'spawn')
  const [pid, closed, streams] = [shell.pid!, once(shell, 'close'), [shell.stdout, shell.stderr]]
  const callOff = endWithBridge(pid, graceMs)
  for (const stream of streams) stream.setEncoding('utf8').on('data', onOutput)
  await once(shell, 'exit', { signal: stopped }).catch(() => {})
  signalProcess(-pid, 'SIGTERM')
  // A process that has left the group may hold the pipes open for ever.
  await Promise.race([closed, after(graceMs, undefined, { ref: false })])
  signalProcess(-pid, 'SIGKILL')
  for (const stream of streams) stream.destroy()
  callOff()
  return shell
}
