import type { Language } from '#core/map/topology/code-file'
import type { CheckedRule } from '#core/rules/checks'
import type { Findings } from '#core/rules/violations'
import { startWorker, WorkerOnDemand } from '../../base/worker-process'
import type { FileChange, Judge, Scan, ScanOptions } from './checker'
import type { BridgeCalls, WorkerCalls } from './checker-worker'

/** A `Checker` that starts when it is needed and ends when idle, so that no pattern or parser holds up the bridge. */
export class CheckerProcess implements Judge {
  readonly #worker = new WorkerOnDemand({
    start: (failed) => this.#start(failed),
    idleMs: 120_000,
    failure: "The rules' checks could not be run",
  })
  #scans = 0

  constructor(private readonly filesOf: (root: string) => Promise<readonly string[]>) {}

  /** So that a turn's first write does not wait for it to start. */
  warm(root: string): Promise<unknown> {
    return this.judge(root, [], [])
  }

  judge(root: string, rules: CheckedRule[], changes: FileChange[]): Promise<Findings> {
    return this.#worker.ask((calls) => calls.judge(root, rules, changes))
  }

  scan(
    root: string,
    rules: CheckedRule[],
    paths: readonly string[],
    options: ScanOptions = {},
  ): Promise<Scan> {
    const id = ++this.#scans
    return this.#worker.ask(
      (calls) => calls.scan(id, root, rules, paths, options.changedSince),
      options.signal,
      (calls) => calls.$callEvent('cancel', id),
    )
  }

  languagesOf(pattern: string): Promise<Language[]> {
    return this.#worker.ask((calls) => calls.languagesOf(pattern))
  }

  stop(): void {
    this.#worker.stop()
  }

  #start(failed: (cause: string) => void) {
    const given = new Map<string, readonly string[]>()
    const changedFiles = async (root: string) => {
      const [files, last] = [await this.filesOf(root), given.get(root)]
      given.set(root, files)
      return files === last ? undefined : files
    }
    return startWorker<WorkerCalls, BridgeCalls>(['checker-worker'], { changedFiles }, failed)
  }
}
