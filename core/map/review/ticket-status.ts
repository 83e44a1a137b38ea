import { idFrom } from '../new-records'
import { isOpen } from '../plan'
import type { MapRecord } from '../records'
import type { Proposal } from './proposal'

/** What a chat has done that its ticket's status may not say yet. */
export interface TicketNews {
  ticketId: string
  chatId: string
  status: 'in_progress' | 'done'
  evidence: string
  /** A sentence. */
  cause: string
}

/** Nothing if the ticket has got that far already. */
export function statusProposal(news: TicketNews, ticket: MapRecord | undefined): Proposal | undefined {
  const isDone = news.status === 'done'
  if (ticket?.kind !== 'ticket' || !(isDone ? isOpen(ticket) : ticket.status === 'todo')) return undefined
  const unticked = isDone ? ticket.criteria.filter(({ done }) => !done).length : 0
  const explanation = [
    news.cause,
    `Accepting marks the ticket ${isDone ? 'Done' : 'In progress'}.`,
    unticked > 0 && `Criteria not ticked: ${unticked} of ${ticket.criteria.length}.`,
  ]
  return {
    id: idFrom('ticket-status', ticket.id, news.status),
    evidence: news.evidence,
    label: isDone ? 'Merged' : 'Started',
    tone: isDone ? 'success' : 'info',
    title: ticket.name,
    explanation: explanation.filter(Boolean).join(' '),
    links: [{ label: 'Its chat', href: `/chats/${news.chatId}` }],
    diff: '',
    edits: [{ base: ticket, next: { ...ticket, status: news.status } }],
  }
}
