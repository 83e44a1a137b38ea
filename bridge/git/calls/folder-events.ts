import { statfsSync, watch, type FSWatcher } from 'node:fs'
import { setImmediate } from 'node:timers/promises'

/** ext4, btrfs, xfs, tmpfs, overlay, zfs and f2fs. On a network or shared one, others' writes send no event. */
const localFileSystems = new Set([
  0xef53, 0x9123683e, 0x58465342, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010,
])
/** The person's own tools need watches too. */
const mostWatched = 20_000
/** Linux drops events past 16,384 unread ones, and Node does not say so. A burst this large may have lost some. */
const largestBurst = 4000

// The process has one queue of events, whichever tree they are for.
let [burst, floods] = [0, 0]
function countEvent(): void {
  if (burst++ === 0) globalThis.setImmediate(() => (burst = 0))
  if (burst === largestBurst) floods++
}

/**
 * Tells in which folders something has happened, so that a look at a large tree need not go through all of it.
 * Only on Linux, where a write's event is queued before the write returns.
 */
export class FolderEvents {
  readonly #watchers = new Map<string, FSWatcher>()
  #stirred = new Set<string>()
  #works = process.platform === 'linux'
  #floodsSeen = floods
  #device: number | undefined

  /** Call it before each reading of the folder: a new one may have taken the name. */
  watch(folder: string, device: number): void {
    if (!this.#works) return
    try {
      const isLocal = device === this.#device || localFileSystems.has(statfsSync(folder).type >>> 0)
      if (!isLocal || this.#watchers.size >= mostWatched) return this.close()
      this.#device = device
      const watcher = watch(folder, { persistent: false }, () => {
        countEvent()
        this.#stirred.add(folder)
      })
      this.forget(folder)
      this.#watchers.set(
        folder,
        watcher.on('error', () => this.close()),
      )
    } catch (error) {
      if (!['ENOENT', 'ENOTDIR', 'EACCES'].includes((error as NodeJS.ErrnoException).code ?? '')) this.close()
    }
  }

  /** For a folder that must be read at the next look, whether or not it has an event. */
  stir(folder: string): void {
    this.#stirred.add(folder)
  }

  forget(folder: string): void {
    this.#watchers.get(folder)?.close()
    this.#watchers.delete(folder)
  }

  /** The folders with events since the last call, or undefined if any may have changed. */
  async take(): Promise<string[] | undefined> {
    // Between two immediates, the event loop has read all events that were queued.
    await setImmediate()
    await setImmediate()
    const [stirred, isComplete] = [this.#stirred, this.#works && this.#floodsSeen === floods]
    this.#stirred = new Set()
    this.#floodsSeen = floods
    return isComplete ? [...stirred] : undefined
  }

  close(): void {
    this.#works = false
    for (const folder of this.#watchers.keys()) this.forget(folder)
  }
}
