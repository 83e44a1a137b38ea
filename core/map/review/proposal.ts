import { decisionAbout, decisionEdit, decisionIdOf } from '../decisions'
import type { MapHeads } from '../map-heads'
import { idFrom } from '../new-records'
import type { Edit, MapRecord } from '../records'

/** Something that waits in Review. The bridge derives it; only a person's decision reaches the map. */
export interface Proposal {
  /** The same for as long as it is about the same thing. */
  id: string
  /** What it rests on. A decision holds until this changes. */
  evidence: string
  /** Its sort, in a word or two: "New file". */
  label: string
  tone: 'success' | 'info' | 'warning' | 'danger' | 'violet'
  title: string
  path?: string
  /** What happened, and what accepting does. */
  explanation: string
  /** Accepting would displace something that the person wrote, so "Accept all" leaves it. */
  displaces?: boolean
  /** To places in the app. */
  links?: { label: string; href: string }[]
  /** Unified diff. */
  diff: string
  /** With none, it can only be dismissed. */
  edits: Edit[]
}

const subjectPrefix = 'review:'
export const decisionId = (proposalId: string) => decisionIdOf(subjectPrefix + proposalId)

export const decisionOn = (proposalId: string, heads: MapHeads) =>
  decisionAbout(heads, subjectPrefix + proposalId)

export function isDecided({ id, evidence }: Pick<Proposal, 'id' | 'evidence'>, heads: MapHeads): boolean {
  return decisionOn(id, heads)?.evidence === evidence
}

/** A file that cannot be read, or another reason why changes are not being seen. */
export function problemProposal({ source, reason }: { source?: string; reason: string }): Proposal {
  return {
    id: idFrom('problem', source ?? reason),
    evidence: idFrom(reason),
    label: 'Cannot be read',
    tone: 'danger',
    title: source?.split('/').at(-1) || source || reason,
    path: source,
    explanation: reason,
    diff: '',
    edits: [],
  }
}

/** These are about one checkout's files, so they are not shared. */
export function isReviewDecision(record: MapRecord): boolean {
  return record.kind === 'decision' && record.subject.startsWith(subjectPrefix)
}

/** The decision is saved with the edits, so one Undo takes back both and the proposal returns. */
export function decisionEdits(
  proposal: Proposal,
  verdict: 'accepted' | 'dismissed',
  heads: MapHeads,
): Edit[] {
  const decision = decisionEdit(heads, subjectPrefix + proposal.id, verdict, proposal.evidence)
  return verdict === 'accepted' ? [...proposal.edits, decision] : [decision]
}
