import type { Connection } from './connection'

/** Runs long calls, such as a scan, so that a tab's new call cancels its previous one. */
export class LatestCalls {
  readonly #running = new WeakMap<Connection, Map<number, AbortController>>()

  /** Gives undefined if the call is cancelled or replaced. Calls in different slots run side by side. */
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
