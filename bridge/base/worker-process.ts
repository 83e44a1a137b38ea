import { fork, type ChildProcess } from 'node:child_process'
import { availableParallelism } from 'node:os'
import { createBirpc, type BirpcReturn } from 'birpc'
import { messageOf } from '#core/text/message-of'
import { builtFile } from './package-file'

export interface WorkerProcess<Theirs extends object, Ours extends object> {
  worker: ChildProcess
  calls: BirpcReturn<Theirs, Ours>
}

/** Starts one of the build's entries as a process, whose other end is `answerBridge`. */
export function startWorker<Theirs extends object, Ours extends object>(
  [entry, ...args]: [string, ...string[]],
  ours: Ours,
  failed: (cause: string) => void,
): WorkerProcess<Theirs, Ours> {
  const worker = fork(builtFile(`bridge/${entry}.js`), args, {
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    execArgv: [],
  })
  const calls = createBirpc<Theirs, Ours>(ours, {
    post: (message: object) => worker.send(message),
    on: (listener) => worker.on('message', listener),
    timeout: -1,
  })
  worker.on('error', (error) => failed(messageOf(error)))
  worker.on('exit', (code, signal) => failed(`the process ended with ${signal ?? `code ${code}`}.`))
  return { worker, calls }
}

/** Each helper process loads its own parser, which takes about 100 MB. */
const mostHelpers = 5

/** How many further processes are worth starting for work that would keep `shares` of them busy. */
export function helpersFor(shares: number, cores = availableParallelism()): number {
  return Math.max(0, Math.min(Math.floor(shares) - 1, cores - 1, mostHelpers))
}

/** A worker that starts when it is asked something, and ends once it has been idle for a while. */
export class WorkerOnDemand<Theirs extends object, Ours extends object> {
  #running: WorkerProcess<Theirs, Ours> | undefined
  #idle: NodeJS.Timeout | undefined
  #open = 0

  constructor(
    private readonly job: {
      start(failed: (cause: string) => void): WorkerProcess<Theirs, Ours>
      idleMs: number
      /** The start of the error that unanswered calls get when the worker ends. */
      failure: string
    },
  ) {}

  /** `cancel` tells the worker that the signal was aborted. */
  async ask<Result>(
    ask: (calls: BirpcReturn<Theirs, Ours>) => Promise<Result>,
    signal?: AbortSignal,
    cancel?: (calls: BirpcReturn<Theirs, Ours>) => unknown,
  ): Promise<Result> {
    signal?.throwIfAborted()
    const running: WorkerProcess<Theirs, Ours> = (this.#running ??= this.job.start(
      (cause) => this.#running === running && this.stop(cause),
    ))
    const onAbort = () => cancel?.(running.calls)
    signal?.addEventListener('abort', onAbort)
    clearTimeout(this.#idle)
    this.#open++
    try {
      return await ask(running.calls)
    } finally {
      signal?.removeEventListener('abort', onAbort)
      if (--this.#open === 0) this.#idle = setTimeout(() => this.stop(), this.job.idleMs).unref()
    }
  }

  stop(cause = 'Vibeward is stopping.'): void {
    const running = this.#running
    this.#running = undefined
    running?.calls.$close(new Error(`${this.job.failure}: ${cause}`))
    running?.worker.kill()
  }
}

export function answerBridge<Theirs extends object, Ours extends object>(
  ours: Ours,
): BirpcReturn<Theirs, Ours> {
  // However the bridge ends, this does not outlive it.
  process.on('disconnect', () => process.exit())
  return createBirpc<Theirs, Ours>(ours, {
    post: (message: object) => process.send?.(message),
    on: (listener) => process.on('message', listener),
    timeout: -1,
  })
}
