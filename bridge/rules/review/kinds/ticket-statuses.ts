import { statusProposal } from '#core/map/review/ticket-status'
import type { ProposalKind } from '../proposal-kind'

/** Tickets that were started or merged where the map cannot be written: in Neovim, a terminal or a forge. */
export const ticketStatuses: ProposalKind = {
  watches: () => false,
  inputs(context) {
    const news = context.ticketNews()
    return news.length > 0 ? `${context.map.revision} ${JSON.stringify(news)}` : ''
  },
  async find(context) {
    const all = context.ticketNews()
    const merged = new Set(all.filter(({ status }) => status === 'done').map(({ ticketId }) => ticketId))
    return all
      .filter(({ status, ticketId }) => status === 'done' || !merged.has(ticketId))
      .filter((news, at, kept) => kept.findLastIndex(({ ticketId }) => ticketId === news.ticketId) === at)
      .flatMap((news) => statusProposal(news, context.map.read(news.ticketId)) ?? [])
  },
}
