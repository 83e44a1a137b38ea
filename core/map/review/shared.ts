import type { MapHeads } from '../map-heads'
import { idFrom } from '../new-records'
import { decisionOn, type Proposal } from './proposal'

export const sharedLabel = 'Shared'
export const sharedProposalId = (recordId: string) => idFrom('shared', recordId)

/** Whether this record came, or was last changed, by way of the shared map. */
export function wasTaken(recordId: string, heads: MapHeads): boolean {
  return decisionOn(sharedProposalId(recordId), heads)?.verdict === 'accepted'
}

/** The waiting proposals that bring records which this map lacks, as all do in a fresh clone. Like Accept all, it leaves those that need a look. */
export function sharedAdditions(proposals: Proposal[]): Proposal[] {
  return proposals.filter(
    ({ label, edits, displaces }) => label === sharedLabel && !displaces && edits.every(({ base }) => !base),
  )
}
