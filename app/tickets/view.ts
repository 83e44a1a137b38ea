import { useSearchParams } from '@solidjs/router'
import { createMemo, createSignal } from 'solid-js'
import { ticketStatuses } from '#core/map/choices'
import { groupBy } from '#core/map/group-by'
import type { Head } from '#core/map/heads'
import { isOpen, phaseIdOf, ticketsIn, ticketsOf, type Ticket } from '#core/map/plan'
import { itemsMatching } from '../map/filter'
import type { Group } from '../ui/list-cursor'
import type { Plan } from '../plan/plan'
import { phaseIds, type Filing } from './TicketFields'

const layoutKey = 'vibeward.ticketLayout'

export const statusFilters = ['all', 'open', ...ticketStatuses] as const
/**
 * Stands for "no phase" in the address, where an empty value means every phase. It cannot clash, since no id has a
 * dot.
 */
export const noPhase = '.none'

export type TicketView = ReturnType<typeof createTicketView>

/** Which tickets show, and how. The phase and status filters are in the address, so Back finds them again. */
export function createTicketView({ heads }: Plan) {
  const [query, setQuery] = useSearchParams<{ phase: string; status: string }>()
  const [typed, setTyped] = createSignal('')
  const [isBoard, setBoard] = createSignal(localStorage.getItem(layoutKey) === 'board')
  const status = createMemo(() => statusFilters.find((option) => option === query.status) ?? 'all')
  /** Undefined for every phase, and empty for the tickets with none. */
  const phaseId = createMemo(() =>
    query.phase === noPhase ? '' : heads().get('phase', query.phase ?? '')?.id,
  )
  const hasStatus = (ticket: Pick<Ticket, 'status'>) =>
    status() === 'all' || (status() === 'open' ? isOpen(ticket) : ticket.status === status())

  const inPhase = createMemo(() => {
    const id = phaseId()
    return id === undefined ? ticketsOf(heads()) : ticketsIn(heads(), id)
  })
  const shown = createMemo(() => itemsMatching(inPhase().filter(hasStatus), typed()))

  const groups = createMemo((): Group<Head<'ticket'>>[] => {
    const [board, current] = [isBoard(), heads()]
    const byKey = groupBy(shown(), (ticket) => [board ? ticket.status : phaseIdOf(current, ticket)])
    // An empty phase stays, to drop tickets into, unless the list is a search.
    const isWanted = (id: string) =>
      byKey.has(id) || (id !== '' && phaseId() === undefined && status() === 'all' && typed() === '')
    const keys = board
      ? ticketStatuses.filter((key) => hasStatus({ status: key }))
      : phaseIds(current).filter(isWanted)
    return keys.map((key) => ({ key, items: byKey.get(key) ?? [] }))
  })

  return {
    typed,
    setTyped,
    status,
    phaseId,
    filterBy: (filters: { phase?: string; status?: string }) => setQuery(filters, { replace: true }),
    shown,
    groups,
    isBoard,
    showBoard: (board: boolean) => localStorage.setItem(layoutKey, setBoard(board) ? 'board' : 'list'),
    /** The status or phase that a ticket gets when it is dropped into a group. */
    filingIn: (key: string): Partial<Filing> =>
      isBoard() ? { status: key as Ticket['status'] } : { phaseId: key || undefined },
  }
}
