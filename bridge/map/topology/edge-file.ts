import { writeFile } from 'atomically'
import { z } from 'zod'
import { groupBy } from '#core/map/group-by'
import { mapInSteps, type Pace } from '#core/text/in-steps'
import { newId } from '#core/map/new-records'
import { edgesIn, type AutomaticEdge, type DerivedEdges } from '#core/map/topology/edges/automatic-edge'
import { orUndefined } from '#core/text/or-undefined'
import { firstBytes } from '../../base/files'
import { OpenFile } from '../../base/open-file'
import { refuseNewerFormat } from '../../base/stored-file'

const format = 1
const Header = z.object({ format: z.number(), version: z.string().default('') })
const tab = 9
const headerBytes = 200

const keyOf = (line: Buffer) => line.toString('latin1', 0, line.indexOf(tab))
const listOf = (line: Buffer) => line.toString('utf8', line.indexOf(tab) + 1, line.length - 1)

/**
 * A header, then lines `from ID⇥edges` and `to ID⇥edges`. Only where they are is kept, since a large map's edges take
 * over 100 MB. What is missing or damaged has no edges: the next run derives them again.
 */
export class EdgeFile {
  readonly version: string
  readonly #isReadable: boolean
  #places: Map<string, [at: number, length: number]> | undefined

  constructor(private readonly path: string) {
    const firstLine = () => firstBytes(path, headerBytes).toString().split('\n')[0]!
    const header = orUndefined(() => Header.parse(JSON.parse(firstLine())))
    refuseNewerFormat(path, header?.format ?? format, format)
    this.version = header?.version ?? ''
    this.#isReadable = header !== undefined
  }

  /** From or to each of the nodes. */
  of(nodeIds: string[]): AutomaticEdge[] {
    const keys = nodeIds.flatMap((id) => [`from ${id}`, `to ${id}`])
    return this.#reading((file) => {
      const places = (this.#places ??= placesIn(file))
      return keys.flatMap((key) => {
        const place = places.get(key)
        const line = place && file.read(...place)
        // The worker may have replaced the file just now.
        return line && keyOf(line) === key ? edgesIn(listOf(line)) : []
      })
    })
  }

  all(): DerivedEdges {
    const lists = this.#reading((file) => {
      const found: string[] = []
      for (const [line] of file.lines()) if (keyOf(line).startsWith('from ')) found.push(listOf(line))
      return found
    })
    return { version: this.version, lists }
  }

  #reading<Item>(read: (file: OpenFile) => Item[]): Item[] {
    const file = this.#isReadable ? orUndefined(() => new OpenFile(this.path)) : undefined
    try {
      return file ? read(file) : []
    } finally {
      file?.close()
    }
  }
}

function placesIn(file: OpenFile) {
  const places = new Map<string, [at: number, length: number]>()
  for (const [line, at] of file.lines()) places.set(keyOf(line), [at, line.length])
  return places
}

export async function writeEdges(path: string, edges: AutomaticEdge[], pace: Pace): Promise<void> {
  const lines = [Buffer.from(`${JSON.stringify({ format, version: newId() })}\n`)]
  for (const side of ['from', 'to'] as const) {
    const byNode = groupBy(edges, (edge) => [edge[side]])
    await mapInSteps(
      byNode,
      ([id, some]) => lines.push(Buffer.from(`${side} ${id}\t${JSON.stringify(some)}\n`)),
      pace,
    )
  }
  await writeFile(path, Buffer.concat(lines), { mode: 0o600, timeout: 0 })
}
