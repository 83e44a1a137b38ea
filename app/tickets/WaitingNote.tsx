import { Show } from 'solid-js'
import { blockersOf } from '#core/map/dependencies'
import type { Ticket } from '#core/map/plan'
import type { Plan } from '../plan/plan'
import { useServices } from '../services'
import { Banner } from '../ui/Banner'
import { Button } from '../ui/Button'

/** For a ticket that was started while it was blocked. */
export function WaitingNote(props: { plan: Plan; ticket: Ticket }) {
  const { link } = useServices()
  const { projectId, heads } = props.plan
  const all = link.query('tickets.waiting', () => ({ projectId }))
  link.on('tickets.waitingChanged', (id) => id === projectId && all.refetch())
  const blockers = () => blockersOf(heads(), props.ticket).map(({ name }) => name)

  return (
    <Show when={all.value()?.find(({ id }) => id === props.ticket.id)}>
      {(waiting) => (
        <Banner tone={waiting().problem ? 'danger' : 'info'} inset>
          <p>
            {waiting().problem
              ? `It could not start. ${waiting().problem}`
              : `It starts in a worktree once these are done: ${blockers().join(', ')}.`}
          </p>
          <Button onClick={() => link.call('tickets.stopWaiting', { projectId, ticketId: props.ticket.id })}>
            {waiting().problem ? 'Dismiss' : 'Do not start'}
          </Button>
        </Banner>
      )}
    </Show>
  )
}
