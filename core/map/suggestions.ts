import type { SearchHit } from '../search/orama-database'
import { fixedFolders, isExclusion } from './globs'
import { groupBy } from './group-by'
import type { Head } from './heads'
import type { Link } from './links'
import type { MapHeads } from './map-heads'
import { dayMs } from './overview'
import { isOpen } from './plan'

const mostSuggestions = 5
/** Edges are followed from this many of the best matches. */
export const inheritedFrom = 5
const mostPaths = 20

// The best text match scores 1. Ticket, recency and scope are worth little beside it: they decide between
// matches that are nearly as good, and never push aside one that is clearly better.
const worth = { path: 0.6, ticket: 0.06, recency: 0.015, scope: { project: 0, domain: 0.005, feature: 0.01 } }
const recencyHalfLife = 14 * dayMs
/** A linked node scores at least `floor` of its neighbour's match, and gains `bonus` of it on top of its own. */
const inherited = { floor: 0.4, bonus: 0.02 }

export interface Suggestion {
  node: Head<'node'>
  reasons: string[]
}

export interface Task {
  description: string
  /** Best first. */
  matches: SearchHit[]
  /** The edges of the first `inheritedFrom` matches. */
  links: Link[]
  admits: (node: Head<'node'>) => boolean
  now: number
}

function nodesOfOpenTickets(heads: MapHeads): Set<string> {
  const open = heads.list('ticket').filter(isOpen)
  return new Set(open.flatMap(({ nodeIds }) => nodeIds))
}

/** The nodes to start a task from, best first. */
export function suggest(heads: MapHeads, { description, matches, links, admits, now }: Task): Suggestion[] {
  const text = new Map(matches.map(({ id, score }) => [id, score / (matches[0]?.score ?? 1)]))
  const neighbours = bestNeighbours(links, text)
  const paths = governedPaths(heads, description)
  const ticketed = heads.memo(nodesOfOpenTickets, ['ticket'])

  const scored: { node: Head<'node'>; score: number }[] = []
  for (const id of new Set([...text.keys(), ...neighbours.keys(), ...paths.keys(), ...ticketed])) {
    const node = heads.get('node', id)
    if (!node || !admits(node)) continue
    const linked = neighbours.get(id) ?? 0
    const score =
      Math.max(text.get(id) ?? 0, inherited.floor * linked) +
      inherited.bonus * linked +
      (paths.has(id) ? worth.path : 0) +
      (ticketed.has(id) ? worth.ticket : 0) +
      worth.recency * 0.5 ** (Math.max(0, now - node.updatedAt) / recencyHalfLife) +
      worth.scope[node.scopeLevel]
    if (score <= (scored[mostSuggestions - 1]?.score ?? 0)) continue
    scored.push({ node, score })
    scored.sort((a, b) => b.score - a.score).splice(mostSuggestions)
  }
  return scored.map(({ node }) => ({
    node,
    reasons: [
      text.has(node.id) && 'text',
      paths.has(node.id) && `governs ${paths.get(node.id)}`,
      ticketed.has(node.id) && 'open ticket',
      neighbours.has(node.id) && 'edge',
    ].filter((reason) => reason !== false),
  }))
}

/** For each linked node, the text score of its best neighbour. */
function bestNeighbours(links: Link[], text: Map<string, number>): Map<string, number> {
  const best = new Map<string, number>()
  const inherit = (heir: string, score = 0) => score > (best.get(heir) ?? 0) && best.set(heir, score)
  for (const { from, to, relationship, confidence = 1 } of links) {
    if (relationship !== 'depends_on' && relationship !== 'related_to') continue
    inherit(to, confidence * (text.get(from) ?? 0))
    inherit(from, confidence * (text.get(to) ?? 0))
  }
  return best
}

const mappingsByFolder = (heads: MapHeads) =>
  groupBy(heads.mappings(), ({ glob }) => (isExclusion(glob) ? [] : [fixedFolders(glob).join('/')]))

/** The nodes mapped to a file or folder that the description names, each with that path. */
function governedPaths(heads: MapHeads, description: string): Map<string, string> {
  const paths = description
    .split(/[\s`"',;:]+/)
    .filter((word) => word.length < 300 && /\w\//.test(word) && !word.startsWith('//'))
    .map((word) => word.replace(/^\(?(\.\/)?|[/.)?!]+$/g, ''))
    .slice(0, mostPaths)
  const governing = (path: string) => [
    // A glob for the whole project says nothing about this path.
    ...[...heads.governing(path), ...heads.related(path)].flatMap(({ node, glob }) =>
      glob.startsWith('*') ? [] : node.id,
    ),
    ...(heads.memo(mappingsByFolder, ['mapping', 'node']).get(path) ?? []).map(({ nodeId }) => nodeId),
  ]
  return new Map(paths.flatMap((path) => governing(path).map((id) => [id, path] as const)))
}
