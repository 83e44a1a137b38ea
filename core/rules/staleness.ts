import { decisionAbout, decisionEdit } from '../map/decisions'
import type { Head } from '../map/heads'
import type { MapHeads } from '../map/map-heads'
import { counted } from '../text/numbers'

export interface Commit {
  hash: string
  subject: string
  /** In milliseconds. */
  at: number
}

/** Why a node may no longer be true. */
export interface Staleness {
  /** The node's `confirmedAt` when this was found. Once that changes, `churn` no longer applies. */
  since: number
  /** Set if its files have changed a lot. */
  churn?: { commits: number; lines: number }
  /** Globs that used to match a file. */
  deadGlobs: string[]
  /** The newest of the commits behind either. */
  commits: Commit[]
}

export type StaleNodes = Record<string, Staleness>

const manyCommits = 10
const fewestLines = 20

/**
 * A node is stale once half of its code has changed, or a tenth of it over many commits. Gives the largest code, in
 * lines, for which these changes reach that.
 */
export function largestCodeStaledBy({ commits, lines }: NonNullable<Staleness['churn']>): number {
  return commits >= manyCommits ? lines * 10 : lines >= fewestLines ? lines * 2 : -1
}

const subjectOf = (nodeId: string) => `still-right:${nodeId}`

/** When a person last wrote the node, or said that it is still right. */
export function confirmedAt(heads: MapHeads, node: Head<'node'>): number {
  return Math.max(node.updatedAt, Number(decisionAbout(heads, subjectOf(node.id))?.evidence) || 0)
}

export const stillRightEdit = (heads: MapHeads, nodeId: string, now: number) =>
  decisionEdit(heads, subjectOf(nodeId), 'kept', String(now))

/** What was worked out earlier, less what an edit has settled since. */
export function stalenessOf(found: StaleNodes, heads: MapHeads, nodeId: string): Staleness | undefined {
  const [stale, node] = [Object.hasOwn(found, nodeId) && found[nodeId], heads.get('node', nodeId)]
  if (!stale || !node?.active) return undefined
  const churn = confirmedAt(heads, node) > stale.since ? undefined : stale.churn
  const deadGlobs = stale.deadGlobs.filter((glob) => heads.globsOf(nodeId).includes(glob))
  return churn || deadGlobs.length > 0 ? { ...stale, churn, deadGlobs } : undefined
}

export function staleReason({ churn, deadGlobs }: Staleness): string {
  const reasons = [
    churn &&
      `${counted(churn.commits, 'commit')} changed ${counted(churn.lines, 'line')} of its files since it was written`,
    deadGlobs.length > 0 && `no file matches ${deadGlobs.slice(0, 5).join(' or ')} any more`,
  ]
  return reasons.filter(Boolean).join(', and ')
}
