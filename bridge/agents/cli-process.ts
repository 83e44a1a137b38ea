import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { ZodError } from 'zod'
import { messageOf } from '#core/text/message-of'
import { log } from '../base/log'
import { onLines } from '../base/lines'
import { endProcessesWith, endWithBridge, signalProcess } from '../base/process-groups'
import type { Launch } from './backend'
import { reportUnknown } from './unknown-messages'

export const longestLine = 256 * 1024 * 1024
const graceMs = 3000
const startWithinMinutes = 2
/** How long a CLI has to stop a turn before its process is ended. */
export const stopWithinMs = 5000
/** How long a CLI waits for our hooks and tools. A week, since the person is asked inside them. */
export const longestWaitSec = 604_800

interface Listener {
  message(message: unknown): void
  trace(line: string): void
  /** The CLI may not end its commands, even when it is asked to end. */
  leavesCommands?: boolean
}

/** An agent CLI that reads and writes one JSON value per line. */
export class CliProcess {
  /** Settles with why it ended, in words for the person. */
  readonly ended: Promise<string>
  readonly #child: ChildProcessWithoutNullStreams
  #lastComplaint = ''
  #wasAskedToEnd = false

  constructor(
    { executable, cwd, environment }: Pick<Launch, 'executable' | 'cwd' | 'environment'>,
    args: string[],
    private readonly listener: Listener,
  ) {
    const mark = randomUUID()
    const env = { ...environment, VIBEWARD_AGENT: mark }
    // Its own process group: Ctrl+C in the bridge's terminal is ours to handle, and the group can be ended whole.
    const child = spawn(executable, args, { cwd, env, detached: true })
    const stopWatching =
      child.pid !== undefined
        ? endWithBridge(child.pid, graceMs, listener.leavesCommands ? mark : '')
        : undefined
    this.#child = child
    listener.trace(`spawned ${[executable, ...args].join(' ')} (process ${child.pid})`)
    child.stdin.on('error', () => {})
    child.stdout.on('error', () => this.#signal('SIGKILL'))
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#lastComplaint = (this.#lastComplaint + text).slice(-1000)
    })
    onLines(child.stdout, longestLine, (line) => this.#read(line))

    const silence = setTimeout(() => {
      this.#lastComplaint += `\nIt did not answer within ${startWithinMinutes} minutes of starting.`
      void this.end()
    }, startWithinMinutes * 60_000).unref()
    child.stdout.once('data', () => clearTimeout(silence))
    child.once('close', () => clearTimeout(silence))

    this.ended = new Promise((resolve) => {
      child.once('error', (error) => resolve(`it could not be started: ${messageOf(error)}`))
      child.once('close', (code, signal) =>
        resolve(
          [signal ? `signal ${signal}` : `exit code ${code}`, this.#lastComplaint.trim()]
            .filter(Boolean)
            .join(': '),
        ),
      )
      child.once('exit', (code, signal) => {
        stopWatching?.()
        this.#signal('SIGKILL')
        const hasCleanedUp = code === 0 || (this.#wasAskedToEnd && signal !== 'SIGKILL')
        if (!hasCleanedUp || listener.leavesCommands) endProcessesWith(`VIBEWARD_AGENT=${mark}`)
        // A process that it left behind may hold the pipes open for ever.
        setTimeout(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()), 200).unref()
      })
    })
  }

  get pid(): number | undefined {
    return this.#child.pid
  }

  write(message: object): void {
    const line = JSON.stringify(message)
    this.listener.trace(`> ${line}`)
    this.#child.stdin.write(`${line}\n`)
  }

  async end(): Promise<void> {
    this.#wasAskedToEnd = true
    this.#child.stdin.end()
    this.#child.kill('SIGTERM')
    const force = setTimeout(() => this.#signal('SIGKILL'), graceMs)
    await this.ended
    clearTimeout(force)
  }

  #read(line: string): void {
    this.listener.trace(`< ${line}`)
    try {
      this.listener.message(JSON.parse(line))
    } catch (error) {
      // These would quote the line, which may hold a prompt.
      if (error instanceof SyntaxError || error instanceof ZodError) reportUnknown('CLI', 'unreadable')
      else log('A line from an agent CLI was skipped', error)
    }
  }

  #signal(signal: NodeJS.Signals): void {
    if (this.pid !== undefined) signalProcess(-this.pid, signal)
  }
}
