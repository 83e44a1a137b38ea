import './topology.css'
import { useNavigate, useParams, useSearchParams } from '@solidjs/router'
import Network from 'virtual:icons/network'
import { createEffect, createMemo, createSignal, Match, on, Show, Switch } from 'solid-js'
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
  const { link, projects } = useServices()
  const params = useParams<{ id?: string }>()
  const [query] = useSearchParams()
  const projectId = createMemo(() => projects.current()?.id ?? '')
  const navigate = useNavigate()
  createEffect(on(projectId, () => navigate('/topology', { replace: true }), { defer: true }))
  const root = createMemo(() => projects.current()?.path)
  const heads = createMapHeads(projectId)
  const [watchProblem, setWatchProblem] = createSignal<string>()

  const outline = createBridgeCopy<Outline>({
    key: () => root() && `outline/${projectId()}`,
    async fetch(known) {
      const answer = await link.call('topology.outline', { projectId: projectId(), known: known?.digest })
      setWatchProblem(answer.watchProblem)
      return answer.outline
    },
  })
  link.on('codeChanged', (event) => event.projectId === projectId() && outline.refresh())

  const areas = createMemo(() => new Areas(outline.value() ?? { files: [], imports: [] }))
  const resolve = (typed: string) => projectPath(typed, root(), (path) => areas().at(path) !== undefined)
  const path = createMemo(() => {
    const given = [query.path].flat()[0] ?? ''
    return (areas().at(given) ?? areas().at(resolve(given)))?.path ?? resolve(given)
  })

  function Content(props: Pick<View, 'heads'>) {
    const view: View = {
      projectId,
      areas,
      heads: props.heads,
      coverage: createMemo(() => new Coverage(areas(), props.heads())),
      nodeId: () => params.id && props.heads().get('node', params.id)?.id,
    }
    return (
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
    )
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
      <Progress projectId={projectId()} />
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
        <Content heads={() => heads()!} />
      </Show>
    </Screen>
  )
}
