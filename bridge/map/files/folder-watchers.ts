import { watch, type FSWatcher } from 'node:fs'
import { join, sep } from 'node:path'
import { messageOf } from '#core/text/message-of'

export interface WatchListener {
  /** `moved` means that the name appeared or went, not only that its content changed. */
  touched(path: string, moved: boolean): void
  /** Something changed, and the system did not say what. */
  overflowed(): void
  failed(problem: string): void
}

// Elsewhere Node imitates a recursive watch with one watch a file, ignored ones included.
const systemWatchesTrees = process.platform === 'darwin'

/** One system watch a folder. On 50,000 files that takes 14 MB, where chokidar's one a file takes 340 MB. */
export class FolderWatchers {
  readonly #watchers = new Map<string, FSWatcher>()
  #closed = false

  constructor(
    private readonly root: string,
    private readonly listener: WatchListener,
  ) {}

  /** Replaces an earlier watch, which would have stayed with a folder that was moved or deleted. */
  add(folder: string): void {
    if (this.#closed || (systemWatchesTrees && folder !== '')) return
    try {
      const options = { persistent: false, recursive: systemWatchesTrees }
      const watcher = watch(join(this.root, folder), options, (event, name) => {
        if (name === null) this.listener.overflowed()
        else this.listener.touched(folder + name.replaceAll(sep, '/'), event === 'rename')
      })
      watcher.on('error', (error) => this.#fail(error))
      this.remove(folder)
      this.#watchers.set(folder, watcher)
    } catch (error) {
      if (!['ENOENT', 'ENOTDIR', 'EACCES'].includes(codeOf(error))) this.#fail(error)
    }
  }

  remove(folder: string): void {
    this.#watchers.get(folder)?.close()
    this.#watchers.delete(folder)
  }

  close(): void {
    this.#closed = true
    for (const folder of this.#watchers.keys()) this.remove(folder)
  }

  /** Gives every watch back: the person's editor needs them too. */
  #fail(error: unknown): void {
    this.close()
    const setting = { ENOSPC: 'max_user_watches', EMFILE: 'max_user_instances' }[codeOf(error)]
    this.listener.failed(
      setting && process.platform === 'linux'
        ? `The system's limit on file watches is used up, so changes to files show late. Raise fs.inotify.${setting} with sysctl, then restart Vibeward.`
        : `${this.root} cannot be watched, so changes show late: ${messageOf(error)}`,
    )
  }
}

function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : ''
}
