import './topology.css'
import { useNavigate, useParams, useSearchParams } from '@solidjs/router'
import Network from 'virtual:icons/network'
import { createEffect, createMemo, createSignal, Match, on, Show, Switch } from 'solid-js'
import { MapHeads } from '#core/map/map-heads'
import { Areas } from '#core/map/topology/areas'
import type { Outline } from '#core/map/topology/code-file'
import { Coverage } from '#core/map/topology/coverage'
import { projectPath } from '#core/map/topology/typed-path'
import { useServices } from '../services'
import { createMapHeads } from '../map/map-heads'
import { Banner } from '../ui/Banner'
import { Button } from '../ui/Button'
import { EmptyState } from '../ui/EmptyState'
import { Screen } from '../ui/Screen'
import { createBridgeCopy } from './bridge-copy'
import { Details } from './Details'
import { Explorer } from './Explorer'
import { PathLookup } from './PathLookup'
import { Progress } from './Progress'
import { ViewContext, type View } from './view'

export default function Topology() {
  const { projects } = useServices()
  const navigate = useNavigate()
  const openId = createMemo(() => projects.current()?.id)
  createEffect(on(openId, () => navigate('/topology', { replace: true }), { defer: true }))
  return (
    <Show when={openId()} keyed>
      {(id) => <ProjectTopology projectId={id} />}
    </Show>
  )
}

function ProjectTopology(props: { projectId: string }) {
  const { link, projects } = useServices()
  const { projectId } = props
  const params = useParams<{ id?: string }>()
  const [query] = useSearchParams()
  const root = createMemo(() => projects.byId(projectId)?.path)
  const heads = createMapHeads(() => projectId)
  const [watchProblem, setWatchProblem] = createSignal<string>()

  const outline = createBridgeCopy<Outline>(`outline/${projectId}`, async (known) => {
    if (!root()) return undefined
    const answer = await link.call('topology.outline', { projectId, known: known?.digest })
    setWatchProblem(answer.watchProblem)
    return answer.outline
  })
  link.on('codeChanged', (event) => event.projectId === projectId && outline.refresh())
  createEffect(on(root, outline.refresh, { defer: true }))

  const areas = createMemo(() => new Areas(outline.value() ?? { files: [], imports: [] }))
  const resolve = (typed: string) => projectPath(typed, root(), (path) => areas().at(path) !== undefined)
  const path = createMemo(() => {
    const given = [query.path].flat()[0] ?? ''
    return (areas().at(given) ?? areas().at(resolve(given)))?.path ?? resolve(given)
  })

  const view: View = {
    projectId,
    areas,
    heads: () => heads()!,
    coverage: createMemo(() => new Coverage(areas(), heads() ?? new MapHeads())),
    nodeId: () => params.id && heads()?.get('node', params.id)?.id,
  }

  function NoGraph() {
    return (
      <Switch>
        <Match when={!root()}>
          <EmptyState icon={Network} title="This project has no folder">
            <p>
              <a href="/settings/project">Link its folder</a> to see its code.
            </p>
          </EmptyState>
        </Match>
        <Match when={outline.value()}>
          <EmptyState icon={Network} title="The folder has no files yet" />
        </Match>
        <Match when={outline.problem() || link.state() === 'offline'}>
          <EmptyState icon={Network} title="The code has not been read yet">
            <p>The bridge reads it. From then on, the graph also shows offline.</p>
          </EmptyState>
        </Match>
        <Match when={outline.loaded()}>
          <EmptyState icon={Network} title="Reading the code…" />
        </Match>
      </Switch>
    )
  }

  return (
    <Screen
      title="Topology"
      actions={<PathLookup files={areas().files} resolve={resolve} nodeId={params.id} />}
    >
      <Progress projectId={projectId} />
      <Show when={outline.problem()}>
        <Banner tone="warning">
          <p>{outline.problem()}</p>
          <Button onClick={outline.refresh}>Read the code</Button>
        </Banner>
      </Show>
      <Show when={watchProblem()}>
        <Banner tone="warning">
          <p>{watchProblem()}</p>
        </Banner>
      </Show>
      <Show when={heads()}>
        <ViewContext.Provider value={view}>
          <div class="topology">
            <Show when={areas().files.length > 0} fallback={<NoGraph />}>
              <Explorer path={path()} />
            </Show>
            <Show when={areas().files.length > 0 || path() !== ''}>
              <Details path={path()} unparsed={outline.value()?.unparsed ?? []} />
            </Show>
          </div>
        </ViewContext.Provider>
      </Show>
    </Screen>
  )
}
