import { existsSync } from 'node:fs'
import { join, relative } from 'node:path'
import type { ChangedFile } from '#core/protocol/chat-calls'
import { permissionsOf } from '../../git/file-permissions'
import type { Snapshots, TreeChange } from '../../git/snapshots'
import { displayPath, isInside } from '../../base/paths'
import type { KnownUse } from '../../chats/hooks'

/** What one chat may have changed in a tree, from its first use that can write to the end of its turn. */
export class Recording {
  /** Files that its tools named, and whether each existed then. */
  readonly named = new Map<string, boolean>()
  /** It ran something that may write files without naming them. */
  ranCommands = false
  /** Other chats that wrote in the same tree meanwhile. */
  readonly overlapping = new Set<Recording>()
  /** Files that the person reverted meanwhile. */
  readonly reverted = new Set<string>()
  readonly before: Promise<string> | undefined
  /** Settles once the files have been read. A snapshot that fails is reported at the end of the turn. */
  readonly isReady: Promise<void> | undefined
  /** Git keeps none. Looking at every file would be slow, so these are of the named and the unstaged ones. */
  readonly #permissions = new Map<string, number>()

  /** There are no snapshots outside a repository. */
  constructor(
    readonly root: string,
    readonly snapshots: Snapshots | undefined,
  ) {
    if (!snapshots) return
    let onRead!: () => void
    this.isReady = new Promise((resolve) => (onRead = resolve))
    this.before = snapshots.take(() => {
      this.#notePermissions(snapshots.unstaged)
      onRead()
    })
    this.before.catch(onRead)
  }

  note({ writes, runs }: KnownUse): void {
    for (const path of writes) if (!this.named.has(path)) this.named.set(path, existsSync(path))
    if (runs || writes.length === 0) this.ranCommands = true
    this.#notePermissions(
      writes.flatMap((path) => (isInside(this.root, path) ? relative(this.root, path) : [])),
    )
  }

  #notePermissions(paths: Iterable<string>): void {
    for (const [path, permissions] of permissionsOf(this.root, paths))
      if (!this.#permissions.has(path)) this.#permissions.set(path, permissions)
  }

  /** As the turn's list has it. */
  listed({ blobs: _blobs, ...file }: TreeChange): ChangedFile {
    const permissions = this.#permissions.get(file.path)
    return file.change === 'added' || permissions === undefined ? file : { ...file, permissions }
  }

  /** Leaves out what the person or another chat changed, as far as that can be told. */
  own(changes: TreeChange[]): TreeChange[] {
    const others = [...this.overlapping]
    return changes.flatMap((change) => {
      const paths = [change.path, change.from ?? change.path].map((path) => join(this.root, path))
      const namedBy = ({ named }: Recording) => paths.some((path) => named.has(path))
      const namedByOthers = others.some(namedBy)
      if (namedBy(this)) return [namedByOthers ? { ...change, uncertain: true } : change]
      if (!this.ranCommands || namedByOthers || paths.some((path) => this.reverted.has(path))) return []
      return [others.some(({ ranCommands }) => ranCommands) ? { ...change, uncertain: true } : change]
    })
  }

  /** Named files that are there now or were before, without a diff. */
  namedFiles(paths: string[]): ChangedFile[] {
    return paths.flatMap((path) => {
      const [existed, exists] = [this.named.get(path), existsSync(path)]
      const change = !existed ? 'added' : exists ? 'modified' : 'deleted'
      return existed || exists ? [{ path: displayPath(this.root, path), change }] : []
    })
  }
}
