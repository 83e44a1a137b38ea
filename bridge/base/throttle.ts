/** Runs work after a pause, once however often it is asked for meanwhile. It keeps no process alive. */
export class Throttle {
  readonly #timers = new Map<string, NodeJS.Timeout>()

  /** Work under different keys waits separately. */
  soon(pauseMs: number, work: () => void, key = ''): void {
    const run = () => {
      this.#timers.delete(key)
      work()
    }
    if (!this.#timers.has(key)) this.#timers.set(key, setTimeout(run, pauseMs).unref())
  }

  /** Drops the work that waits. */
  close(): void {
    for (const timer of this.#timers.values()) clearTimeout(timer)
  }
}
