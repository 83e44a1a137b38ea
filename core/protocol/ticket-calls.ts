import { z } from 'zod'
import { RecordId } from '../map/records'
import { takes } from './call'
import type { ChatSummary } from './chat-calls'
import { Id } from './project-calls'

export interface StartedTickets {
  /** Ids. */
  started: string[]
  waiting: string[]
  /** Of those that did neither, in words. */
  problems: string[]
}

/** It was started while blocked. With a `problem`, it could not start when its time came. */
export interface WaitingTicket {
  id: string
  problem?: string
}

export interface TicketEvents {
  /** A project's id. */
  'tickets.waitingChanged': string
}

export const ticketCalls = {
  /** Each gets a worktree and a chat, and is sent: at once, or when nothing blocks it any more. */
  'tickets.start': takes(z.object({ projectId: Id, ticketIds: z.array(RecordId) })).returns<StartedTickets>(),
  'tickets.waiting': takes(z.object({ projectId: Id })).returns<WaitingTicket[]>(),
  'tickets.stopWaiting': takes(z.object({ projectId: Id, ticketId: RecordId })).returns(),
  /** A new chat that names the ticket and holds `draft`, unsent. With `worktreeFor`, in a new worktree named after that. */
  'tickets.createChat': takes(
    z.object({ projectId: Id, ticketId: RecordId, draft: z.string(), worktreeFor: z.string().optional() }),
  ).returns<ChatSummary>(),
}
