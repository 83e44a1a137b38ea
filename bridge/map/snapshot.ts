import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { crc32 } from 'node:zlib'
import { headsFormat, type SavedHeads } from '#core/map/map-heads'
import type { Progress } from '#core/map/sync/bridge-side'
import { orUndefined } from '#core/text/or-undefined'
import type { SavedLogIndex } from './log-index'

// A snapshot caches the result of reading the log up to some length. One that is damaged or does not fit the log is
// ignored.

const format = `1.${headsFormat}`

export interface Position {
  /** Of the log, in bytes. */
  length: number
  /** The log's last bytes before `length`. If they differ now, the log has been replaced. */
  mark: string
  progress: Progress
}

export interface Snapshot {
  position: Position
  logIndex: SavedLogIndex
  heads: SavedHeads
  /** The ids of the nodes that hold the project spec. */
  mirrors: string[]
  index: Uint8Array
}

interface Header extends Pick<Snapshot, 'position' | 'mirrors'> {
  format: string
  sections: Record<string, [at: number, length: number, checksum: number]>
}

/** The header's position, length and checksum. The header itself comes last. */
const prefixBytes = 12

export function encodeSnapshot({ position, mirrors, logIndex, heads, index }: Snapshot): Buffer {
  const parts: [string, Uint8Array][] = [
    ['ids', Buffer.from(JSON.stringify(logIndex.ids))],
    ['numbers', new Uint8Array(logIndex.numbers.buffer)],
    ['index', index],
    ...Object.entries(heads).map(([kind, json]): [string, Buffer] => [`heads/${kind}`, Buffer.from(json)]),
  ]
  const sections: Header['sections'] = {}
  let end = prefixBytes
  for (const [name, part] of parts) {
    sections[name] = [end, part.length, crc32(part)]
    end += part.length
  }
  const header = Buffer.from(JSON.stringify({ format, position, mirrors, sections } satisfies Header))
  const prefix = new Uint8Array(Uint32Array.of(end, header.length, crc32(header)).buffer)
  return Buffer.concat([prefix, ...parts.map(([, part]) => part), header])
}

/** The heads and the index are read only when asked for, from the file as it was when it was opened. */
export function openSnapshot(
  path: string,
  rebuildHeads: () => SavedHeads,
): (Snapshot & { close(): void }) | undefined {
  const descriptor = orUndefined(() => openSync(path, 'r'))
  if (descriptor === undefined) return undefined
  const close = () => closeSync(descriptor)
  const { size } = fstatSync(descriptor)

  const read = (at: number, length: number): Buffer => {
    // Typed arrays over this need an aligned start, which Node's shared buffer pool does not give.
    const bytes = Buffer.allocUnsafeSlow(Math.min(length, size))
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, at))
  }
  function checked([at = 0, length = 0, checksum]: Iterable<number> = []): Buffer | undefined {
    const bytes = read(at, length)
    return crc32(bytes) === checksum ? bytes : undefined
  }

  const json = size > prefixBytes ? checked(new Uint32Array(read(0, prefixBytes).buffer))?.toString() : ''
  const header = json ? (JSON.parse(json) as Header) : undefined
  const [ids, numbers] = [checked(header?.sections.ids), checked(header?.sections.numbers)]
  if (header?.format !== format || !ids || !numbers) {
    close()
    return undefined
  }
  const heads: SavedHeads = {}
  for (const [name, section] of Object.entries(header.sections)) {
    if (!name.startsWith('heads/')) continue
    const kind = name.slice('heads/'.length) as keyof SavedHeads
    const get = () => checked(section)?.toString('latin1') ?? rebuildHeads()[kind]
    Object.defineProperty(heads, kind, { enumerable: true, get })
  }
  return {
    position: header.position,
    mirrors: header.mirrors,
    logIndex: {
      ids: JSON.parse(ids.toString('latin1')) as string[],
      numbers: new Float64Array(numbers.buffer),
    },
    heads,
    // It has a checksum of its own.
    get index() {
      const [at = 0, length = 0] = header.sections.index ?? []
      return read(at, length)
    },
    close,
  }
}
