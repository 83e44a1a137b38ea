import { GlobIndex } from '../../globs'
import { groupBy } from '../../group-by'
import type { Head } from '../../heads'
import type { Outline } from '../code-file'

export interface FileLink {
  from: string
  to: string
  count: number
  confidence: number
}

/** Of the nodes mapped to one file, only the narrowest are paired, or the work would grow with their square. */
const nodesPairedPerFile = 12
/** In a project of this many files or more, a node mapped to most of them is about no part in particular. */
const broadFrom = 100
const broadConfidence = 0.35

/** Files that are mapped to just the same nodes. */
interface Region {
  files: number
  /** The nodes that are mapped here, grouped by having the same globs. */
  groups: Group[]
  paired: Mapped[]
}

interface Group {
  files: number
  nodeIds: string[]
}

interface Mapped {
  id: string
  group: Group
}

/** The two checks that rest on file mappings: imports between nodes' files, and files in common. */
export async function checkFiles(
  mappings: readonly Head<'mapping'>[],
  outline: Outline,
  step: () => unknown,
) {
  const regionOf = await regionsOf(mappings, outline.files, step)
  const isBroad = ({ group }: Mapped) =>
    outline.files.length >= broadFrom && group.files > outline.files.length / 2

  const imports = new Tally()
  for (const [file, targets] of outline.imports.entries()) {
    const source = regionOf[file]!
    for (const target of targets.map((at) => regionOf[at]!)) {
      if (target === source) continue
      for (const from of source.paired) {
        for (const to of target.paired) {
          // An import among files that both nodes cover says nothing of which depends on which.
          const isShared =
            from.group === to.group || (target.paired.includes(from) && source.paired.includes(to))
          if (!isShared) imports.add(from, to, 1)
        }
      }
    }
    await step()
  }

  const overlaps = new Tally()
  for (const { paired, files } of new Set(regionOf)) {
    for (const one of paired)
      for (const other of paired) if (one.id < other.id) overlaps.add(one, other, files)
  }

  return {
    imports: imports.links((from, to, count) =>
      isBroad(from) || isBroad(to) ? broadConfidence : 0.95 - 0.25 * 0.75 ** (count - 1),
    ),
    overlaps: overlaps.links((one, other, shared) => {
      if (isBroad(one) !== isBroad(other)) return broadConfidence
      const [a, b] = [one.group.files, other.group.files]
      return 0.55 + (0.25 * shared) / Math.min(a, b) + (0.15 * shared) / (a + b - shared)
    }),
  }
}

async function regionsOf(
  mappings: readonly Head<'mapping'>[],
  files: readonly string[],
  step: () => unknown,
) {
  const byNode = groupBy(mappings, ({ nodeId }) => [nodeId])
  const globsOf = (nodeId: string) => byNode.get(nodeId)!.map(({ glob }) => glob)
  const sameGlobs = groupBy([...byNode.keys()].sort(), (nodeId) => [JSON.stringify(globsOf(nodeId).sort())])
  const groups = [...sameGlobs.values()].map((nodeIds): Group => ({ files: 0, nodeIds }))
  const index = new GlobIndex(
    groups.flatMap((group) =>
      globsOf(group.nodeIds[0]!).map((glob) => ({ nodeId: group.nodeIds[0]!, glob, group })),
    ),
  )

  const regions = new Map<string, Region>()
  const regionOf: Region[] = []
  for (const path of files) {
    const matches = index.matching(path)
    const key = String(matches.map(({ nodeId }) => nodeId).sort())
    const region = regions.get(key) ?? { files: 0, groups: matches.map(({ group }) => group), paired: [] }
    regions.set(key, region)
    regionOf.push(region)
    for (const counted of [region, ...region.groups]) counted.files++
    await step()
  }

  const members = new Map(
    groups.map((group) => [group, group.nodeIds.slice(0, nodesPairedPerFile).map((id) => ({ id, group }))]),
  )
  for (const region of regions.values()) {
    region.paired = region.groups
      .sort((a, b) => a.files - b.files || (a.nodeIds[0]! < b.nodeIds[0]! ? -1 : 1))
      .slice(0, nodesPairedPerFile)
      .flatMap((group) => members.get(group)!)
      .slice(0, nodesPairedPerFile)
  }
  return regionOf
}

class Tally {
  readonly #counts = new Map<Mapped, Map<Mapped, number>>()

  add(from: Mapped, to: Mapped, count: number): void {
    const row = this.#counts.get(from) ?? new Map<Mapped, number>()
    this.#counts.set(from, row.set(to, (row.get(to) ?? 0) + count))
  }

  *links(confidenceOf: (from: Mapped, to: Mapped, count: number) => number): Generator<FileLink> {
    for (const [from, row] of this.#counts) {
      for (const [to, count] of row)
        yield { from: from.id, to: to.id, count, confidence: confidenceOf(from, to, count) }
    }
  }
}
