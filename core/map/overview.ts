import { counted } from '../text/numbers'
import type { Head } from './heads'
import { isHidden } from './hidden'
import type { MapHeads } from './map-heads'

export const dayMs = 86_400_000
const staleAfterDays = 7

/** The map as agents see it: its active nodes. */
export interface Overview {
  visible: Head<'node'>[]
  hidden: Head<'node'>[]
  /** How many are history, and so neither visible nor hidden. */
  history: number
  lastUpdate: number | undefined
}

function overview(heads: MapHeads): Overview {
  const found: Overview = { visible: [], hidden: [], history: 0, lastUpdate: undefined }
  for (const node of heads.list('node')) {
    if (!node.active) continue
    if (heads.knowledgeOf(node) === 'history') found.history++
    else found[isHidden(node) ? 'hidden' : 'visible'].push(node)
    found.lastUpdate = Math.max(found.lastUpdate ?? 0, node.updatedAt)
  }
  return found
}

export function overviewOf(heads: MapHeads): Overview {
  return heads.memo(overview, ['node', 'ticket', 'edge'])
}

/** Why the map may be stale. None if it is fresh. */
export function staleReasons({ lastUpdate }: Overview, pendingReviews: number, now: number): string[] {
  const reasons: string[] = []
  if (pendingReviews > 0)
    reasons.push(`${counted(pendingReviews, 'change is', 'changes are')} waiting for review`)
  const days = Math.floor((now - (lastUpdate ?? now)) / dayMs)
  if (lastUpdate === undefined) reasons.push('the map is empty')
  if (days >= staleAfterDays) reasons.push(`no active node has been updated in ${days} days`)
  return reasons
}
