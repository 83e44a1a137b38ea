import { rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { MapHeads, type SavedHeads } from '#core/map/map-heads'
import type { MapRecord } from '#core/map/records'
import type { Progress } from '#core/map/sync/bridge-side'
import { decodeLine, isCommit, isIntact, LogFile, type ChangeLine } from './log-file'
import { LogIndex, type LoggedRecord } from './log-index'
import { openSnapshot, type Position } from './snapshot'

export const logPath = (folder: string) => join(folder, 'map.log')
export const snapshotPath = (folder: string) => join(folder, 'snapshot.bin')

const markBytes = 200

export class DamagedReplica extends Error {
  constructor(folder: string) {
    super(
      `${logPath(folder)} is damaged. Restart vibeward and open the app, which mends it from the browser's copy.`,
    )
  }
}

/** One project's replica as it is on disk: a snapshot, and the log's lines after it. Any process may hold one. */
export class ReplicaReader {
  readonly heads: MapHeads
  readonly logIndex: LogIndex
  readonly progress: Progress
  readonly mirrors: Set<string>
  readonly snapshotRevision: number
  readonly snapshotLength: number
  revision: number
  /** Up to the end of the last commit. Anything beyond is a write that was torn, or is under way. */
  length: number
  /** Something that was committed cannot be read. */
  damaged = false
  #mark: string
  readonly #log: LogFile | undefined
  readonly #snapshot: ReturnType<typeof openSnapshot>

  constructor(
    readonly folder: string,
    { useSnapshot = true } = {},
  ) {
    const exists = statSync(logPath(folder), { throwIfNoEntry: false })
    const log = (this.#log = exists && new LogFile(logPath(folder)))
    const found =
      log && useSnapshot ? openSnapshot(snapshotPath(folder), () => headsFromLog(folder)) : undefined
    const fits = found && this.#markAt(found.position.length) === found.position.mark
    if (!fits) found?.close()
    const snapshot = (this.#snapshot = fits ? found : undefined)
    this.heads = new MapHeads(snapshot?.heads)
    this.logIndex = new LogIndex(snapshot?.logIndex)
    this.progress = snapshot?.position.progress ?? { epochs: {}, applied: {} }
    this.mirrors = new Set(snapshot?.mirrors)
    this.revision = this.snapshotRevision = Math.max(0, ...Object.values(this.progress.epochs))
    this.length = this.snapshotLength = snapshot?.position.length ?? log?.start ?? 0
    this.#mark = this.#markAt(this.length)
    this.damaged = log?.start === 0
    this.follow()
  }

  /** The search index of the snapshot, which lacks the changes after `snapshotRevision`. */
  savedIndex(): Uint8Array | undefined {
    return this.#snapshot?.index
  }

  get position(): Position {
    return { length: this.length, mark: this.#mark, progress: this.progress }
  }

  /** Reads what was committed since the last call. False if the log has been replaced, and a new reader is needed. */
  follow(): boolean {
    const stats = statSync(logPath(this.folder), { throwIfNoEntry: false, bigint: true })
    if (!stats || !this.#log) return !stats && !this.#log
    if (stats.ino !== this.#log.inode || this.#markAt(this.length) !== this.#mark) return false

    // One pass finds the last commit and a second applies the lines. Buffering them instead could hold the whole map,
    // since a compacted log is a single commit.
    const size = Number(stats.size)
    const end = this.#endOfLastCommit(this.#log, size)
    if (end === this.length) return true
    for (const [bytes, at] of this.#log.lines(this.length, end)) {
      const line = decodeLine(bytes)
      if (!line) this.damaged = true
      else if ('commit' in line) {
        Object.assign(this.progress.epochs, line.commit.epochs)
        Object.assign(this.progress.applied, line.commit.applied)
      } else this.#take(line, at, bytes.length)
    }
    this.length = end
    this.#mark = this.#markAt(end)
    return true
  }

  read(id: string): MapRecord | undefined {
    const logged = this.logIndex.get(id)
    return logged && this.readAt(logged)
  }

  readAt(logged: LoggedRecord): MapRecord | undefined {
    const line = decodeLine(this.bytesAt(logged))
    if (line && 'id' in line && line.id === logged.id) return line.record
    this.damaged = true
    // Without the snapshot, whoever opens the log next reads all of it and learns of the damage too.
    rmSync(snapshotPath(this.folder), { force: true })
    throw new DamagedReplica(this.folder)
  }

  bytesAt({ at, length }: Pick<LoggedRecord, 'at' | 'length'>): Buffer {
    return this.#log?.read(at, length) ?? Buffer.alloc(0)
  }

  close(): void {
    this.#log?.close()
    this.#snapshot?.close()
  }

  /** A damaged line counts as a commit, since it may have been one. */
  #endOfLastCommit(log: LogFile, size: number): number {
    let end = this.length
    for (const [bytes, at] of log.lines(end, size)) {
      if (isCommit(bytes) || !isIntact(bytes)) end = at + bytes.length
    }
    return end
  }

  #take({ id, revision, record }: ChangeLine, at: number, length: number): void {
    this.logIndex.add({ id, revision, at, length })
    this.heads.apply(id, record)
    this.revision = revision
    if (record?.kind === 'node' && record.mirrors) this.mirrors.add(id)
    else this.mirrors.delete(id)
  }

  #markAt(end: number): string {
    const length = Math.min(end, markBytes)
    return this.bytesAt({ at: end - length, length }).toString('base64')
  }
}

/** For when the snapshot turns out to be damaged. The bridge writes a new one. */
function headsFromLog(folder: string): SavedHeads {
  rmSync(snapshotPath(folder), { force: true })
  const reader = new ReplicaReader(folder, { useSnapshot: false })
  reader.close()
  return reader.heads.save()
}
