import './tickets.css'
import { useLocation, useNavigate, useParams } from '@solidjs/router'
import Plus from 'virtual:icons/plus'
import TicketIcon from 'virtual:icons/ticket'
import { createEffect, createSignal, on, Show } from 'solid-js'
import { ticketStatuses } from '#core/map/choices'
import type { Head } from '#core/map/heads'
import { phaseIdOf, ticketsOf } from '#core/map/plan'
import { ConflictNotice, MapNotices } from '../map/MapNotices'
import { RestoreButton } from '../map/RestoreButton'
import { UndoButton } from '../map/UndoButton'
import { ImportButton } from '../import/ImportButton'
import { focusList } from '../ui/ItemList'
import { createCursor } from '../ui/list-cursor'
import type { Plan } from '../plan/plan'
import { PlanScreen } from '../plan/PlanScreen'
import { editName, Split } from '../plan/Split'
import { statusName } from '../map/field-words'
import { useServices } from '../services'
import { offerCommand } from '../ui/palette'
import { itemPath } from '../map/shown-project'
import { Button } from '../ui/Button'
import type { Choice } from '../ui/ChoiceList'
import { EmptyState, NoMatch } from '../ui/EmptyState'
import { Picker } from '../ui/Picker'
import { Screen } from '../ui/Screen'
import { createMarks } from './marks'
import { NewTicketDialog } from './NewTicketDialog'
import { TicketDetail } from './TicketDetail'
import { phaseIds, phaseName, type Filing } from './TicketFields'
import { TicketGroups } from './TicketGroups'
import { Toolbar } from './Toolbar'
import { createTicketView } from './view'

export default function Tickets() {
  return <PlanScreen path="/tickets">{(plan) => <ProjectTickets plan={plan} />}</PlanScreen>
}

function ProjectTickets(props: { plan: Plan }) {
  const { plan } = props
  const { projectId, heads } = plan
  const { projects } = useServices()
  const params = useParams()
  const place = useLocation()
  const navigate = useNavigate()
  const view = createTicketView(plan)
  const selected = () => heads().get('ticket', params.id ?? '')
  const marks = createMarks(view, selected)
  const [adding, setAdding] = createSignal<Partial<Filing>>()
  const [choosing, setChoosing] = createSignal<{ label: string; choices: Choice[] }>()

  // A click is a step for Back; a run of arrow keys is not.
  const select = (id: string, replace = true) =>
    navigate(`/tickets${id && `/${id}`}${place.search}`, { replace })

  function reveal(id: string): void {
    if (view.shown().some((ticket) => ticket.id === id)) return select(id)
    view.setTyped('')
    navigate(itemPath(projects, '/tickets', projectId, id), { replace: true })
  }

  function add(filing?: Partial<Filing>): void {
    const near = selected()
    setAdding({ phaseId: (view.phaseId() ?? (near && phaseIdOf(heads(), near))) || undefined, ...filing })
  }

  function choose(field: 'status' | 'phase', tickets = marks.targets()): void {
    const choice = (label: string, fields: Partial<Filing>) => ({
      label,
      choose: () => plan.change(tickets, fields),
    })
    if (tickets.length === 0) return
    setChoosing(
      field === 'status'
        ? {
            label: 'Set status',
            choices: ticketStatuses.map((status) => choice(statusName(status), { status })),
          }
        : {
            label: 'Move to phase',
            choices: phaseIds(heads()).map((id) =>
              choice(phaseName(heads(), id), { phaseId: id || undefined }),
            ),
          },
    )
  }

  async function remove(tickets: Pick<Head<'ticket'>, 'kind' | 'id' | 'name'>[]): Promise<void> {
    if (tickets.length === 0) return
    cursor.leave(tickets.map(({ id }) => id))
    await plan.remove(tickets)
    marks.clear()
  }

  const cursor = createCursor({
    groups: view.groups,
    isBoard: view.isBoard,
    selectedId: () => params.id,
    select,
    move: (ticket, drop) => plan.move(ticket, drop.place, view.filingIn(drop.group)),
    remove: () => remove(marks.targets()),
    open: editName,
  })

  offerCommand({ key: 'n' }, 'New ticket', () => add())
  offerCommand({ key: 's' }, 'Set status', () => choose('status'))
  offerCommand({ key: 'p' }, 'Move to phase', () => choose('phase'))
  offerCommand({ key: 'b' }, 'Switch between list and board', () => view.showBoard(!view.isBoard()))
  createEffect(on(view.isBoard, focusList, { defer: true }))

  const actions = (
    <>
      <UndoButton projectId={projectId} />
      <RestoreButton projectId={projectId} kind="ticket" onRestored={reveal} />
      <ImportButton projectId={projectId} />
      <Button variant="primary" icon={Plus} aria-keyshortcuts="N" onClick={() => add()}>
        New ticket
      </Button>
    </>
  )

  const empty = (
    <Show when={ticketsOf(heads()).length === 0} fallback={<NoMatch noun="ticket" />}>
      <EmptyState title="No tickets yet" icon={TicketIcon}>
        <p>
          A ticket is a unit of work that an agent can start on. Press <kbd class="keycap">N</kbd> to add one,
          or choose <strong>Import</strong> for the project's task lists.
        </p>
      </EmptyState>
    </Show>
  )

  return (
    <Screen title="Tickets" actions={actions}>
      <MapNotices projectId={projectId} />
      <ConflictNotice
        nodes={ticketsOf(heads()).filter(({ id, conflicted }) => conflicted && id !== params.id)}
        onOpen={reveal}
      />
      <Split
        selectedId={params.id}
        onEscape={() => (marks.marked().length > 0 ? marks.clear() : select(''))}
        detail={(id) => (
          <TicketDetail
            plan={plan}
            id={id}
            onDelete={(ticket) => remove([ticket])}
            onClose={() => select('')}
          />
        )}
      >
        <Toolbar
          plan={plan}
          view={view}
          marks={marks}
          onChoose={choose}
          onDelete={() => remove(marks.marked())}
        />
        <Show when={view.shown().length > 0} fallback={empty}>
          <TicketGroups
            plan={plan}
            view={view}
            cursor={cursor}
            marks={marks}
            onSelect={(id) => select(id, false)}
            onStatus={(ticket) => choose('status', [ticket])}
            onAdd={(group) => add(view.filingIn(group))}
          />
        </Show>
      </Split>
      <Show when={adding()} keyed>
        {(preset) => (
          <NewTicketDialog
            plan={plan}
            preset={preset}
            onCreated={reveal}
            onClose={() => {
              setAdding()
              focusList()
            }}
          />
        )}
      </Show>
      <Show when={choosing()} keyed>
        {(picker) => <Picker {...picker} onClose={() => setChoosing()} />}
      </Show>
    </Screen>
  )
}
