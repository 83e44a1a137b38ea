import type { Head } from '#core/map/heads'
import type { Ticket } from '#core/map/plan'
import { ticketDraft } from '#core/map/ticket-draft'
import { startedWords } from '#core/map/dependencies'
import type { Link } from '../link/link'
import type { Plan } from '../plan/plan'
import { toast } from '../ui/toast'

/** Makes the ticket's chat, with nothing sent yet, and gives its id. */
export async function startTicket(
  link: Link,
  plan: Plan,
  ticket: Ticket,
  inWorktree: boolean,
): Promise<string> {
  const chat = await link.call('tickets.createChat', {
    projectId: plan.projectId,
    ticketId: ticket.id,
    draft: ticketDraft(ticket, plan.heads()),
    worktreeFor: inWorktree ? ticket.name : undefined,
  })
  await link.call('tickets.stopWaiting', { projectId: plan.projectId, ticketId: ticket.id })
  if (ticket.status === 'todo') await plan.change([ticket], { status: 'in_progress' })
  return chat.id
}

/** Each in a worktree, with its message sent. Those that are blocked wait in the bridge. */
export async function startTickets(link: Link, plan: Plan, tickets: Head<'ticket'>[]): Promise<void> {
  const ticketIds = tickets.map(({ id }) => id)
  const { started, waiting, problems } = await link.call('tickets.start', {
    projectId: plan.projectId,
    ticketIds,
  })
  const taken = tickets.filter(({ id }) => started.includes(id) || waiting.includes(id))
  if (taken.length > 0) {
    await plan.change(taken, { status: 'in_progress' })
    toast(startedWords({ started, waiting }))
  }
  if (problems.length > 0) throw new Error(problems.join(' '))
}
