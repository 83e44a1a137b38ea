import './TicketLink.css'
import TicketIcon from 'virtual:icons/ticket'
import { Show } from 'solid-js'
import { useServices } from '../services'
import { createLive } from '../store/live'

/** From a chat back to its ticket, if that is in the map. */
export function TicketLink(props: { projectId: string; id: string }) {
  const { maps, projects } = useServices()
  const { projectId, id } = props
  const ticket = createLive(() => maps.read(projectId, 'ticket', id))
  return (
    <Show when={ticket()}>
      {(found) => (
        <a
          class="button quiet ticket-link"
          href={projects.pathTo('/tickets', projectId, id)}
          aria-label={`Ticket: ${found().name}`}
          title={found().name}
        >
          <TicketIcon aria-hidden="true" />
          <span class="truncate">{found().name}</span>
        </a>
      )}
    </Show>
  )
}
