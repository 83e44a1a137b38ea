import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as after } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import type { JobState } from '#core/protocol/worktree-jobs'
import { messageOf } from '#core/text/message-of'
import { endWithBridge } from '../../../agents/orphans'
import type { Environment } from '../../../projects/environments'

const keptCharacters = 200_000
const graceMs = 2000
const newsEveryMs = 250

/** Work in a worktree that the person watches: its steps' output, and how it ended. */
export class Job {
  state: JobState = 'running'
  readonly ended: Promise<void>
  readonly #stopping = new AbortController()
  readonly whenStopped: Promise<unknown> = once(this.#stopping.signal, 'abort')
  #output = ''
  #isNewsDue = false

  constructor(
    work: (job: Job) => Promise<void>,
    private readonly changed: () => void,
  ) {
    this.ended = this.#see(work)
  }

  /** The end of it, as a terminal would leave it: of a line that was redrawn, only the last version. */
  get output(): string {
    return stripVTControlCharacters(this.#output)
      .split('\n')
      .map((line) => line.split('\r').findLast(Boolean) ?? '')
      .join('\n')
  }

  print(text: string): void {
    this.#output = (this.#output + text).slice(-keptCharacters)
    if (this.#isNewsDue) return
    this.#isNewsDue = true
    setTimeout(() => {
      this.#isNewsDue = false
      this.changed()
    }, newsEveryMs).unref()
  }

  stop(): Promise<void> {
    this.#stopping.abort()
    return this.ended
  }

  /** In a process group of its own, which a stop or the bridge's end takes down whole. Throws if it fails. */
  async run(script: string, args: string[], cwd: string, env: Environment): Promise<void> {
    const { signal } = this.#stopping
    signal.throwIfAborted()
    const shell = spawn('/bin/sh', ['-c', script, 'sh', ...args], {
      cwd,
      env: { ...env, PWD: cwd },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    })
    await once(shell, 'spawn')
    const pid = shell.pid!
    const callOff = endWithBridge(pid, graceMs)
    for (const stream of [shell.stdout, shell.stderr])
      stream.setEncoding('utf8').on('data', (text: string) => this.print(text))
    const closed = once(shell, 'close')
    await once(shell, 'exit', { signal }).catch(() => {})
    // What it left in the background would outlive the worktree, and hold its output open.
    signalGroup(pid, 'SIGTERM')
    await Promise.race([closed, after(graceMs, undefined, { ref: false })])
    signalGroup(pid, 'SIGKILL')
    callOff()
    signal.throwIfAborted()
    if (shell.exitCode !== 0)
      throw new Error(`It ended with ${shell.signalCode ?? `exit code ${shell.exitCode}`}.`)
  }

  async #see(work: (job: Job) => Promise<void>): Promise<void> {
    try {
      // So that whoever makes the job has it before its first step.
      await Promise.resolve()
      await work(this)
      this.state = 'done'
    } catch (error) {
      this.state = this.#stopping.signal.aborted ? 'stopped' : 'failed'
      if (this.state === 'failed')
        this.print(`${/[^\n]$/.test(this.#output) ? '\n' : ''}${messageOf(error)}\n`)
    }
    this.changed()
  }
}

function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal)
  } catch {
    // All of it has ended.
  }
}
