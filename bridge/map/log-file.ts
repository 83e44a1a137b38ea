import { crc32 } from 'node:zlib'
import type { MapRecord } from '#core/map/records'
import type { Progress } from '#core/map/sync/bridge-side'
import { OpenFile } from '../base/open-file'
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

/** A log, open for reading. */
export class LogFile extends OpenFile {
  /** Where the lines begin: 0 if the header is damaged. */
  readonly start: number

  constructor(path: string) {
    super(path)
    const header = /^\{"format":(\d+)\b.*\n?/.exec(this.read(0, 200).toString('latin1'))
    this.start = header?.[0] === headerLine.toString() ? headerLine.length : 0
    try {
      refuseNewerFormat(path, Number(header?.[1] ?? 0), format)
    } catch (error) {
      this.close()
      throw error
    }
  }
}
