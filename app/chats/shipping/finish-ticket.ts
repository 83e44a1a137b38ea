import { MapHeads } from '#core/map/map-heads'
import { decisionEdits, decisionId } from '#core/map/review/proposal'
import { statusProposal } from '#core/map/review/ticket-status'
import type { ChatSummary } from '#core/protocol/chat-calls'
import type { Services } from '../../services'

/** Accepts at once what Review would propose, so that a ticket which is opened again is not proposed anew. */
export async function finishTicket(maps: Services['maps'], { projectId, ticketNews }: ChatSummary) {
  if (ticketNews?.status !== 'done') return
  const proposal = statusProposal(ticketNews, await maps.read(projectId, 'ticket', ticketNews.ticketId))
  if (!proposal) return
  // Of the whole map, only an earlier decision on this proposal matters.
  const [heads, id] = [new MapHeads(), decisionId(proposal.id)]
  heads.apply(id, await maps.read(projectId, 'decision', id))
  const edits = decisionEdits(proposal, 'accepted', heads)
  await maps.save(projectId, `Finish ${proposal.title}`, edits, `Marked ${proposal.title} Done`)
}
