import type { SearchHit } from '../search/search-index'
import { queryWords, subjectOfTask } from '../search/query'
import { stem } from '../search/word-forms'
import type { DocumentHistory } from './document-history'
import { fixedFolders, isExclusion } from './globs'
import { groupBy } from './group-by'
import type { Head } from './heads'
import { isMention } from './knowledge'
import type { Link } from './links'
import type { MapHeads } from './map-heads'
import { dayMs, overviewOf } from './overview'
import { pathsIn } from './paths-in-text'
import { isOpen } from './plan'

type Node = Head<'node'>

export const mostSuggestions = 5
/** Edges are followed from this many of the best matches. */
export const inheritedFrom = 5
const mostPaths = 20

// The best text match scores 1. The first four weights were fitted to real commits: see e2e/bench/suggestions.ts.
// Ticket, recency and scope are worth little: they decide between matches that are nearly as good.
const worth = {
  title: 0.5,
  fileName: 0.45,
  pastCommits: 0.5,
  activity: 0.17,
  path: 0.6,
  ticket: 0.06,
  recency: 0.015,
  scope: { project: 0, domain: 0.005, feature: 0.01 },
}
/** Less activity than this is as good as none. */
const dormant = 0.05
const recencyHalfLifeDays = 14
/** A linked node scores at least `floor` of its neighbour's match, and gains `bonus` of it on top of its own. */
const inherited = { floor: 0.4, bonus: 0.02 }

export interface Suggestion {
  node: Node
  score: number
  reasons: string[]
}

export interface SuggestionQuery {
  description: string
  /** Best first. */
  matches: SearchHit[]
  /** The edges of the first `inheritedFrom` matches. */
  links: Link[]
  history: DocumentHistory
  admits: (node: Node) => boolean
}

function nodesOfOpenTickets(heads: MapHeads): Set<string> {
  const open = heads.list('ticket').filter(isOpen)
  return new Set(open.flatMap(({ nodeIds }) => nodeIds))
}

const indexBySource = (heads: MapHeads) =>
  groupBy(heads.list('node'), ({ source, active, mirrors }) =>
    source && active && !mirrors ? [source.path] : [],
  )

/** The active nodes that were imported from each file. */
export const nodesBySource = (heads: MapHeads) => heads.memo(indexBySource, ['node'])

export const bestFirst = (a: Pick<Suggestion, 'node' | 'score'>, b: typeof a) =>
  b.score - a.score || (a.node.id < b.node.id ? -1 : 1)

/** Every node that has to do with a task, best first. Neither the clock nor the order of the records matters. */
export function suggest(heads: MapHeads, task: SuggestionQuery): Suggestion[] {
  const { description, matches, links, history, admits } = task
  const text = relative(matches)
  const commits = relative(
    history
      .changedForTasksLike(description)
      .flatMap(
        ({ id, score }) =>
          nodesBySource(heads)
            .get(id)
            ?.map((node) => ({ node, score })) ?? [],
      )
      .flatMap(({ node, score }) => (admits(node) ? { id: node.id, score } : [])),
  )
  const neighbours = bestNeighbours(links, text)
  const paths = governedPaths(heads, description)
  const ticketed = heads.memo(nodesOfOpenTickets, ['ticket'])
  const words = new Set(queryWords(subjectOfTask(description)).map(stem))
  const { lastUpdate = 0 } = overviewOf(heads)

  const matched = new Set([...text.keys(), ...commits.keys(), ...paths.keys()])
  const candidates = [...new Set([...matched, ...neighbours.keys(), ...ticketed])]
    .flatMap((id) => heads.get('node', id) ?? [])
    .filter(admits)
  const suggestions = candidates.map((node): Suggestion => {
    const { id } = node
    const linked = neighbours.get(id) ?? 0
    // In whole days, so that the nodes of one import are equally recent.
    const age = Math.floor((lastUpdate - node.updatedAt) / dayMs)
    const score =
      Math.max(text.get(id) ?? 0, inherited.floor * linked) +
      inherited.bonus * linked +
      worth.pastCommits * (commits.get(id) ?? 0) +
      (matched.has(id) ? nameScore(node, words) + activityScore(node, history) : 0) +
      (paths.has(id) ? worth.path : 0) +
      (ticketed.has(id) ? worth.ticket : 0) +
      worth.recency * 0.5 ** (age / recencyHalfLifeDays) +
      worth.scope[node.scopeLevel]
    const reasons = [
      text.has(id) && 'text',
      commits.has(id) && 'past commits',
      paths.get(id),
      ticketed.has(id) && 'open ticket',
      neighbours.has(id) && 'edge',
    ]
    return { node, score, reasons: reasons.filter((reason) => typeof reason === 'string') }
  })
  return suggestions.sort(bestFirst)
}

/** Each hit's score as a share of the first one's. */
const relative = (hits: SearchHit[]) => new Map(hits.map(({ id, score }) => [id, score / hits[0]!.score]))

/** A task that says all of a node's title, or of its file's name, is very likely about that node. */
function nameScore({ name, source }: Node, words: Set<string>): number {
  const shareSaid = (text: string) => {
    const own = queryWords(text).map(stem)
    return own.filter((word) => words.has(word)).length / (own.length || 1)
  }
  // `hooks/index.md` goes by its folder.
  const fileName = source?.path.replace(/(\/(index|readme|spec))?\.\w+$/i, '').replace(/.*\//, '')
  return worth.title * shareSaid(name) + worth.fileName * shareSaid(fileName ?? name)
}

/** A document that the team keeps editing is the one that counts. One written in the app counts as just edited. */
function activityScore({ source }: Node, history: DocumentHistory): number {
  if (history.documents.length === 0) return 0
  const activity = source ? (history.activityOf(source.path) ?? 0) : 1
  return worth.activity * Math.log(1 + activity / dormant)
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

/** The nodes mapped to a file or folder that the description names, each with the reason to show. */
function governedPaths(heads: MapHeads, description: string): Map<string, string> {
  const reasons = new Map<string, string>()
  for (const path of pathsIn(description)
    .filter((each) => each.includes('/'))
    .slice(0, mostPaths)) {
    const inFolder = heads.memo(mappingsByFolder, ['mapping', 'node']).get(path.replace(/\/$/, '')) ?? []
    const mapped = [...heads.governing(path), ...heads.related(path)]
    const matching = [...inFolder, ...mapped.map(({ node, glob }) => ({ nodeId: node.id, glob }))]
    // A glob for the whole project says nothing about this path.
    for (const { nodeId, glob } of matching.filter((each) => !each.glob.startsWith('*'))) {
      const verb = isMention(heads.get('node', nodeId)!, glob) ? 'mentions' : 'governs'
      reasons.set(nodeId, `${verb} ${path.replace(/\/$/, '')}`)
    }
  }
  return reasons
}
