import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Derived } from '../../bridge/map/spec-map'
import { ReplicaWriter } from '../../bridge/map/replica-writer'
import { SpecMaps } from '../../bridge/map/spec-maps'
import { editsToApprove, planImport, type Step } from '../../core/map/importers/import-plan'
import type { OfferedItem } from '../../core/map/importers/offer'
import { MapHeads } from '../../core/map/map-heads'
import { startCursor } from '../../core/map/sync/messages'

/** A new map that has imported the chosen items. Call `remove` when done with it. */
export async function importedMap(
  items: OfferedItem[],
  isChosen: (step: Step) => boolean,
  derived?: Derived,
) {
  const data = mkdtempSync(join(tmpdir(), 'vibeward-bench-'))
  const plan = await planImport(items, {
    heads: new MapHeads(),
    read: async (ids) => ids.map(() => undefined),
  })
  const edits = editsToApprove(plan.filter(isChosen), plan).flat()
  const get = (id: string) => ({ id, name: id, trusted: false, missing: false, isRepository: false })
  const maps = new SpecMaps(data, { get }, derived)
  const replica = maps.replicaOf('bench')
  new ReplicaWriter(() => replica.current()).sync({
    writer: 'bench',
    cursor: startCursor,
    edits: edits.map((edit, at) => ({ ...edit, n: at + 1 })),
  })
  const remove = () => {
    replica.release()
    rmSync(data, { recursive: true })
  }
  return { map: maps.of('bench'), remove }
}
