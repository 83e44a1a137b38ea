import { nodeTypes, scopeLevels } from '#core/map/choices'
import { compareNames } from '#core/map/compare-names'
import type { Head } from '#core/map/heads'
import { overviewOf, staleReasons } from '#core/map/overview'
import { mostSuggestions, type Suggestion } from '#core/map/suggestions'
import { capped, paragraphs } from '#core/text/lists'
import type { SpecMap } from '../spec-map'
import { label, list, nodeLine, oneLine, staleLine } from './spec-lines'

const mostListedNodes = 150
const mostCodeLines = 15
const mostStaleLines = 5

export async function declareIntent(
  map: SpecMap,
  description: string,
  includeHidden: boolean,
): Promise<string> {
  const pending = (await map.derived.pendingReviews?.(map)) ?? 0
  const overview = overviewOf(map.heads)
  const stale = staleReasons(overview, pending, Date.now())
  if (map.isDamaged) stale.push('part of it is damaged on disk until the app is next opened')
  const { visible, hidden, history } = overview
  const suggestions = await suggestionsFor(map, description, includeHidden)
  const code = await codeOf(map, suggestions)
  const staleIds = [
    ...suggestions.map(({ node }) => node.id),
    ...Object.keys(map.derived.staleNodes?.(map) ?? {}),
  ]
  const outdated = [...new Set(staleIds)].flatMap((id) => {
    const line = staleLine(map, id)
    return line ? `${label(map.heads.get('node', id)!)}: ${line}` : []
  })
  if (outdated.length > 0) stale.push('the code has moved on from the stale nodes listed below')
  return paragraphs(
    stale.length > 0
      ? `WARNING: the map may be stale: ${stale.join('; ')}. Treat suggestions as hints and check the code.`
      : 'Freshness: the map is up to date.',
    projectMap(map.projectName, includeHidden ? [...visible, ...hidden] : visible),
    !includeHidden &&
      hidden.length > 0 &&
      `${hidden.length} hidden (config and entry files): pass include_hidden=true to list them.`,
    history > 0 && `${history} more are history (finished or superseded work): only search finds them.`,
    suggestionList(suggestions),
    outdated.length > 0 && list('Stale nodes', capped(outdated, mostStaleLines)),
    code.length > 0 && list('Their code', capped(code, mostCodeLines)),
    'The map is authoritative; suggestions are guesses. Read a node with vibeless_get_node.',
  )
}

export async function startingPoints(
  map: SpecMap,
  description: string,
  includeHidden: boolean,
): Promise<string> {
  return suggestionList(await suggestionsFor(map, description, includeHidden))
}

function projectMap(projectName: string, nodes: Head<'node'>[]): string {
  const title = `Map of ${oneLine(projectName)}, ${nodes.length} ${nodes.length === 1 ? 'node' : 'nodes'}`
  const rank = (node: Head<'node'>) =>
    nodeTypes.indexOf(node.type) * scopeLevels.length + scopeLevels.indexOf(node.scopeLevel)
  if (nodes.length <= mostListedNodes) {
    const sorted = nodes.toSorted((a, b) => rank(a) - rank(b) || compareNames(a.name, b.name))
    return list(title, sorted.map(nodeLine))
  }
  const groups = nodeTypes.flatMap((type) => scopeLevels.map((level) => `${type}, ${level}`))
  const counts = groups.map(() => 0)
  for (const node of nodes) counts[rank(node)]!++
  const lines = groups.flatMap((group, at) => (counts[at] ? `${group}: ${counts[at]}` : []))
  return list(`${title} (too many to list; use vibeless_search_specs)`, lines)
}

async function suggestionsFor(map: SpecMap, description: string, includeHidden: boolean) {
  return (await map.suggestions(description, includeHidden)).slice(0, mostSuggestions)
}

function suggestionList(suggestions: Suggestion[]): string {
  const lines = suggestions.map(({ node, reasons }) => `${nodeLine(node)} {${reasons.join(', ')}}`)
  return list('Suggested starting points', lines)
}

/** Taken from each node in turn, so that one wide glob does not crowd out the rest. */
async function codeOf(map: SpecMap, suggestions: Suggestion[]): Promise<string[]> {
  if (!map.derived.matchingCode) return []
  const ranked: { line: string; rank: number }[] = []
  for (const { node } of suggestions) {
    const globs = map.heads.globsOf(node.id)
    const lines = globs.length > 0 ? await map.derived.matchingCode(map, globs) : []
    lines.forEach((line, rank) => ranked.push({ line, rank }))
  }
  return [...new Set(ranked.sort((a, b) => a.rank - b.rank).map(({ line }) => oneLine(line)))]
}
