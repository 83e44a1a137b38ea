import { createEffect, createMemo, mapArray, on } from 'solid-js'
import { createStore } from 'solid-js/store'
import { nextRequest, takeReply } from '#core/map/sync/browser-side'
import { messageOf } from '#core/text/message-of'
import { Disconnected } from '../link/link'
import { createLive } from './live'
import { withMapTables } from './map-tables'
import type { StoreParts } from './projects'

const firstRetryMs = 500
const retryMs = 15_000

/**
 * Runs `work` while no tab syncs this project. An import saves under it too: syncing each batch would slow the next,
 * and have the bridge process half-made maps.
 */
export const whileNoneSyncs = <Result>(projectId: string, work: () => Promise<Result>) =>
  navigator.locks.request(`vibeward.sync.${projectId}`, work)

/** Keeps every project's map and the bridge's replica of it in step, whichever tab made the edits. */
export function createMapSync({ database, link, projects, report }: StoreParts) {
  const [problems, setProblems] = createStore<Record<string, string | undefined>>({})
  const states = createLive(() => database.mapStates.toArray())
  const stateOf = (projectId: string) => states()?.find((state) => state.projectId === projectId)
  function isWaiting(projectId: string): boolean {
    const { edited = 0, acknowledged = 0 } = stateOf(projectId) ?? {}
    return edited > acknowledged
  }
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
    setProblems(projectId, undefined)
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
      if (again && problems[projectId] !== messageOf(error)) report(error)
      if (again) setProblems(projectId, messageOf(error))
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
        const lastWaiting = createMemo(() => isWaiting(id) && stateOf(id)?.edited)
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
    isWaiting,
    problem: (projectId: string) => problems[projectId],
    /** Changes with every write to the project's map, from any tab. */
    clock: (projectId: string) => stateOf(projectId)?.clock,
  }
}
