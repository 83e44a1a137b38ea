import { createEffect, createMemo, createSignal } from 'solid-js'
import { createStore, reconcile } from 'solid-js/store'
import type { Project } from '#core/protocol/project-calls'
import type { Link } from '../link/link'
import type { Database } from './database'
import { createLive } from './live'

const openKey = 'vibeward.openProject'

export type ProjectStore = ReturnType<typeof createProjectStore>

/** What the stores of a project's data are built on. `report` shows a failure of work in the background. */
export interface StoreParts {
  database: Database
  link: Link
  projects: ProjectStore
  report: (error: unknown) => void
}

/** The bridge's projects, cached for offline use, and which one this tab has open. */
export function createProjectStore(database: Database, link: Link, report: (error: unknown) => void) {
  const [all, setAll] = createStore<Project[]>([])
  const [loaded, setLoaded] = createSignal(false)
  const [exchanged, setExchanged] = createSignal(false)
  const [openId, setOpenId] = createSignal(sessionStorage.getItem(openKey) ?? localStorage.getItem(openKey))
  const stored = createLive(() => database.projects.toArray())
  createEffect(() => {
    const projects = stored()
    if (!projects) return
    setAll(reconcile(projects.toSorted((a, b) => a.name.localeCompare(b.name))))
    setLoaded(true)
  })

  const replaceAll = (projects: Project[]) =>
    database.transaction('rw', database.projects, async () => {
      await database.projects.clear()
      await database.projects.bulkPut(projects)
    })

  // Lists from the bridge are ignored until it answers the exchange: they may lack a project that was made offline.
  let answered = false

  async function exchange(): Promise<void> {
    answered = false
    const known = await database.projects.toArray()
    const projects = await link.call('projects.exchange', { known })
    answered = true
    // Compared before writing: every screen waits for this step, and usually nothing has changed.
    const asText = (list: Project[]) =>
      list
        .map((project) => JSON.stringify(project))
        .sort()
        .join()
    if (asText(projects) !== asText(known)) await replaceAll(projects)
    setExchanged(link.online())
  }

  // Cleared on disconnecting. On reconnecting would be too late, as screens would already have made their calls.
  createEffect(() => link.online() || setExchanged(false))
  link.onConnected(() => void exchange().catch(report))
  link.on('projects', (projects) => answered && replaceAll(projects).catch(report))

  const current = createMemo(() => all.find(({ id }) => id === openId()) ?? all[0])

  function open(id: string): void {
    for (const storage of [sessionStorage, localStorage]) storage.setItem(openKey, id)
    setOpenId(id)
  }

  return {
    all,
    loaded,
    /** The bridge knows every project of this browser, so calls about them will work. */
    exchanged: () => link.online() && exchanged(),
    current,
    byId: (id: string) => all.find((project) => project.id === id),
    open,

    /** The address of a screen or of an item on it, which names its project unless that is the open one. */
    pathTo(screenPath: string, projectId: string, id = ''): string {
      const query = projectId === current()?.id ? '' : `?project=${projectId}`
      return `${screenPath}${id && `/${encodeURIComponent(id)}`}${query}`
    },

    /** Works offline; a folder can be linked later. */
    async createWithoutFolder(name: string): Promise<void> {
      const id = crypto.randomUUID()
      await database.projects.put({ id, name, trusted: false, missing: false, isRepository: false })
      open(id)
      if (link.online()) await exchange()
    },
  }
}
