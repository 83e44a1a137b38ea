import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { newId } from '#core/map/new-records'
import type { Edit, MapRecord } from '#core/map/records'
import { startCursor } from '#core/map/sync/messages'
import type { Derived } from './spec-map'
import { ReplicaWriter } from './replica-writer'
import { SpecMaps } from './spec-maps'

/** Maps in a data folder that lasts for one test. Any id names a project. */
export function scratchMaps(derived: Derived = {}) {
  const data = mkdtempSync(join(tmpdir(), 'vibeward-maps-'))
  onTestFinished(() => rmSync(data, { recursive: true, force: true }))
  const projects = {
    get: (id: string) => ({ id, name: id, trusted: false, missing: false, isRepository: false }),
  }

  /** As a process that has just started would see them. */
  function open(projectId = 'shop') {
    const maps = new SpecMaps(data, projects, derived)
    const replica = maps.replicaOf(projectId)
    onTestFinished(() => replica.release())
    const writer = new ReplicaWriter(() => replica.current())
    const send = (edits: Edit[]) =>
      writer.sync({
        writer: `w${newId()}`,
        cursor: startCursor,
        edits: edits.map((edit, at) => ({ ...edit, n: at + 1 })),
      })
    return {
      maps,
      replica,
      writer,
      send,
      put: (...records: MapRecord[]) => send(records.map((next) => ({ next }))),
    }
  }
  return { data, open }
}
