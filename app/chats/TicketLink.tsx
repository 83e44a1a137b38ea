import './TicketLink.css'
import TicketIcon from 'virtual:icons/ticket'
import { createMemo, Show } from 'solid-js'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { useServices } from '../services'
import { createLive } from '../store/live'
import { itemPath } from '../map/shown-project'

/** From a chat back to its ticket, if it has one that is in the map. */
export function TicketLink(props: { chat: ChatSummary | undefined }) {
  const { maps, projects } = useServices()
  const projectId = () => props.chat?.projectId ?? ''
  const ticket = createLive(
    createMemo(() => props.chat?.ticket),
    async (id) => (id ? maps.read(projectId(), 'ticket', id) : undefined),
  )
  return (
    <Show when={ticket()}>
      {(found) => (
        <a
          class="button quiet ticket-link"
          href={itemPath(projects, '/tickets', projectId(), found().id)}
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
