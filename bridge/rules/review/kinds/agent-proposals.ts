import { mergeRecord } from '#core/map/merge'
import { newMapping } from '#core/map/new-records'
import { editedNode } from '#core/map/project-spec'
import type { Edit } from '#core/map/records'
import { diffOfEdits } from '#core/rules/diff-of-edits'
import type { Proposal } from '#core/map/review/proposal'
import { turnAddress } from '#core/rules/origin'
import { proposedFolder, proposedNames, readProposed, type Proposed } from '../../proposed'
import type { SpecMap } from '../../../map/spec-map'
import type { ProposalKind, ReviewContext } from '../proposal-kind'

const folderOf = ({ dataFolder, map }: ReviewContext) => proposedFolder(dataFolder, map.projectId)

/** What agents have proposed through `vibeless_propose`. */
export const agentProposals: ProposalKind = {
  watches: () => false,
  // With an acceptance undone, the proposal returns and needs its diff again.
  inputs: (context) => {
    const names = proposedNames(folderOf(context))
    return names.length > 0 ? `${context.map.revision} ${names.join()}` : ''
  },
  find: async (context) => readProposed(folderOf(context)).flatMap((each) => proposalOf(each, context.map)),
}

function proposalOf({ id, base, next, globs, origin }: Proposed, map: SpecMap): Proposal[] {
  const current = base && map.read(base.id)
  if (base && current?.kind !== 'node') return []
  const merged = base ? mergeRecord(base, editedNode(base, next), current) : next
  const displaces = (merged?.conflicts?.length ?? 0) > (current?.conflicts?.length ?? 0)
  const mapped = base ? map.heads.globsOf(base.id) : []
  const edits: Edit[] = [
    { base: current, next: merged },
    ...globs.filter((glob) => !mapped.includes(glob)).map((glob) => ({ next: newMapping(next.id, glob) })),
  ]
  const isEverywhere = !base && next.type === 'rule' && globs.length === 0
  const explanation = [
    `An agent proposes ${base ? 'this change' : `a new ${next.type}`}. No agent sees it unless you accept.`,
    isEverywhere && 'It has no mapping, so it would go to agents in every chat.',
    displaces && 'The node has been edited since; accepting keeps that edit beside it as a conflict.',
  ]
  return [
    {
      id,
      evidence: id,
      label: 'From an agent',
      tone: 'violet',
      title: next.name,
      explanation: explanation.filter(Boolean).join(' '),
      displaces,
      links: origin && [{ label: 'The turn that proposed it', href: turnAddress(origin) }],
      diff: diffOfEdits(edits, map.heads),
      edits,
    },
  ]
}
