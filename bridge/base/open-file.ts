import { closeSync, fstatSync, openSync, readSync } from 'node:fs'

const blockBytes = 4 * 1024 * 1024

/** A file too large to hold, open for reading in parts. It stays readable when another takes its name. */
export class OpenFile {
  readonly #descriptor: number
  readonly inode: bigint

  constructor(path: string) {
    this.#descriptor = openSync(path, 'r')
    this.inode = fstatSync(this.#descriptor, { bigint: true }).ino
  }

  read(at: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length)
    return bytes.subarray(0, readSync(this.#descriptor, bytes, 0, length, at))
  }

  /** Each whole line between two positions, and where it starts. */
  *lines(from = 0, to = fstatSync(this.#descriptor).size): Generator<[bytes: Buffer, at: number]> {
    for (let length = blockBytes; from < to;) {
      const block = this.read(from, Math.min(length, to - from))
      let start = 0
      for (let end; (end = block.indexOf(10, start) + 1) > 0; start = end) {
        yield [block.subarray(start, end), from + start]
      }
      if (block.length < length) return
      length = start === 0 ? length * 2 : blockBytes
      from += start
    }
  }

  close(): void {
    closeSync(this.#descriptor)
  }
}
