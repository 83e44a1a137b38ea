import { useNavigate, useParams } from '@solidjs/router'
import { createMemo, createSignal, Show } from 'solid-js'
import { phaseStatuses } from '#core/map/choices'
import type { Head } from '#core/map/heads'
import { newPhase, phasesOf, ticketsIn, type Phase } from '#core/map/plan'
import { itemsMatching } from '../map/filter'
import { editName, PlanLayout } from '../plan/PlanLayout'
import { createDialogSlot } from '../ui/dialog-slot'
import { createCursor } from '../ui/list-cursor'
import { FilterInput } from '../ui/FilterInput'
import { backToList, ItemList } from '../ui/ItemList'
import { NewItemDialog } from '../plan/NewItemDialog'
import type { Plan } from '../plan/plan'
import { PlanScreen } from '../plan/PlanScreen'
import { Progress } from '../plan/Progress'
import { statusName } from '../map/field-words'
import { StatusButton } from '../plan/statuses'
import { useServices } from '../services'
import { offerCommand } from '../ui/palette'
import { Badge } from '../ui/Badge'
import { createPicker } from '../ui/Picker'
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
  const show = createDialogSlot()
  const pick = createPicker()

  const shown = createMemo(() => itemsMatching(phasesOf(heads()), typed()))
  const groups = () => [{ key: '', items: shown() }]
  const selected = () => heads().get('phase', params.id ?? '')
  const select = (id: string, replace = true) =>
    navigate(projects.pathTo('/phases', projectId, id), { replace })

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

  async function create(written: Partial<Phase>): Promise<void> {
    const phase = newPhase(heads(), written)
    await plan.add(phase)
    reveal(phase.id)
  }
  const add = () =>
    show((close) => (
      <NewItemDialog projectId={projectId} kind="phase" onCreate={create} onClose={backToList(close)} />
    ))

  const cursor = createCursor({
    groups,
    selectedId: () => params.id,
    select,
    move: (phase, { place }) => plan.move(phase, place),
    remove,
    open: editName,
  })
  const chooseStatus = (phase?: Head<'phase'>) =>
    phase &&
    pick('Set status', () =>
      phaseStatuses.map((status) => ({
        label: statusName(status),
        choose: () => plan.change([phase], { status }),
      })),
    )
  offerCommand({ key: 's' }, 'Set status', () => chooseStatus(selected()))

  const row = (phase: () => Head<'phase'>) => (
    <div class="item-line tall">
      <StatusButton item={phase()} onClick={() => chooseStatus(phase())} />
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

  return (
    <PlanLayout
      plan={plan}
      kind="phase"
      filter={<FilterInput label="Filter phases" value={typed()} onInput={setTyped} />}
      showsAny={shown().length > 0}
      detail={(id) => <PhaseDetail plan={plan} id={id} onDelete={remove} onClose={() => select('')} />}
      onAdd={add}
      onReveal={reveal}
      onEscape={() => select('')}
    >
      <ItemList
        label="Phases"
        groups={groups()}
        cursor={cursor}
        rowHeight={48}
        row={row}
        onClick={(id) => select(id, false)}
      />
    </PlanLayout>
  )
}
