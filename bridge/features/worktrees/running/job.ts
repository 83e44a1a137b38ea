import { once } from 'node:events'
import { stripVTControlCharacters } from 'node:util'
import type { JobState } from '#core/protocol/worktree-jobs'
import { messageOf } from '#core/text/message-of'
import { runShell } from '../../../base/process-groups'
import { Throttle } from '../../../base/throttle'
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
  readonly #throttle = new Throttle()

  constructor(
    work: (job: Job) => Promise<void>,
    private readonly changed: () => void,
  ) {
    this.ended = this.#runToEnd(work)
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
    this.#throttle.soon(newsEveryMs, this.changed)
  }

  stop(): Promise<void> {
    this.#stopping.abort()
    return this.ended
  }

  /** In a process group of its own, which a stop or the bridge's end takes down whole. Throws if it fails. */
  async run(script: string, args: string[], cwd: string, env: Environment): Promise<void> {
    const { signal } = this.#stopping
    signal.throwIfAborted()
    const shell = await runShell(['-c', script, 'sh', ...args], {
      cwd,
      env: { ...env, PWD: cwd },
      stopped: signal,
      graceMs,
      onOutput: (text) => this.print(text),
    })
    signal.throwIfAborted()
    if (shell.exitCode !== 0)
      throw new Error(`It ended with ${shell.signalCode ?? `exit code ${shell.exitCode}`}.`)
  }

  async #runToEnd(work: (job: Job) => Promise<void>): Promise<void> {
    try {
      // Lets the constructor return first, since `work` uses the job.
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
