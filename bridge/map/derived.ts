import type { DocumentHistory } from '#core/map/document-history'
import type { Link } from '#core/map/links'
import type { StaleNodes } from '#core/rules/staleness'
import type { SpecMap } from './spec-map'

/**
 * What is worked out for a map, as opposed to what a person wrote. The bridge and `vibeward mcp` each supply
 * one, the latter with no bridge running. The tools do without a part that is absent.
 */
export interface Derived {
  /** The repository's files, relative to it. */
  files?(map: SpecMap): Promise<readonly string[]>
  /** How many proposals wait in Review. */
  pendingReviews?(map: SpecMap): Promise<number>
  /** As the bridge last found them. */
  staleNodes?(map: SpecMap): StaleNodes
  /** What the repository's commits say about the nodes' files, as the bridge last read them. */
  documentHistory?(map: SpecMap): DocumentHistory
  /** The automatic edges from or to any of these nodes, after the person's decisions. */
  automaticEdges?(map: SpecMap, nodeIds: string[]): Promise<Link[]>
  /** A line for each entry of the code graph in the files that one node's globs cover, the most telling first. */
  matchingCode?(map: SpecMap, globs: string[]): Promise<string[]>
}
