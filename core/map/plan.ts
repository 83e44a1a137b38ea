import { openTicketStatuses } from './choices'
import { groupBy } from './group-by'
import type { Head } from './heads'
import type { MapHeads } from './map-heads'
import { newId } from './new-records'
import { inOrder, orderAfter } from './ordering'
import type { RecordOf } from './records'

export type Phase = RecordOf<'phase'>
export type Ticket = RecordOf<'ticket'>

const sortedPhases = (heads: MapHeads) => inOrder(heads.list('phase'))
const sortedTickets = (heads: MapHeads) => inOrder(heads.list('ticket'))
const byPhase = (heads: MapHeads) => groupBy(ticketsOf(heads), (ticket) => [phaseIdOf(heads, ticket)])

export const phasesOf = (heads: MapHeads) => heads.memo(sortedPhases, ['phase'])
export const ticketsOf = (heads: MapHeads) => heads.memo(sortedTickets, ['ticket'])

/** Empty for none. A deleted phase's tickets keep its id, to come back with it. */
export function phaseIdOf(heads: MapHeads, { phaseId = '' }: Pick<Ticket, 'phaseId'>): string {
  return heads.get('phase', phaseId) ? phaseId : ''
}

export function ticketsIn(heads: MapHeads, phaseId: string): Head<'ticket'>[] {
  return heads.memo(byPhase, ['ticket', 'phase']).get(phaseId) ?? []
}

export function isOpen({ status }: Pick<Ticket, 'status'>): boolean {
  return openTicketStatuses.some((open) => open === status)
}

/** Cancelled tickets are no work left, and no work done. */
export function progressOf(tickets: Pick<Ticket, 'status'>[]) {
  const count = (...statuses: Ticket['status'][]) =>
    tickets.filter(({ status }) => statuses.includes(status)).length
  return {
    done: count('done'),
    started: count('in_progress', 'review'),
    total: tickets.length - count('cancelled'),
  }
}

function lastOf(items: Head<'phase' | 'ticket'>[]) {
  return { id: newId(), updatedAt: Date.now(), name: '', content: '', order: orderAfter(items) }
}

export function newPhase(heads: MapHeads, fields: Partial<Phase>): Phase {
  return { kind: 'phase', ...lastOf(phasesOf(heads)), status: 'planned', ...fields }
}

export function newTicket(heads: MapHeads, fields: Partial<Ticket>): Ticket {
  return { kind: 'ticket', ...lastOf(ticketsOf(heads)), status: 'todo', criteria: [], nodeIds: [], ...fields }
}
