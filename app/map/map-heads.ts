import { createEffect, createMemo, createSignal, on, onCleanup, type Accessor } from 'solid-js'
import { headsFormat, MapHeads, type SavedHeads } from '#core/map/map-heads'
import { coalesced } from '#core/protocol/one-at-a-time'
import { useServices } from '../services'
import type { Database } from '../store/database'
import { rowsAfter } from '../store/map-tables'

interface Cached {
  format: number
  stamp: number
  heads: SavedHeads
}

const rowsAtOnce = 1000
/** Reading this much again at each start is cheaper than saving all heads anew. */
const uncachedLength = 100_000
const rowLength = 1000
const pauseMs = 1000

/**
 * A project's heads, following every change from any tab or the bridge. Undefined until they have loaded.
 * They come from one cached value plus the rows written since, so no content is read at start.
 */
export function createMapHeads(projectId: Accessor<string>): Accessor<MapHeads | undefined> {
  const { database, maps, report } = useServices()
  const [heads, setHeads] = createSignal<MapHeads | undefined>(undefined, { equals: false })
  createEffect(
    on(createMemo(projectId), (id) => {
      let shown = true
      onCleanup(() => (shown = false))
      setHeads()
      const catchUp = follow(database, id, (current) => shown && setHeads(current))
      const clock = createMemo(() => maps.sync.clock(id))
      createEffect(on(clock, () => void catchUp().catch(report)))
    }),
  )
  return heads
}

function follow(database: Database, projectId: string, show: (heads: MapHeads) => void) {
  const key = `heads/${projectId}`
  let heads: MapHeads | undefined
  let stamp = 0
  let uncached = 0
  let caching: number | undefined

  function cache(current: MapHeads): void {
    uncached = 0
    const cached: Cached = { format: headsFormat, stamp, heads: current.save() }
    // Without room for it, the next start is slower and nothing else.
    database.caches.put(cached, key).catch(() => {})
  }

  async function load(): Promise<MapHeads> {
    const cached = (await database.caches.get(key)) as Cached | undefined
    if (cached?.format !== headsFormat) return new MapHeads()
    stamp = cached.stamp
    return new MapHeads(cached.heads)
  }

  async function catchUp(): Promise<void> {
    const from = heads && stamp
    const current = (heads ??= await load())
    for (let count = rowsAtOnce; count === rowsAtOnce;) {
      const rows = await rowsAfter(database, projectId, stamp).limit(rowsAtOnce).toArray()
      for (const { id, record } of rows) {
        current.apply(id, record)
        uncached += rowLength + (record && 'content' in record ? record.content.length : 0)
      }
      stamp = rows.at(-1)?.stamp ?? stamp
      count = rows.length
    }
    if (stamp === from) return
    show(current)
    clearTimeout(caching)
    if (uncached > uncachedLength)
      caching = window.setTimeout(() => cache(current), from === undefined ? 0 : pauseMs)
  }

  return coalesced(catchUp)
}
