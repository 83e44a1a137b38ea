import { orUndefined } from '../../../text/or-undefined'
import { decisionEdit } from '../../decisions'
import type { Link } from '../../links'
import type { MapHeads } from '../../map-heads'

export interface Evidence {
  /** How many imports lead from the one node's files to the other's. */
  imports?: number
  /** What the one node's content mentions of the other. */
  mentions?: 'name' | 'scope'
  /** How many files both are mapped to. */
  sharedFiles?: number
}

export interface AutomaticEdge extends Link {
  /** New each time the edge is added, so that an earlier deletion no longer applies. */
  id: string
  relationship: 'depends_on' | 'related_to'
  confidence: number
  evidence: Evidence
  /** Its evidence is gone: it waits under Pending edge removals, and counts until then. */
  pending?: true
}

export interface DerivedEdges {
  /** Changes whenever the edges do. */
  version: string
  /** Each node's outgoing edges, for `edgesIn`. As text, 100,000 pass through the bridge without holding it up. */
  lists: string[]
}

/** They are not checked one by one: only the bridge writes them. A damaged list has none. */
export function edgesIn(list: string): AutomaticEdge[] {
  return orUndefined(() => JSON.parse(list) as AutomaticEdge[]) ?? []
}

export interface DeriveReport {
  added: number
  refreshed: number
  proposedForRemoval: number
}

/** `related_to` has no direction. */
export function keyOf({ from, to, relationship }: Link): string {
  return relationship === 'related_to' && to < from
    ? `${to} ${relationship} ${from}`
    : `${from} ${relationship} ${to}`
}

const handMadeKeys = (heads: MapHeads) => new Set(heads.edges().map(keyOf))

export function isHandMade(heads: MapHeads, key: string): boolean {
  return heads.memo(handMadeKeys, ['edge', 'node']).has(key)
}

const removedIds = (heads: MapHeads) =>
  new Set(
    heads.list('decision').flatMap(({ verdict, evidence }) => (verdict === 'removed' ? [evidence] : [])),
  )

/** Both its nodes exist, and the person has neither removed it nor made the same edge by hand. */
export function stands(heads: MapHeads, edge: AutomaticEdge): boolean {
  return (
    heads.get('node', edge.from) !== undefined &&
    heads.get('node', edge.to) !== undefined &&
    !heads.memo(removedIds, ['decision']).has(edge.id) &&
    !isHandMade(heads, keyOf(edge))
  )
}

/** Deletes an edge or accepts its removal. If its evidence holds, the next run adds it again. */
export const removal = (heads: MapHeads, edge: AutomaticEdge) =>
  decisionEdit(heads, keyOf(edge), 'removed', edge.id)
