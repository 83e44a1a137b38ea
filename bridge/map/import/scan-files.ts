import { join } from 'node:path'
import type { Offer } from '#core/map/importers/offer'
import { scan, type ScanProgress } from '#core/map/importers/scan'
import { SourceTree } from '#core/map/importers/source-tree'
import { mapInSteps, type Pace } from '#core/text/in-steps'
import { limits, refuseOver } from '#core/protocol/limits'
import { stampOf } from '../files/stamp'
import { readSource } from './read-source'

interface Scanned {
  tree: SourceTree
  offer: Offer
}

/** Each file that a scan asked for. `text` is absent if it could not be read. */
type Sources = Map<string, { stamp: string; text?: string }>

/** Review scans again after every save, and saves come in bursts. So a scan is cached briefly, and then freed. */
const keptMs = 20_000
const kept = new Map<string, Scanned & { sources: Sources; expiry: NodeJS.Timeout }>()

/** Reads only the files that changed since the last scan, and gives the same offer again if none did. */
export async function scanFiles(
  root: string,
  paths: string[],
  pace: Pace,
  onProgress?: (progress: ScanProgress) => void,
): Promise<Scanned> {
  const last = kept.get(root)
  const unchanged: Sources = new Map()
  await mapInSteps(
    last?.sources ?? [],
    ([path, source]) => source.stamp === stampOf(join(root, path)) && unchanged.set(path, source),
    pace,
  )
  const isSameList =
    last?.tree.paths.length === paths.length && last.tree.paths.every((path, at) => path === paths[at])
  if (isSameList && unchanged.size === last.sources.size) return last

  const sources: Sources = new Map()
  let total = 0
  const tree = new SourceTree(paths, (path) => {
    const isNew = !sources.has(path)
    // Stamped before the read, so that a write in between shows as another stamp.
    const source = sources.get(path) ?? unchanged.get(path) ?? { stamp: stampOf(join(root, path)) }
    sources.set(path, source)
    source.text ??= readSource(root, path, /\.jsonl?$/i.test(path) ? limits.dataFileBytes : limits.nodeBytes)
    if (isNew) total += source.text.length
    return source.text
  })
  const steps = scan(tree)
  let step = steps.next()
  for (; !step.done; step = steps.next()) {
    refuseOver(limits.importBytes, total, 'The text to import, so far,')
    const rest = pace()
    if (!rest) continue
    onProgress?.(step.value)
    await rest
  }

  clearTimeout(kept.get(root)?.expiry)
  const scanned = {
    tree,
    offer: step.value,
    sources,
    expiry: setTimeout(() => kept.delete(root), keptMs).unref(),
  }
  kept.set(root, scanned)
  return scanned
}
