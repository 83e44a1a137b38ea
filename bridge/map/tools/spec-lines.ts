import { cutAt, type Head } from '#core/map/heads'
import { stalenessOf, staleReason } from '#core/rules/staleness'
import type { SpecMap } from '../spec-map'

// The pieces that the spec tools' answers are made of.

interface Named {
  id: string
  name: string
  source?: { path: string }
}

/** Whatever a name holds, it stays on its line. */
export const oneLine = (text: string) => cutAt(text.slice(0, 1000).replace(/\s+/g, ' ').trim(), 300)

export function label({ id, name, source }: Named): string {
  return `[${id}] ${oneLine(name)}${source ? ` <${oneLine(source.path)}>` : ''}`
}

export function nodeFacts({ type, scopeLevel, scopeName, tokens }: Head<'node'>): string {
  return `(${type}, ${scopeLevel}${scopeName ? ` ${oneLine(scopeName)}` : ''}, ~${tokens} tokens)`
}

export function nodeLine(node: Head<'node'>): string {
  // Most imported documents begin with their own name.
  const saysMore = node.summary && node.summary.replace(/^#+\s+/, '') !== node.name
  return `${label(node)} ${nodeFacts(node)}${saysMore ? `: ${node.summary}` : ''}`
}

/** Why the code may have moved away from a node, with the newest commits. */
export function staleLine(map: SpecMap, nodeId: string): string | undefined {
  const stale = stalenessOf(map.derived.staleNodes?.(map) ?? {}, map.heads, nodeId)
  if (!stale) return undefined
  const commits = stale.commits
    .slice(0, 3)
    .map(({ hash, subject }) => `${hash.slice(0, 7)} ${JSON.stringify(cutAt(subject, 72))}`)
  return `May be stale: ${oneLine(staleReason(stale))}${commits.length > 0 ? ` (${commits.join(', ')})` : ''}. Check it against the code.`
}

export function list(title: string, lines: string[]): string {
  return lines.length === 0 ? `${title}: none` : [`${title}:`, ...lines.map((line) => `- ${line}`)].join('\n')
}

/** The same for an inactive node and another project's, so that neither shows. */
export function notFound(id: string): Error {
  return new Error(`This project has no node ${oneLine(id)}. Find IDs with vibeless_search_specs.`)
}
