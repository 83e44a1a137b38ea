import { statSync } from 'node:fs'
import { idFrom } from '#core/map/new-records'
import { newPhase, newTicket } from '#core/map/plan'
import type { Edit } from '#core/map/records'
import { diffOfEdits } from '#core/rules/diff-of-edits'
import { turnAddress } from '#core/rules/origin'
import { counted } from '#core/text/numbers'
import { proposedPhases, proposedPhasesPath } from '../../proposed-phases'
import type { ProposalKind } from '../proposal-kind'

/** A plan that an agent has proposed: a phase and its tickets, as one item. */
export const agentPhases: ProposalKind = {
  watches: () => false,
  inputs({ dataFolder, map }) {
    const stats = statSync(proposedPhasesPath(dataFolder, map.projectId), { throwIfNoEntry: false })
    return stats ? `${map.revision} ${stats.ino} ${stats.mtimeMs}` : ''
  },
  find: async ({ dataFolder, map: { projectId, heads } }) =>
    proposedPhases(dataFolder, projectId).data.map(({ id, plan, origin }) => {
      const ticketId = (name: string) => idFrom(id, name)
      const phase = newPhase(heads, { id, updatedAt: 0, name: plan.name, content: plan.description })
      const tickets = plan.tickets.map(({ name, description, criteria, after }, at) => {
        const ticket = newTicket(heads, {
          id: ticketId(name),
          updatedAt: 0,
          name,
          content: description,
          phaseId: id,
          criteria: criteria.map((text) => ({ text, done: false })),
          ...(after.length > 0 && { dependsOn: [...new Set(after)].map(ticketId) }),
        })
        return { ...ticket, order: ticket.order + at }
      })
      const edits: Edit[] = [phase, ...tickets].map((next) => ({ next }))
      return {
        id,
        evidence: id,
        label: 'A plan',
        tone: 'violet',
        title: plan.name,
        explanation: `An agent proposes a phase with ${counted(tickets.length, 'ticket')}. Accepting adds them, and starts nothing.`,
        links: origin && [{ label: 'The turn that proposed it', href: turnAddress(origin) }],
        diff: diffOfEdits(edits, heads),
        edits,
      }
    }),
}
