import { useNavigate, useParams, useSearchParams } from '@solidjs/router'
import { createEffect, createMemo, on, onMount } from 'solid-js'
import { useServices } from '../services'
import type { ProjectStore } from '../store/projects'

/** The address of an item, which names its project unless that is the open one. */
export function itemPath(projects: ProjectStore, screenPath: string, projectId: string, id = ''): string {
  const query = projectId === projects.current()?.id ? '' : `?project=${projectId}`
  return `${screenPath}${id && `/${encodeURIComponent(id)}`}${query}`
}

/** The id of the project that a screen shows: the open one, unless a link led to an item of another. */
export function createShownProject(screenPath: string) {
  const { database, projects, report } = useServices()
  const params = useParams()
  const [query] = useSearchParams<{ project: string }>()
  const navigate = useNavigate()
  const openId = createMemo(() => projects.current()?.id ?? '')
  createEffect(on(openId, () => navigate(screenPath, { replace: true }), { defer: true }))
  const shownId = createMemo(() => projects.byId(query.project ?? '')?.id ?? openId())

  // A link that was saved while another project was open.
  async function findOwner(id: string): Promise<void> {
    const projectIds = [shownId(), ...projects.all.map((project) => project.id)]
    const rows = await database.mapRows.bulkGet(projectIds.map((projectId) => [projectId, id]))
    const owner = rows.find((row) => row?.record)?.projectId
    if (owner && owner !== shownId() && params.id === id)
      navigate(itemPath(projects, screenPath, owner, id), { replace: true })
  }
  onMount(() => params.id && findOwner(params.id).catch(report))

  return shownId
}
