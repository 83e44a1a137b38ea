import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { crc32 } from 'node:zlib'
import type { MapRecord } from '#core/map/records'
import type { Progress } from '#core/map/sync/bridge-side'
import { refuseNewerFormat } from '../base/stored-file'

// A replica's log is text: a header, then lines of `checksum JSON`. Changes count once a commit follows them.

const format = 1

export interface ChangeLine {
  revision: number
  id: string
  record?: MapRecord
}

export type LogLine = ChangeLine | { commit: Progress }

const checksum = (json: string | Buffer) => crc32(json).toString(16).padStart(8, '0')

export const headerLine = Buffer.from(`${JSON.stringify({ format })}\n`)

export function encodeLine(line: LogLine): Buffer {
  const json = JSON.stringify(line)
  return Buffer.from(`${checksum(json)} ${json}\n`)
}

export function isIntact(bytes: Buffer): boolean {
  return bytes.length > 10 && bytes.toString('latin1', 0, 8) === checksum(bytes.subarray(9, -1))
}

export function isCommit(bytes: Buffer): boolean {
  return bytes.toString('latin1', 9, 18) === '{"commit"'
}

/** Undefined if the line is damaged. */
export function decodeLine(bytes: Buffer): LogLine | undefined {
  return isIntact(bytes) ? (JSON.parse(bytes.toString('utf8', 9)) as LogLine) : undefined
}

const blockBytes = 4 * 1024 * 1024

/** A log, open for reading. It stays readable when a compacted one takes its name. */
export class LogFile {
  readonly #descriptor: number
  readonly inode: bigint
  /** Where the lines begin: 0 if the header is damaged. */
  readonly start: number

  constructor(path: string) {
    this.#descriptor = openSync(path, 'r')
    this.inode = fstatSync(this.#descriptor, { bigint: true }).ino
    const header = /^\{"format":(\d+)\b.*\n?/.exec(this.read(0, 200).toString('latin1'))
    this.start = header?.[0] === headerLine.toString() ? headerLine.length : 0
    try {
      refuseNewerFormat(path, Number(header?.[1] ?? 0), format)
    } catch (error) {
      this.close()
      throw error
    }
  }

  read(at: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length)
    return bytes.subarray(0, readSync(this.#descriptor, bytes, 0, length, at))
  }

  /** Each whole line between two positions, and where it starts. */
  *lines(from: number, to: number): Generator<[bytes: Buffer, at: number]> {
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
