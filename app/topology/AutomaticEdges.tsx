import './automatic-edges.css'
import RefreshCw from 'virtual:icons/refresh-cw'
import { createSignal, For, Show } from 'solid-js'
import type { MapHeads } from '#core/map/map-heads'
import type { AutomaticEdge } from '#core/map/topology/edges/automatic-edge'
import { counted, figure } from '#core/text/numbers'
import { Badge } from '../ui/Badge'
import { Button } from '../ui/Button'
import { toast } from '../ui/toast'
import type { AutomaticEdges } from './automatic-edges'
import { Progress } from './Progress'

// The parts of the Context Editor's Edges card that come from the bridge.

const mostPendingShown = 20

function evidenceOf({ evidence }: AutomaticEdge): string {
  const { imports, mentions, sharedFiles } = evidence
  return [
    imports && counted(imports, 'import'),
    mentions && `a mention of the ${mentions}`,
    sharedFiles && `${counted(sharedFiles, 'file')} in common`,
  ]
    .filter(Boolean)
    .join(' and ')
}

export function AutoBadge(props: { edge: AutomaticEdge }) {
  return (
    <Badge
      tone={props.edge.pending ? 'warning' : 'accent'}
      title={`Derived from ${evidenceOf(props.edge)}${props.edge.pending ? ', now gone' : ''}`}
    >
      auto {Math.round(props.edge.confidence * 100)}%
    </Badge>
  )
}

export function ReDerive(props: { projectId: string; automatic: AutomaticEdges }) {
  const [report, setReport] = createSignal<string>()
  async function run(): Promise<void> {
    setReport()
    const { added, refreshed, proposedForRemoval } = await props.automatic.derive()
    setReport(
      `${figure(added)} added, ${figure(refreshed)} refreshed, ${figure(proposedForRemoval)} proposed for removal`,
    )
  }
  return (
    <>
      <div class="re-derive row">
        <p class="grow small muted" aria-live="polite">
          {report() ??
            props.automatic.problem() ??
            'Automatic edges come from imports, mentions and shared files.'}
        </p>
        <Button icon={RefreshCw} onClick={run}>
          Re-derive
        </Button>
      </div>
      <Progress projectId={props.projectId} />
    </>
  )
}

/** Of every node, since they wait for a decision whichever is selected. */
export function PendingRemovals(props: { heads: MapHeads; automatic: AutomaticEdges }) {
  const pending = () => props.automatic.pending()
  const name = (id: string) => props.heads.get('node', id)?.name
  const accept = (edges: AutomaticEdge[]) =>
    props.automatic.remove(edges, `${counted(edges.length, 'edge')} removed`)
  async function reject(edges: AutomaticEdge[]): Promise<void> {
    await props.automatic.keep(edges)
    toast(`${counted(edges.length, 'edge')} kept, as your own`)
  }

  return (
    <Show when={pending().length > 0}>
      <section class="pending-removals" aria-label="Pending edge removals">
        <h3>Pending edge removals</h3>
        <ul>
          <For each={pending().slice(0, mostPendingShown)}>
            {(edge) => (
              <li class="row wrap">
                <p>
                  {name(edge.from)} <span class="muted">{edge.relationship}</span> {name(edge.to)}
                </p>
                <span class="grow small muted">Gone: {evidenceOf(edge)}</span>
                <Button title="Remove the edge" onClick={() => accept([edge])}>
                  Accept
                </Button>
                <Button title="Keep the edge" onClick={() => reject([edge])}>
                  Reject
                </Button>
              </li>
            )}
          </For>
        </ul>
        <Show when={pending().length > 1}>
          <div class="row end">
            <Button variant="quiet" onClick={() => accept(pending())}>
              Remove all {figure(pending().length)}
            </Button>
            <Button variant="quiet" onClick={() => reject(pending())}>
              Keep all
            </Button>
          </div>
        </Show>
      </section>
    </Show>
  )
}
