import { scopeLevels } from '../map/choices'
import { isExclusion } from '../map/globs'
import type { Head } from '../map/heads'
import { isRule } from '../map/knowledge'
import type { MapHeads } from '../map/map-heads'
import { isAgentFile } from '../map/own-voice'
import { projectWideNodes } from '../map/topology/coverage'

export interface Governing {
  node: Head<'node'>
  /** Absent for a project-wide rule. */
  glob?: string
}

const everywhere = (heads: MapHeads): Governing[] =>
  projectWideNodes(heads)
    .filter(isRule)
    .map((node) => ({ node }))

export function projectWideRules(heads: MapHeads): Governing[] {
  return heads.memo(everywhere, ['node', 'mapping'])
}

/** Undefined for a node that is no rule of any file now. */
export function standingRule(heads: MapHeads, id: string): Governing | undefined {
  const node = heads.get('node', id)
  if (!node?.active || !isRule(node)) return undefined
  const glob = heads.governsAllBut(id) ? '**' : heads.globsOf(id).find((each) => !isExclusion(each))
  return glob ? { node, glob } : projectWideRules(heads).find((rule) => rule.node.id === id)
}

/** The active nodes mapped to any of these files, and the project-wide rules. */
export function governingAny(heads: MapHeads, paths: string[]): Governing[] {
  if (paths.length === 0) return []
  const mapped = paths.flatMap((path) => heads.governing(path)).filter(({ node }) => node.active)
  return [...new Map(mapped.map((each) => [each.node.id, each])).values(), ...projectWideRules(heads)]
}

export const rulesFor = (heads: MapHeads, paths: string[]) =>
  governingAny(heads, paths).filter(({ node }) => isRule(node))

/** The names of files that are about all work in a project, as opposed to one subject. */
const generalFile =
  /(^|\/)(\.\w+rules|([\d_-]*(general|main|core|global|common|base|project|copilot)[_-]?)?(rules|instructions|guidelines|conventions|standards)?(\.instructions)?\.mdc?)$/i

/** Agent files, then what the person wrote in the map or a project calls general, then the rest. */
function generality({ node: { source } }: Governing): number {
  return source && isAgentFile(source.path) ? 2 : Number(!source || generalFile.test(source.path))
}

/** Narrow rules come first, and then the main ones, so that they are the last to be left out when the budget runs short. */
export function mostSpecificFirst(a: Governing, b: Governing): number {
  const narrowness = ({ node, glob }: Governing) => (glob ? 1 + scopeLevels.indexOf(node.scopeLevel) : 0)
  return (
    narrowness(b) - narrowness(a) ||
    generality(b) - generality(a) ||
    a.node.tokens - b.node.tokens ||
    (a.node.id < b.node.id ? -1 : 1)
  )
}
