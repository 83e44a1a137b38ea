import './tickets.css'
import { useLocation, useNavigate, useParams } from '@solidjs/router'
import { createEffect, on } from 'solid-js'
import { ticketStatuses } from '#core/map/choices'
import type { Head } from '#core/map/heads'
import { phaseIdOf } from '#core/map/plan'
import { editName, PlanLayout } from '../plan/PlanLayout'
import { createDialogSlot } from '../ui/dialog-slot'
import { backToList, focusList } from '../ui/ItemList'
import { createCursor } from '../ui/list-cursor'
import type { Plan } from '../plan/plan'
import { PlanScreen } from '../plan/PlanScreen'
import { statusName } from '../map/field-words'
import { useServices } from '../services'
import { offerCommand } from '../ui/palette'
import { createPicker } from '../ui/Picker'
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
  const show = createDialogSlot()
  const pick = createPicker()

  // A click is a step for Back; a run of arrow keys is not.
  const select = (id: string, replace = true) =>
    navigate(`/tickets${id && `/${id}`}${place.search}`, { replace })

  function reveal(id: string): void {
    if (view.shown().some((ticket) => ticket.id === id)) return select(id)
    view.setTyped('')
    navigate(projects.pathTo('/tickets', projectId, id), { replace: true })
  }

  function add(filing?: Partial<Filing>): void {
    const near = selected()
    const preset = { phaseId: (view.phaseId() ?? (near && phaseIdOf(heads(), near))) || undefined, ...filing }
    show((close) => (
      <NewTicketDialog plan={plan} preset={preset} onCreated={reveal} onClose={backToList(close)} />
    ))
  }

  function choose(field: 'status' | 'phase', tickets = marks.targets()): void {
    const choice = (label: string, fields: Partial<Filing>) => ({
      label,
      choose: () => plan.change(tickets, fields),
    })
    if (tickets.length === 0) return
    if (field === 'status')
      pick('Set status', () => ticketStatuses.map((status) => choice(statusName(status), { status })))
    else
      pick('Move to phase', () =>
        phaseIds(heads()).map((id) => choice(phaseName(heads(), id), { phaseId: id || undefined })),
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

  offerCommand({ key: 's' }, 'Set status', () => choose('status'))
  offerCommand({ key: 'p' }, 'Move to phase', () => choose('phase'))
  offerCommand({ key: 'b' }, 'Switch between list and board', () => view.showBoard(!view.isBoard()))
  createEffect(on(view.isBoard, focusList, { defer: true }))

  return (
    <PlanLayout
      plan={plan}
      kind="ticket"
      toolbar={
        <Toolbar
          plan={plan}
          view={view}
          marks={marks}
          onChoose={choose}
          onDelete={() => remove(marks.marked())}
        />
      }
      showsAny={view.shown().length > 0}
      detail={(id) => (
        <TicketDetail
          plan={plan}
          id={id}
          onDelete={(ticket) => remove([ticket])}
          onClose={() => select('')}
        />
      )}
      onAdd={() => add()}
      onReveal={reveal}
      onEscape={() => (marks.marked().length > 0 ? marks.clear() : select(''))}
    >
      <TicketGroups
        plan={plan}
        view={view}
        cursor={cursor}
        marks={marks}
        onSelect={(id) => select(id, false)}
        onStatus={(ticket) => choose('status', [ticket])}
        onAdd={(group) => add(view.filingIn(group))}
      />
    </PlanLayout>
  )
}
