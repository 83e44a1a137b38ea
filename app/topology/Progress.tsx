import { createSignal, Show } from 'solid-js'
import type { TopologyWork } from '#core/protocol/topology-calls'
import { figure } from '#core/text/numbers'
import { useServices } from '../services'
import { Button } from '../ui/Button'

/** Shows while the bridge reads a project's code or derives its edges, if that takes a while. */
export function Progress(props: { projectId: string }) {
  const { link } = useServices()
  const [latest, setLatest] = createSignal<TopologyWork>()
  link.on('topologyProgress', ({ projectId, work }) => projectId === props.projectId && setLatest(work))
  link.onConnected(() => setLatest())

  return (
    <Show when={link.online() && latest()}>
      {(work) => (
        <div class="topology-progress row" style={{ 'font-variant-numeric': 'tabular-nums' }}>
          <label class="row grow small muted">
            {work().job === 'code'
              ? `Reading code: ${figure(work().done)} of ${figure(work().total)} files`
              : 'Deriving edges'}
            <progress class="grow" value={work().done} max={work().total} />
          </label>
          <Button onClick={() => link.call('topology.cancel', { projectId: props.projectId })}>Cancel</Button>
        </div>
      )}
    </Show>
  )
}
