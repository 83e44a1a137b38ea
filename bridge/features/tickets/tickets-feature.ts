import { inBackground } from '../../base/log'
import type { Chat } from '../../chats/chat'
import type { Feature } from '../../chats/feature'
import type { MapWriter } from '../../map/map-writer'
import { defineTool, toolsFor } from '../../mcp/tool'
import { PhasePlan, proposePhase } from '../../rules/proposed-phases'
import { TicketStarts, type StartNeeds } from './starting'

/** Turns a chat's plan into tickets, and tickets into chats. */
export function ticketsFeature(
  needs: StartNeeds & { mapWriter: MapWriter },
  proposed: (projectId: string) => void,
): Feature {
  const starts = new TicketStarts(needs)
  needs.mapWriter.on('change', (projectId) =>
    inBackground('Starting tickets', starts.startUnblocked(projectId)),
  )
  const proposeTool = defineTool(
    'nvim_propose_phase',
    'Propose a plan as a phase with tickets, for the user to review.',
    PhasePlan.shape,
    (plan, { id: chatId, projectId, turn }: Chat) => {
      const origin = turn && { chatId, turn: turn.record.key }
      const answer = proposePhase(needs.dataFolder, needs.maps.of(projectId), plan, origin)
      proposed(projectId)
      return answer
    },
  )
  return {
    tools: toolsFor([proposeTool], (chat: Chat) => chat),
    handlers: {
      'tickets.start': ({ projectId, ticketIds }) => starts.start(projectId, ticketIds),
      'tickets.waiting': ({ projectId }) => starts.waitingIn(projectId),
      'tickets.stopWaiting': ({ projectId, ticketId }) => starts.setWaiting(projectId, ticketId, undefined),
    },
  }
}
