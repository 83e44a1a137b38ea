import { useNavigate, useParams, useSearchParams } from '@solidjs/router'
import { createEffect, createMemo, on, onMount, Show, type JSX } from 'solid-js'
import { useServices } from '../services'

/** Draws a screen for the project that it shows: the open one, unless a link led to an item of another. */
export function ShownProject(props: { path: string; children: (projectId: string) => JSX.Element }) {
  const { database, projects, report } = useServices()
  const params = useParams()
  const [query] = useSearchParams<{ project: string }>()
  const navigate = useNavigate()
  const openId = createMemo(() => projects.current()?.id ?? '')
  createEffect(on(openId, () => navigate(props.path, { replace: true }), { defer: true }))
  const shownId = createMemo(() => projects.byId(query.project ?? '')?.id ?? openId())

  // A link that was saved while its project was open does not name that project.
  async function findOwner(id: string): Promise<void> {
    const projectIds = [shownId(), ...projects.all.map((project) => project.id)]
    const rows = await database.mapRows.bulkGet(projectIds.map((projectId) => [projectId, id]))
    const owner = rows.find((row) => row?.record)?.projectId
    if (owner && owner !== shownId() && params.id === id)
      navigate(projects.pathTo(props.path, owner, id), { replace: true })
  }
  onMount(() => params.id && findOwner(params.id).catch(report))

  return (
    <Show when={shownId()} keyed>
      {props.children}
    </Show>
  )
}
