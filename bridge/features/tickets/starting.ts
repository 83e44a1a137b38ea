import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { z } from 'zod'
import { blockersOf, refuseCircle } from '#core/map/dependencies'
import type { Ticket } from '#core/map/plan'
import { ticketDraft } from '#core/map/ticket-draft'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import type { StartedTickets, WaitingTicket } from '#core/protocol/ticket-calls'
import { messageOf } from '#core/text/message-of'
import { StoredFile } from '../../base/stored-file'
import { callFeature } from '../../chats/feature'
import type { Needs } from '../../chats/kernel'
import type { SpecMaps } from '../../map/spec-maps'

export type StartNeeds = Needs<'dataFolder' | 'projects' | 'features' | 'browsers'> & { maps: SpecMaps }

const mostAtOnce = 20
/** By project. */
const Waiting = z.record(z.string(), z.array(z.object({ id: z.string(), problem: z.string().optional() })))

/** Starts tickets, each in a worktree of its own. One that is blocked starts when nothing blocks it any more. */
export class TicketStarts {
  readonly #file: StoredFile<Record<string, WaitingTicket[]>>
  readonly #inOrder = oneAtATime()

  constructor(private readonly needs: StartNeeds) {
    this.#file = new StoredFile(join(needs.dataFolder, 'waiting-tickets.json'), 1, Waiting, {})
  }

  waitingIn(projectId: string): WaitingTicket[] {
    return this.#file.data[projectId] ?? []
  }

  /** What goes wrong with one ticket does not stop the others. */
  start(projectId: string, ids: string[]): Promise<StartedTickets> {
    this.needs.projects.trusted(projectId)
    if (ids.length > mostAtOnce)
      throw new Error(`Start ${mostAtOnce} tickets at most at a time: each is an agent at work.`)
    return this.#inOrder(async () => {
      const done: StartedTickets = { started: [], waiting: [], problems: [] }
      for (const id of new Set(ids)) {
        const [ticket, { heads }] = [this.needs.maps.of(projectId).ticket(id), this.needs.maps.of(projectId)]
        try {
          if (!ticket) throw new Error('The bridge does not have it yet. Try again.')
          if (ticket.status !== 'todo') throw new Error('Only a ticket that is To do is started.')
          const blockers = blockersOf(heads, ticket).map((each) => each.id)
          refuseCircle(heads, id, blockers)
          this.setWaiting(projectId, id, blockers.length > 0 ? { id } : undefined)
          if (blockers.length === 0) await this.#begin(projectId, ticket)
          done[blockers.length > 0 ? 'waiting' : 'started'].push(id)
        } catch (error) {
          done.problems.push(`${ticket?.name ?? id}: ${messageOf(error)}`)
        }
      }
      return done
    })
  }

  /** After a change to the map. A ticket that was deleted, closed or put off waits no longer. */
  startUnblocked(projectId: string): Promise<void> {
    return this.#inOrder(async () => {
      for (const { id } of this.waitingIn(projectId)) {
        const ticket = this.needs.maps.of(projectId).ticket(id)
        if (ticket?.status !== 'todo' && ticket?.status !== 'in_progress')
          this.setWaiting(projectId, id, undefined)
        else if (this.#isDue(projectId, ticket)) {
          // Stored first, so that a crash cannot start it twice.
          this.setWaiting(projectId, id, undefined)
          await this.#begin(projectId, ticket).catch((error: unknown) =>
            this.setWaiting(projectId, id, { id, problem: messageOf(error) }),
          )
        }
      }
    })
  }

  setWaiting(projectId: string, id: string, entry: WaitingTicket | undefined): void {
    const before = this.waitingIn(projectId)
    const now = [...before.filter((each) => each.id !== id), ...(entry ? [entry] : [])]
    if (!entry && now.length === before.length) return
    this.#file.write({ ...this.#file.data, [projectId]: now })
    this.needs.browsers.emit('tickets.waitingChanged', projectId)
  }

  #isDue(projectId: string, ticket: Ticket): boolean {
    const waits = this.waitingIn(projectId).some(({ id, problem }) => id === ticket.id && !problem)
    return waits && blockersOf(this.needs.maps.of(projectId).heads, ticket).length === 0
  }

  async #begin(projectId: string, ticket: Ticket): Promise<void> {
    const { features, maps } = this.needs
    const draft = ticketDraft(ticket, maps.of(projectId).heads)
    const wanted = { projectId, ticketId: ticket.id, draft, worktreeFor: ticket.name }
    const { id } = await callFeature(features, 'tickets.createChat', wanted, () => {})
    const message = { id, messageId: randomUUID(), base: draft, text: draft }
    const unsent = await callFeature(features, 'chat.send', message, () => {}).then(
      ({ confirm }) => confirm?.question,
      messageOf,
    )
    if (unsent) throw new Error(`Its chat was made, but nothing was sent. ${unsent}`)
  }
}
