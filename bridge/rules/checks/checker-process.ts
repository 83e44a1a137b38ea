import type { Language } from '#core/map/topology/code-file'
import type { CheckedRule } from '#core/rules/checks'
import type { Findings } from '#core/rules/violations'
import { startWorker, type WorkerProcess } from '../../base/worker-process'
import type { FileChange, Judge, Scan, ScanOptions } from './checker'
import type { BridgeCalls, WorkerCalls } from './checker-worker'

type Running = WorkerProcess<WorkerCalls, BridgeCalls>

const idleMs = 120_000

/** A `Checker` that starts when it is needed and ends when idle, so that no pattern or parser holds up the bridge. */
export class CheckerProcess implements Judge {
  #running: Running | undefined
  #idle: NodeJS.Timeout | undefined
  #open = 0
  #scans = 0

  constructor(private readonly filesOf: (root: string) => Promise<readonly string[]>) {}

  /** So that a turn's first write does not wait for it to start. */
  warm(root: string): Promise<unknown> {
    return this.judge(root, [], [])
  }

  judge(root: string, rules: CheckedRule[], changes: FileChange[]): Promise<Findings> {
    return this.#ask((calls) => calls.judge(root, rules, changes))
  }

  scan(
    root: string,
    rules: CheckedRule[],
    paths: readonly string[],
    options: ScanOptions = {},
  ): Promise<Scan> {
    const id = ++this.#scans
    return this.#ask((calls) => {
      const cancel = () => void calls.$callEvent('cancel', id)
      options.signal?.throwIfAborted()
      options.signal?.addEventListener('abort', cancel)
      return calls
        .scan(id, root, rules, paths, options.changedSince)
        .finally(() => options.signal?.removeEventListener('abort', cancel))
    })
  }

  languagesOf(pattern: string): Promise<Language[]> {
    return this.#ask((calls) => calls.languagesOf(pattern))
  }

  stop(cause = 'Vibeward is stopping.'): void {
    const running = this.#running
    this.#running = undefined
    running?.calls.$close(new Error(`The rules' checks could not be run: ${cause}`))
    running?.worker.kill()
  }

  async #ask<Result>(ask: (calls: Running['calls']) => Promise<Result>) {
    clearTimeout(this.#idle)
    this.#open++
    try {
      return await ask((this.#running ??= this.#start()).calls)
    } finally {
      if (--this.#open === 0) this.#idle = setTimeout(() => this.stop(), idleMs).unref()
    }
  }

  #start(): Running {
    const given = new Map<string, readonly string[]>()
    const changedFiles = async (root: string) => {
      const [files, last] = [await this.filesOf(root), given.get(root)]
      given.set(root, files)
      return files === last ? undefined : files
    }
    const running: Running = startWorker(['checker-worker'], { changedFiles }, (cause) => {
      if (this.#running === running) this.stop(cause)
    })
    return running
  }
}
