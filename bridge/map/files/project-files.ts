import { EventEmitter } from 'node:events'
import { log } from '../../base/log'
import type { Projects } from '../../projects/projects'
import type { FileChanges } from './file-tree'
import type { WatchedFolder } from './watched-folder'

interface Events {
  change: [projectId: string, changes: FileChanges]
  /** Changes are no longer reported: the folder moved, went or grew past the limit. `list` starts afresh. */
  lost: [projectId: string]
}

/** Each project's list of files, as `listFiles` gives it, kept current from the first time it is asked for. */
export class ProjectFiles extends EventEmitter<Events> {
  readonly #watched = new Map<string, WatchedFolder>()

  constructor(private readonly projects: Projects) {
    super()
    projects.on('change', () => {
      const paths = new Map(projects.list().map(({ id, path }) => [id, path]))
      for (const [id, folder] of this.#watched) if (paths.get(id) !== folder.root) this.#lose(id, folder)
    })
  }

  /** The same array until a file is added or removed, so what is derived from it can be cached by identity. */
  async list(projectId: string): Promise<readonly string[]> {
    const { WatchedFolder } = await import('./watched-folder')
    const { path } = this.projects.linked(projectId)
    const folder: WatchedFolder =
      this.#watched.get(projectId) ??
      new WatchedFolder(path, {
        changed: (changes) => this.emit('change', projectId, changes),
        watchFailed: (problem) => log(problem),
        lost: () => this.#lose(projectId, folder),
      })
    this.#watched.set(projectId, folder)
    return folder.files()
  }

  /** Why changes show late, in words for the person. The list itself stays right: it is then read again. */
  watchProblem(projectId: string): string | undefined {
    return this.#watched.get(projectId)?.watchProblem
  }

  close(): void {
    for (const folder of this.#watched.values()) folder.close()
    this.#watched.clear()
  }

  #lose(projectId: string, folder: WatchedFolder): void {
    folder.close()
    if (this.#watched.get(projectId) !== folder) return
    this.#watched.delete(projectId)
    this.emit('lost', projectId)
  }
}
