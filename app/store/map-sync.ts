import { createEffect, createMemo, createSignal, mapArray, on } from 'solid-js'
import { nextRequest, takeReply } from '#core/map/sync/browser-side'
import { messageOf } from '#core/text/message-of'
import { Disconnected, type Link } from '../link/link'
import type { Database } from './database'
import { createLive } from './live'
import { withMapTables } from './map-tables'
import type { ProjectStore } from './projects'

const firstRetryMs = 500
const retryMs = 15_000

/** For a run of saves, too: sending each would slow the next, and have the bridge look at every half-made map. */
export const whileNoneSyncs = <Result>(projectId: string, work: () => Promise<Result>) =>
  navigator.locks.request(`vibeward.sync.${projectId}`, work)

/** Keeps every project's map and the bridge's replica of it in step, whichever tab made the edits. */
export function createMapSync(
  database: Database,
  link: Link,
  projects: ProjectStore,
  report: (error: unknown) => void,
) {
  const [problems, setProblems] = createSignal<Record<string, string | undefined>>({})
  const states = createLive(
    () => database,
    () => database.mapStates.toArray(),
  )
  const stateOf = (projectId: string) => states()?.find((state) => state.projectId === projectId)
  const isWaiting = (state: { edited: number; acknowledged: number } | undefined) =>
    state !== undefined && state.edited > state.acknowledged
  const asked = new Map<string, 'everything' | 'edits'>()
  const retries = new Map<string, number>()

  async function exchange(projectId: string): Promise<void> {
    const wanted = asked.get(projectId)
    asked.delete(projectId)
    for (let first = true, more = true; more; first = false) {
      const request = await withMapTables(database, 'r', projectId, (tables) =>
        nextRequest(tables, Date.now()),
      )
      if (first && wanted === 'edits' && request.edits.length === 0) return
      const reply = await link.call('map.sync', { projectId, ...request })
      more = await withMapTables(database, 'rw', projectId, (tables) =>
        takeReply(tables, request, reply, Date.now()),
      )
    }
    retries.delete(projectId)
    if (problems()[projectId]) setProblems({ ...problems(), [projectId]: undefined })
  }

  function sync(projectId: string, wanted: 'everything' | 'edits'): void {
    if (!projects.exchanged()) return
    const queued = asked.get(projectId)
    if (queued !== 'everything') asked.set(projectId, wanted)
    if (queued) return
    // Tabs take turns only to save work: overlapping exchanges do no harm.
    whileNoneSyncs(projectId, () => exchange(projectId)).catch((error: unknown) => {
      if (error instanceof Disconnected) return
      // A first failure is tried again quietly: another tab may be about to tell the bridge of a new project.
      const again = retries.has(projectId)
      if (again && problems()[projectId] !== messageOf(error)) report(error)
      if (again) setProblems({ ...problems(), [projectId]: messageOf(error) })
      clearTimeout(retries.get(projectId))
      retries.set(
        projectId,
        window.setTimeout(() => sync(projectId, 'everything'), again ? retryMs : firstRetryMs),
      )
    })
  }

  createEffect(
    mapArray(
      () => projects.all.map(({ id }) => id),
      (id) => {
        createEffect(on(projects.exchanged, () => sync(id, 'everything')))
        const lastWaiting = createMemo(() => isWaiting(stateOf(id)) && stateOf(id)?.edited)
        createEffect(on(lastWaiting, (waiting) => waiting && sync(id, 'edits')))
      },
    ),
  )
  link.on('mapChanged', ({ projectId, writer }) => {
    if (projects.byId(projectId) && writer !== stateOf(projectId)?.writer) sync(projectId, 'everything')
  })

  return {
    /** Sends at once, without waiting for this tab to notice its own edit or for lists to redraw. */
    sendEdits: (projectId: string) => sync(projectId, 'edits'),
    /** Some edits are in this browser only. */
    isWaiting: (projectId: string) => isWaiting(stateOf(projectId)),
    problem: (projectId: string) => problems()[projectId],
    /** Changes with every write to the project's map, from any tab. */
    clock: (projectId: string) => stateOf(projectId)?.clock,
  }
}
