import { existsSync, statSync, watch, type FSWatcher } from 'node:fs'
import { dirname } from 'node:path'
import { log } from '../../base/log'

// Long enough for an editor to finish saving.
const settleMs = 40

/** Reports changes in one folder, which may not exist yet, or may go and come back. */
export class FolderWatch {
  #watcher: FSWatcher | undefined
  #watched = ''
  #names = new Set<string>()
  #timer: NodeJS.Timeout | undefined

  /** Without names, anything in the folder may have changed. */
  constructor(
    private readonly folder: string,
    private readonly changed: (names?: string[]) => void,
  ) {
    this.#arm()
  }

  close(): void {
    clearTimeout(this.#timer)
    this.#watcher?.close()
  }

  /** Watches the folder, or the nearest one above it that exists. True if that is another one than before. */
  #arm(): boolean {
    let nearest = this.folder
    while (!existsSync(nearest)) nearest = dirname(nearest)
    try {
      const { ino, birthtimeMs } = statSync(nearest)
      const identity = `${nearest} ${ino} ${birthtimeMs}`
      if (identity === this.#watched) return false
      this.#watched = identity
      this.#watcher?.close()
      this.#watcher = watch(nearest, (_, name) => this.#notice(nearest === this.folder ? name : null))
      this.#watcher.on('error', () => this.#notice(null))
    } catch (error) {
      log(`Changes in ${this.folder} are noticed only when a chat is saved or listed`, error)
    }
    return true
  }

  #notice(name: string | null): void {
    if (name) this.#names.add(name)
    this.#timer ??= setTimeout(() => {
      const names = [...this.#names]
      this.#names.clear()
      this.#timer = undefined
      if (this.#arm()) this.changed()
      else if (names.length > 0) this.changed(names)
    }, settleMs)
  }
}
