import {
  closeSync,
  copyFileSync,
  existsSync,
  fdatasyncSync,
  fsyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { dirname } from 'node:path'
import { newId } from '#core/map/new-records'
import { answerSync, type Progress, type Replica } from '#core/map/sync/bridge-side'
import { pageLength, type Change, type SyncReply, type SyncRequest } from '#core/map/sync/messages'
import { messageOf } from '#core/text/message-of'
import { log } from '../base/log'
import { encodeLine, headerLine } from './log-file'
import { DamagedReplica, logPath, ReplicaReader, snapshotPath } from './replica-reader'

const toleratedWasteBytes = 4 * 1024 * 1024

/** The one writer of a project's replica, in the bridge. */
export class ReplicaWriter {
  /** How the log ended after the last write. If something else has changed that, a new epoch starts. */
  #last: { epoch: string; mark: string } | undefined

  constructor(private readonly current: () => ReplicaReader) {}

  sync(request: SyncRequest): SyncReply {
    if (this.current().damaged) this.#mend()
    try {
      return answerSync(this.#replica(), request)
    } catch (error) {
      if (!(error instanceof DamagedReplica)) throw error
      this.#mend()
      return answerSync(this.#replica(), request)
    }
  }

  /** Drops superseded lines, once they are most of the log. */
  compactIfWasteful(): void {
    const reader = this.current()
    let living = 0
    for (const { length } of reader.logIndex.after(0)) living += length
    if (!reader.damaged && reader.length - living > Math.max(living, toleratedWasteBytes))
      rewrite(reader, reader.progress)
  }

  #replica(): Replica {
    let reader = this.current()
    return {
      get progress() {
        return reader.progress
      },
      get revision() {
        return reader.revision
      },
      read: (id) => reader.read(id),
      changesAfter: (revision) => pageAfter(reader, revision),
      commit: (changes, writer, applied) => {
        if (reader.length === 0) rewrite(reader, reader.progress)
        this.#append(this.current(), changes, { [writer]: applied })
        reader = this.current()
      },
    }
  }

  #append(reader: ReplicaReader, changes: Change[], applied: Progress['applied']): void {
    const epoch = this.#last?.mark === reader.position.mark ? this.#last.epoch : `e${newId()}`
    const lines = changes.map((change, at) => encodeLine({ revision: reader.revision + at + 1, ...change }))
    lines.push(encodeLine({ commit: { epochs: { [epoch]: reader.revision + changes.length }, applied } }))
    withFile(logPath(reader.folder), 'r+', (file) => ftruncateSync(file, reader.length))
    withFile(logPath(reader.folder), 'a', (file) => {
      try {
        writeFileSync(file, Buffer.concat(lines))
        fdatasyncSync(file)
      } catch (error) {
        // The write failed, so cut it off: a reader would take it for saved.
        ftruncateSync(file, reader.length)
        throw error
      }
    })
    this.#last = { epoch, mark: this.current().position.mark }
  }

  /**
   * Rewrites the log from its readable lines. The new epoch is unknown to every browser, so each sends all of its
   * records again.
   */
  #mend(): void {
    const reader = new ReplicaReader(this.current().folder, { useSnapshot: false })
    try {
      const kept = `${logPath(reader.folder)}.damaged`
      copyFileSync(logPath(reader.folder), kept)
      rewrite(reader, { epochs: { [`e${newId()}`]: reader.revision }, applied: {} })
      log(`A spec map's replica was damaged, and will be refilled from the app. The old file is ${kept}`)
    } finally {
      reader.close()
    }
  }
}

function pageAfter(reader: ReplicaReader, after: number) {
  const page: ReturnType<Replica['changesAfter']> = []
  let length = 0
  for (const logged of reader.logIndex.after(after)) {
    page.push({ id: logged.id, revision: logged.revision, record: reader.readAt(logged) })
    if ((length += logged.length) >= pageLength) break
  }
  return page
}

/** Replaces the log, in one step, by one that holds only each record's last line. */
function rewrite(reader: ReplicaReader, progress: Progress): void {
  const path = logPath(reader.folder)
  // Not `recursive`, which reports a read-only disk as a missing folder.
  for (const folder of [dirname(reader.folder), reader.folder])
    if (!existsSync(folder)) mkdirSync(folder, { mode: 0o700 })
  withFile(`${path}.new`, 'w', (file) => {
    writeFileSync(file, headerLine)
    for (const logged of reader.logIndex.after(0)) writeFileSync(file, reader.bytesAt(logged))
    writeFileSync(file, encodeLine({ commit: progress }))
    fdatasyncSync(file)
  })
  rmSync(snapshotPath(reader.folder), { force: true })
  renameSync(`${path}.new`, path)
  // A rename survives a power cut only once its folder is synced.
  for (const folder of [reader.folder, dirname(reader.folder)]) withFile(folder, 'r', fsyncSync)
}

function withFile(path: string, flags: string, work: (descriptor: number) => void): void {
  let descriptor: number | undefined
  try {
    work((descriptor = openSync(path, flags, 0o600)))
  } catch (error) {
    throw new Error(
      `The bridge could not write ${path} (${messageOf(error)}). Your edits wait in the browser.`,
    )
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}
