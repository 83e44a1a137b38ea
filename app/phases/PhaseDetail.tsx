import Plus from 'virtual:icons/plus'
import { createMemo, For } from 'solid-js'
import { phaseStatuses } from '#core/map/choices'
import { ticketsIn, type Phase } from '#core/map/plan'
import { createEditedItem } from '../plan/edited-item'
import { ItemDetail } from '../plan/ItemDetail'
import { ItemSection } from '../plan/ItemSection'
import type { Plan } from '../plan/plan'
import { Progress } from '../plan/Progress'
import { statusName } from '../map/field-words'
import { StatusIcon } from '../plan/statuses'
import { useServices } from '../services'
import { NewTicketDialog } from '../tickets/NewTicketDialog'
import { Button } from '../ui/Button'
import { createDialogSlot } from '../ui/dialog-slot'
import { Select } from '../ui/Select'

const mostListed = 50

export function PhaseDetail(props: {
  plan: Plan
  id: string
  onDelete: () => Promise<void>
  onClose: () => void
}) {
  const { plan, id } = props
  const { projects } = useServices()
  const edited = createEditedItem<Phase>(plan, 'phase', id)
  const show = createDialogSlot()
  const addTicket = () =>
    show((close) => <NewTicketDialog plan={plan} preset={{ phaseId: id }} onClose={close} />)
  const tickets = createMemo(() => ticketsIn(plan.heads(), id))

  function ticketPath(ticketId?: string): string {
    const path = projects.pathTo('/tickets', plan.projectId, ticketId)
    return `${path}${path.includes('?') ? '&' : '?'}phase=${id}`
  }

  return (
    <ItemDetail
      plan={plan}
      edited={edited}
      onDelete={props.onDelete}
      onClose={props.onClose}
      fields={
        <div class="row wrap">
          <Select
            label="Status"
            options={phaseStatuses}
            nameOf={statusName}
            value={edited.item().status}
            onChange={(status) => void edited.set({ status })}
          />
          <Progress tickets={tickets()} />
        </div>
      }
    >
      <ItemSection
        title="Tickets"
        note={
          <a href={ticketPath()}>
            Show {tickets().length > mostListed ? `all ${tickets().length.toLocaleString()} ` : ''}in Tickets
          </a>
        }
        actions={
          <Button variant="quiet" icon={Plus} onClick={addTicket}>
            Add ticket
          </Button>
        }
      >
        <ul>
          <For each={tickets().slice(0, mostListed)}>
            {(ticket) => (
              <li class="item-link">
                <a href={ticketPath(ticket.id)}>
                  <StatusIcon status={ticket.status} />
                  <span class="truncate">{ticket.name}</span>
                </a>
              </li>
            )}
          </For>
        </ul>
      </ItemSection>
    </ItemDetail>
  )
}
