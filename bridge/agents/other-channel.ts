import { EventEmitter, once } from 'node:events'

// A CLI talks over two channels, its output and its hook's socket, and either may overtake the other.

/** After this a call is judged without its announcement. */
const announcedWithinMs = 2000

/** Settles once all that has been written to either channel is read. */
export async function arrivedInputRead(): Promise<void> {
  // Twice, because the first may fire before Node next polls for input.
  await new Promise(setImmediate)
  await new Promise(setImmediate)
}

/** Lets a hook wait until the CLI's output has announced its call, and so has brought all that came before. */
export class Announcements {
  readonly #events = new EventEmitter().setMaxListeners(0)

  notify(): void {
    this.#events.emit('announced')
  }

  async until(isAnnounced: () => boolean): Promise<void> {
    const signal = AbortSignal.timeout(announcedWithinMs)
    while (!isAnnounced()) {
      // If the bridge itself was held up, the announcement may be waiting to be read.
      if (signal.aborted) return arrivedInputRead()
      await once(this.#events, 'announced', { signal }).catch(() => {})
    }
  }
}
