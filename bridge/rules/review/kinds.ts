import { agentPhases } from './kinds/agent-phases'
import { agentProposals } from './kinds/agent-proposals'
import { drift } from './kinds/drift'
import { sharedMap } from './kinds/shared-map'
import { sourceFiles } from './kinds/source-files'
import { ticketStatuses } from './kinds/ticket-statuses'
import type { ProposalKind } from './proposal-kind'

/** In the order that Review lists them. */
export const proposalKinds: ProposalKind[] = [
  drift,
  ticketStatuses,
  agentProposals,
  agentPhases,
  sharedMap,
  sourceFiles,
]
