import { readFileSync } from 'node:fs'
import { writeFile } from 'atomically'
import { z } from 'zod'
import { groupBy } from '#core/map/group-by'
import { mapInSteps, type Pace } from '#core/text/in-steps'
import { newId } from '#core/map/new-records'
import { edgesIn, type AutomaticEdge, type DerivedEdges } from '#core/map/topology/edges/automatic-edge'
import { orUndefined } from '#core/text/or-undefined'
import { refuseNewerFormat } from '../../base/stored-file'

const format = 1
const Header = z.object({ format: z.number(), version: z.string().default('') })
const [tab, newline] = [9, 10]

/**
 * A header, then lines `from ID⇥edges` and `to ID⇥edges`, so that one node's edges are found without parsing
 * the rest. What is missing or damaged has no edges: the next run derives them again.
 */
export class EdgeFile {
  readonly version: string
  readonly #lines = new Map<string, Buffer>()

  constructor(path: string) {
    const bytes = orUndefined(() => readFileSync(path)) ?? Buffer.alloc(0)
    let end = bytes.indexOf(newline)
    const header = orUndefined(() => Header.parse(JSON.parse(bytes.toString('utf8', 0, end))))
    refuseNewerFormat(path, header?.format ?? format, format)
    this.version = header?.version ?? ''
    for (let start = end + 1; header && (end = bytes.indexOf(newline, start)) > 0; start = end + 1) {
      const split = bytes.indexOf(tab, start)
      this.#lines.set(bytes.toString('latin1', start, split), bytes.subarray(split + 1, end))
    }
  }

  /** From or to the node. */
  of(nodeId: string): AutomaticEdge[] {
    return ['from', 'to'].flatMap((side) => edgesIn(this.#lines.get(`${side} ${nodeId}`)?.toString() ?? '[]'))
  }

  all(): DerivedEdges {
    const lists = [...this.#lines].flatMap(([key, json]) => (key.startsWith('from ') ? json.toString() : []))
    return { version: this.version, lists }
  }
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
