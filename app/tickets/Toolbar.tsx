import Columns from 'virtual:icons/columns-3'
import List from 'virtual:icons/list'
import { Show } from 'solid-js'
import { counted, figure } from '#core/text/numbers'
import { FilterInput } from '../ui/FilterInput'
import type { Plan } from '../plan/plan'
import { statusName } from '../map/field-words'
import { useServices } from '../services'
import { Button, IconButton } from '../ui/Button'
import { Select } from '../ui/Select'
import type { Marks } from './marks'
import { startTickets } from './start'
import { phaseIds, phaseName } from './TicketFields'
import { noPhase, statusFilters, type TicketView } from './view'

interface ToolbarProps {
  plan: Plan
  view: TicketView
  marks: Marks
  onChoose: (field: 'status' | 'phase') => void
  onDelete: () => Promise<void>
}

/** The filters or, while tickets are marked, what can be done to them. */
export function Toolbar(props: ToolbarProps) {
  const { plan, view, marks } = props
  const { link } = useServices()
  const filters = (
    <>
      <FilterInput label="Filter tickets" value={view.typed()} onInput={view.setTyped} />
      <Select
        label="Phase filter"
        options={['', ...phaseIds(plan.heads()).map((id) => id || noPhase)]}
        nameOf={(id) => (id ? phaseName(plan.heads(), id) : 'All phases')}
        value={view.phaseId() === '' ? noPhase : (view.phaseId() ?? '')}
        onChange={(phase) => view.filterBy({ phase })}
      />
      <Select
        label="Status filter"
        options={statusFilters}
        nameOf={(option) =>
          option === 'all' ? 'All statuses' : option === 'open' ? 'Open' : statusName(option)
        }
        value={view.status()}
        onChange={(status) => view.filterBy({ status: status === 'all' ? '' : status })}
      />
      <span class="grow truncate muted small" role="status">
        {counted(view.shown().length, 'ticket')}
      </span>
      <IconButton
        label="List"
        icon={List}
        aria-pressed={!view.isBoard()}
        onClick={() => view.showBoard(false)}
      />
      <IconButton
        label="Board"
        icon={Columns}
        aria-pressed={view.isBoard()}
        onClick={() => view.showBoard(true)}
      />
    </>
  )
  return (
    <div class="ticket-toolbar row wrap">
      <Show when={marks.marked().length > 0} fallback={filters}>
        <strong role="status">{figure(marks.marked().length)} marked</strong>
        <Button
          title="Sends each to an agent of its own"
          disabled={!link.online()}
          onClick={() => startTickets(link, plan, marks.marked()).then(marks.clear)}
        >
          Start in worktrees
        </Button>
        <Button onClick={() => props.onChoose('status')}>Set status</Button>
        <Button onClick={() => props.onChoose('phase')}>Move to phase</Button>
        <Button variant="danger" onClick={() => props.onDelete()}>
          Delete
        </Button>
        <Button variant="quiet" onClick={marks.clear}>
          Unmark
        </Button>
      </Show>
    </div>
  )
}
