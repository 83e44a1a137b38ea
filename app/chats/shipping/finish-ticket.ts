import { decisionId, editsOver } from '#core/map/review/proposal'
import { statusProposal } from '#core/map/review/ticket-status'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { offerUndo } from '../../map/UndoButton'
import type { Services } from '../../services'

/** Accepts at once what Review would propose, so that a ticket which is opened again is not proposed anew. */
export async function finishTicket(maps: Services['maps'], { projectId, ticketNews }: ChatSummary) {
  if (ticketNews?.status !== 'done') return
  const proposal = statusProposal(ticketNews, await maps.read(projectId, 'ticket', ticketNews.ticketId))
  if (!proposal) return
  const edits = editsOver(
    await maps.read(projectId, 'decision', decisionId(proposal.id)),
    proposal,
    'accepted',
  )
  offerUndo(
    maps,
    `Marked ${proposal.title} Done`,
    await maps.save(projectId, `Finish ${proposal.title}`, edits),
  )
}
