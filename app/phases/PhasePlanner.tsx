import { useNavigate, useParams } from '@solidjs/router'
import Milestone from 'virtual:icons/milestone'
import Plus from 'virtual:icons/plus'
import { createMemo, createSignal, Show } from 'solid-js'
import { phaseStatuses } from '#core/map/choices'
import type { Head } from '#core/map/heads'
import { newPhase, phasesOf, ticketsIn } from '#core/map/plan'
import { itemsMatching } from '../map/filter'
import { ConflictNotice, MapNotices } from '../map/MapNotices'
import { RestoreButton } from '../map/RestoreButton'
import { UndoButton } from '../map/UndoButton'
import { ImportButton } from '../import/ImportButton'
import { createCursor } from '../ui/list-cursor'
import { FilterInput } from '../ui/FilterInput'
import { focusList, ItemList } from '../ui/ItemList'
import { NewItemDialog } from '../plan/NewItemDialog'
import type { Plan } from '../plan/plan'
import { PlanScreen } from '../plan/PlanScreen'
import { Progress } from '../plan/Progress'
import { editName, Split } from '../plan/Split'
import { statusName } from '../map/field-words'
import { StatusButton } from '../plan/statuses'
import { useServices } from '../services'
import { offerCommand } from '../ui/palette'
import { itemPath } from '../map/shown-project'
import { Badge } from '../ui/Badge'
import { Button } from '../ui/Button'
import { EmptyState, NoMatch } from '../ui/EmptyState'
import { Picker } from '../ui/Picker'
import { Screen } from '../ui/Screen'
import { PhaseDetail } from './PhaseDetail'

export default function PhasePlanner() {
  return <PlanScreen path="/phases">{(plan) => <Phases plan={plan} />}</PlanScreen>
}

function Phases(props: { plan: Plan }) {
  const { plan } = props
  const { projectId, heads } = plan
  const { projects } = useServices()
  const params = useParams()
  const navigate = useNavigate()
  const [typed, setTyped] = createSignal('')
  const [adding, setAdding] = createSignal(false)
  const [choosingStatus, setChoosingStatus] = createSignal<Head<'phase'>>()

  const all = createMemo(() => phasesOf(heads()))
  const shown = createMemo(() => itemsMatching(all(), typed()))
  const groups = () => [{ key: '', items: shown() }]
  const selected = () => heads().get('phase', params.id ?? '')
  const select = (id: string, replace = true) =>
    navigate(itemPath(projects, '/phases', projectId, id), { replace })

  function reveal(id: string): void {
    if (!shown().some((phase) => phase.id === id)) setTyped('')
    select(id)
  }

  async function remove(): Promise<void> {
    const phase = selected()
    if (!phase) return
    const kept = ticketsIn(heads(), phase.id).length > 0 ? '. Its tickets are kept, with no phase.' : ''
    cursor.leave([phase.id])
    await plan.remove([phase], kept)
  }

  const cursor = createCursor({
    groups,
    selectedId: () => params.id,
    select,
    move: (phase, { place }) => plan.move(phase, place),
    remove,
    open: editName,
  })
  offerCommand({ key: 'n' }, 'New phase', () => setAdding(true))
  offerCommand({ key: 's' }, 'Set status', () => setChoosingStatus(selected()))

  const actions = (
    <>
      <FilterInput label="Filter phases" value={typed()} onInput={setTyped} />
      <UndoButton projectId={projectId} />
      <RestoreButton projectId={projectId} kind="phase" onRestored={reveal} />
      <ImportButton projectId={projectId} />
      <Button variant="primary" icon={Plus} aria-keyshortcuts="N" onClick={() => setAdding(true)}>
        New phase
      </Button>
    </>
  )

  const row = (phase: () => Head<'phase'>) => (
    <div class="item-line tall">
      <StatusButton item={phase()} onClick={() => setChoosingStatus(phase())} />
      <div class="grow">
        <p class="plan-name truncate">{phase().name}</p>
        <p class="truncate muted small">{phase().summary}</p>
      </div>
      <Show when={phase().conflicted}>
        <Badge tone="danger">conflict</Badge>
      </Show>
      <Progress tickets={ticketsIn(heads(), phase().id)} />
    </div>
  )

  const empty = (
    <Show when={all().length === 0} fallback={<NoMatch noun="phase" />}>
      <EmptyState title="No phases yet" icon={Milestone}>
        <p>
          A phase is a stage of work that holds tickets. Press <kbd class="keycap">N</kbd> to add one, or
          choose <strong>Import</strong> for the project's task lists.
        </p>
      </EmptyState>
    </Show>
  )

  return (
    <Screen title="Phase Planner" actions={actions}>
      <MapNotices projectId={projectId} />
      <ConflictNotice nodes={all().filter(({ id }) => id !== params.id)} onOpen={reveal} />
      <Split
        selectedId={params.id}
        onEscape={() => select('')}
        detail={(id) => <PhaseDetail plan={plan} id={id} onDelete={remove} onClose={() => select('')} />}
      >
        <Show when={shown().length > 0} fallback={empty}>
          <ItemList
            label="Phases"
            groups={groups()}
            cursor={cursor}
            rowHeight={48}
            row={row}
            onClick={(id) => select(id, false)}
          />
        </Show>
      </Split>
      <Show when={adding()}>
        <NewItemDialog
          projectId={projectId}
          kind="phase"
          onCreate={async (written) => {
            const phase = newPhase(heads(), written)
            await plan.add(phase)
            reveal(phase.id)
          }}
          onClose={() => {
            setAdding(false)
            focusList()
          }}
        />
      </Show>
      <Show when={choosingStatus()} keyed>
        {(phase) => (
          <Picker
            label="Set status"
            choices={phaseStatuses.map((status) => ({
              label: statusName(status),
              choose: () => plan.change([phase], { status }),
            }))}
            onClose={() => setChoosingStatus()}
          />
        )}
      </Show>
    </Screen>
  )
}
