import type { Connection } from './connection'

/** Long calls of one kind, of which a tab wants only its latest. */
export class LatestCalls {
  readonly #running = new WeakMap<Connection, Map<number, AbortController>>()

  /** Undefined if it is cancelled, or replaced by the tab's next call in that slot. */
  async run<Result>(connection: Connection, work: (signal: AbortSignal) => Promise<Result>, slot = 0) {
    this.cancel(connection, slot)
    const own = new AbortController()
    this.#running.set(
      connection,
      (this.#running.get(connection) ?? new Map<number, AbortController>()).set(slot, own),
    )
    const signal = AbortSignal.any([own.signal, connection.closed])
    return work(signal).catch((error: unknown) => (signal.aborted ? undefined : Promise.reject(error)))
  }

  cancel(connection: Connection, slot = 0): void {
    this.#running.get(connection)?.get(slot)?.abort()
  }
}
