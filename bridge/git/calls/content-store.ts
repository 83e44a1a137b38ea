import { createHash } from 'node:crypto'
import { closeSync, constants, existsSync, fstatSync, mkdirSync, openSync } from 'node:fs'
import { readFileSync, readSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { pacer } from '../../base/pacer'
import { namesIn } from '../../base/paths'

/** Larger contents are cut into pieces of this size, so that a small change to a large file stores one piece. */
export const pieceBytes = 1024 * 1024

/** The id that git gives the same bytes. */
const blobIdOf = (bytes: Uint8Array) =>
  createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex')

const flushedAtOnce = 16
const piecesSuffix = '.pieces'
const buffer = Buffer.allocUnsafeSlow(pieceBytes)

/** Files' raw contents, each stored once under an id that follows from its bytes. */
export class ContentStore {
  /** Counts uses, so that a sweep can tell that its list of what is needed may be out of date. */
  #uses = 0

  constructor(readonly folder: string) {}

  keepBytes(bytes: Buffer): string {
    const pieces = Array.from({ length: Math.ceil(bytes.length / pieceBytes) }, (_, at) =>
      bytes.subarray(at * pieceBytes, (at + 1) * pieceBytes),
    )
    return this.#keep(pieces)
  }

  /** Holds one piece in memory at a time. A small file whose id is `unless` is not stored. */
  keepFile(path: string, unless?: string): string {
    return this.#keep(piecesOfFile(path), unless)
  }

  /** Once this settles, the contents survive a power cut. */
  async flush(ids: string[]): Promise<void> {
    const names = new Set(ids.flatMap((id) => [id + piecesSuffix, ...this.#pieceIds(id)]))
    const waiting = [...names].map((name) => this.#pathOf(name)).filter((path) => existsSync(path))
    async function flushWaiting(): Promise<void> {
      for (let path = waiting.pop(); path; path = waiting.pop()) {
        const file = await open(path, 'r+')
        await file.sync().finally(() => file.close())
      }
    }
    await Promise.all(Array.from({ length: flushedAtOnce }, flushWaiting))
  }

  /** Throws if the content is gone or damaged. */
  *pieces(id: string): Generator<Buffer> {
    this.#uses++
    for (const piece of this.#pieceIds(id)) {
      const bytes = existsSync(this.#pathOf(piece)) ? readFileSync(this.#pathOf(piece)) : undefined
      if (!bytes || blobIdOf(bytes) !== piece)
        throw new Error('Its copy in the data folder is gone or damaged.')
      yield bytes
    }
  }

  read(id: string): Buffer {
    return Buffer.concat([...this.pieces(id)])
  }

  /** Deletes all but the contents that `needed` names. It gives up as soon as the store is used. */
  async sweep(needed: () => Promise<Iterable<string>>): Promise<void> {
    const [uses, pace, names] = [this.#uses, pacer(), new Set<string>()]
    for (const id of await needed()) {
      await pace()
      for (const name of [id + piecesSuffix, ...this.#pieceIds(id)]) names.add(name)
    }
    for (const start of namesIn(this.folder) ?? []) {
      for (const name of namesIn(join(this.folder, start)) ?? []) {
        await pace()
        if (this.#uses !== uses) return
        if (!names.has(name)) rmSync(join(this.folder, start, name), { force: true })
      }
    }
  }

  #keep(pieces: Iterable<Buffer>, unless?: string): string {
    this.#uses++
    const ids: string[] = []
    for (const piece of pieces) {
      const id = blobIdOf(piece)
      ids.push(id)
      if (id !== unless || piece.length === pieceBytes) this.#write(id, piece)
    }
    if (ids.length <= 1) return ids[0] ?? this.#keep([Buffer.alloc(0)])
    const list = Buffer.from(ids.join('\n'))
    const id = createHash('sha1').update('pieces\0').update(list).digest('hex')
    this.#write(id + piecesSuffix, list)
    return id
  }

  #pieceIds(id: string): string[] {
    const list = this.#pathOf(id + piecesSuffix)
    if (!existsSync(list)) return [id]
    const ids = readFileSync(list)
    const isWhole = createHash('sha1').update('pieces\0').update(ids).digest('hex') === id
    return isWhole ? ids.toString().split('\n') : [id]
  }

  /** One that a crash cut short has the wrong size, and is written again. */
  #write(name: string, bytes: Buffer): void {
    const path = this.#pathOf(name)
    if (statSync(path, { throwIfNoEntry: false })?.size === bytes.length) return
    if (!existsSync(dirname(path))) mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    writeFileSync(path, bytes, { mode: 0o600 })
  }

  #pathOf(name: string): string {
    return `${this.folder}/${name.slice(0, 1)}/${name}`
  }
}

/** Each piece is overwritten by the next. */
function* piecesOfFile(path: string): Generator<Buffer> {
  // A link or a pipe may have taken the file's place since it was looked at.
  const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
  try {
    // No further than its size now: a log may grow as fast as it is read.
    for (let left = fstatSync(file).size; left > 0;) {
      const size = readSync(file, buffer, 0, Math.min(left, pieceBytes), null)
      if (size === 0) return
      left -= size
      yield buffer.subarray(0, size)
    }
  } finally {
    closeSync(file)
  }
}
