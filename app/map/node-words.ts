import type { NodeType, ScopeLevel } from '#core/map/choices'
import type { Head } from '#core/map/heads'
import type { Tone } from '../ui/Badge'

const levelNames: Record<ScopeLevel, string> = { project: 'Project', domain: 'Domain', feature: 'Feature' }

export const levelName = (level: ScopeLevel) => levelNames[level]

export const typeTones: Record<NodeType, Tone> = { rule: 'warning', spec: 'accent', standard: 'info' }

/** Those with every typed word in their name, scope name or source path, or with the typed ID. */
export function nodesMatching(nodes: readonly Head<'node'>[], typed: string): readonly Head<'node'>[] {
  const wanted = typed.trim()
  if (wanted === '') return nodes
  const words = wanted.toLowerCase().split(/\s+/)
  return nodes.filter(({ id, name, scopeName, source }) => {
    const text = `${name} ${scopeName} ${source?.path ?? ''}`.toLowerCase()
    return id === wanted || words.every((word) => text.includes(word))
  })
}
