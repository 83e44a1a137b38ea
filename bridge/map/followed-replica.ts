import { searchable, type Searchable } from '#core/map/search-items'
import { UnreadableIndexError } from '#core/search/saved-index'
import { SearchIndex } from '#core/search/search-index'
import { ReplicaReader } from './replica-reader'

interface Indexed {
  index: SearchIndex
  revision: number
  projectVersion?: string
}

/** The index is a quarter of a large map's memory, and loads again from the snapshot quickly. */
const indexKeptMs = 60_000

/** A project's replica and its search index, kept up with the disk whenever they are asked for. */
export class FollowedReplica {
  #reader: ReplicaReader | undefined
  #indexed: Indexed | undefined
  #expiry: NodeJS.Timeout | undefined

  constructor(readonly folder: string) {}

  current(): ReplicaReader {
    if (this.#reader && !this.#reader.follow()) this.release()
    return (this.#reader ??= new ReplicaReader(this.folder))
  }

  /** Without looking at the disk again. */
  get reader(): ReplicaReader {
    return this.#reader ?? this.current()
  }

  /** The search index, brought up to date. With `project`, the project's own spec is searchable too. */
  index(project?: Searchable & { id: string; version: string }): SearchIndex {
    const { reader } = this
    const indexed = (this.#indexed ??= savedIndexOf(reader))
    clearTimeout(this.#expiry)
    // The index is dropped when unused only if a snapshot has it. Otherwise it would have to be built from scratch.
    if (reader.snapshotRevision > 0)
      this.#expiry = setTimeout(() => (this.#indexed = undefined), indexKeptMs).unref()
    for (const logged of reader.logIndex.after(indexed.revision)) {
      const item = searchable(reader.readAt(logged))
      if (item) indexed.index.put({ ...item, id: logged.id, projectId: '', version: '' })
      else indexed.index.remove(logged.id)
      indexed.revision = logged.revision
    }
    if (project && project.version !== indexed.projectVersion) {
      indexed.index.put({ ...project, projectId: '' })
      indexed.projectVersion = project.version
    }
    return indexed.index
  }

  /** Frees the memory and the file. The next use starts from the newest snapshot. */
  release(): void {
    this.#reader?.close()
    this.#reader = this.#indexed = undefined
  }
}

function savedIndexOf(reader: ReplicaReader): Indexed {
  const savedIndex = reader.savedIndex()
  try {
    if (savedIndex) return { index: SearchIndex.load(savedIndex), revision: reader.snapshotRevision }
  } catch (error) {
    if (!(error instanceof UnreadableIndexError)) throw error
  }
  return { index: SearchIndex.empty(), revision: 0 }
}
