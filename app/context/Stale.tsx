import { createMemo, For, Show, type Accessor } from 'solid-js'
import type { MapHeads } from '#core/map/map-heads'
import { stalenessOf, staleReason, type Staleness } from '#core/rules/staleness'
import { counted } from '#core/text/numbers'
import { useServices } from '../services'
import { createBridgeCopy } from '../topology/bridge-copy'
import { Banner } from '../ui/Banner'
import { Button } from '../ui/Button'
import { fromNow } from '../ui/time'

const mostCommits = 5

/** The nodes that the code has moved away from, by id. An edit settles one at once, online or not. */
export function createStaleNodes(projectId: string, heads: Accessor<MapHeads | undefined>) {
  const { link } = useServices()
  const found = createBridgeCopy(`stale/${projectId}`, () => link.call('rules.staleNodes', { projectId }))
  link.on('staleNodesChanged', (changed) => changed.projectId === projectId && found.refresh())
  return createMemo(() => {
    const [all, current] = [found.value() ?? {}, heads()]
    return new Map(
      Object.keys(all).flatMap((id) => {
        const stale = current && stalenessOf(all, current, id)
        return stale ? [[id, stale] as const] : []
      }),
    )
  })
}

export function StaleCount(props: { count: number; onlyThose: boolean; onToggle: (only: boolean) => void }) {
  return (
    <Show when={props.count > 0}>
      <Banner tone="warning">
        <p>{counted(props.count, 'node')} may be stale: the code has moved on.</p>
        <Button onClick={() => props.onToggle(!props.onlyThose)}>
          {props.onlyThose ? 'Show all' : 'Show stale'}
        </Button>
      </Banner>
    </Show>
  )
}

export function StaleNotice(props: { stale: Staleness; onDraft: () => void; onStillRight: () => unknown }) {
  return (
    <Banner tone="warning" inset>
      <div class="stale-reason">
        <p>This may be stale: {staleReason(props.stale)}.</p>
        <ul class="stale-commits small" aria-label="Commits">
          <For each={props.stale.commits.slice(0, mostCommits)}>
            {({ hash, subject, at }) => (
              <li class="row">
                <code>{hash.slice(0, 7)}</code>
                <span class="grow truncate">{subject}</span>
                <span class="muted">{fromNow(at)}</span>
              </li>
            )}
          </For>
        </ul>
        <Show when={props.stale.deadGlobs.length > 0}>
          <p class="muted small">Change or remove that glob under File Mappings.</p>
        </Show>
      </div>
      <Button onClick={() => props.onDraft()}>Draft an update</Button>
      <Show when={props.stale.churn}>
        <Button onClick={() => props.onStillRight()}>Still right</Button>
      </Show>
    </Banner>
  )
}
