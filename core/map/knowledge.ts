import { digestOf, readFingerprint } from './fingerprint'
import type { Head } from './heads'
import { featureFolderOf, finishedFeatures, isPastByPath } from './history'
import { borrowedFolderOf, isAgentFile } from './own-voice'

export type Knowledge = 'rule' | 'reference' | 'history'

type Node = Head<'node'>

/** Ask `MapHeads.knowledgeOf`, which knows `past`: the ids that `pastOf` gives. */
export function knowledgeOf(node: Node, past: () => Set<string>): Knowledge {
  if (isRule(node)) return 'rule'
  return (node.history ?? past().has(node.id)) ? 'history' : 'reference'
}

/** 0.1.0 imported agent files as standards. One that came in as a rule, and that a person retyped, is no rule. */
export function isRule({ type, source }: Pick<Node, 'type' | 'source'>): boolean {
  if (type !== 'standard' || !source) return type === 'rule'
  return (
    isAgentFile(source.path) &&
    !borrowedFolderOf(source.path) &&
    readFingerprint(source.hash).fields.includes(digestOf('standard'))
  )
}

/** Import maps a document to the paths that it mentions. Those relate it to the code, and do not govern. */
export function isMention(node: Node, glob: string): boolean {
  return (
    !!node.source && !isRule(node) && node.source.hash.includes(digestOf(glob), node.source.hash.indexOf('/'))
  )
}

/** The nodes that another supersedes, or that came from an archive, a report or a feature whose tickets are done. */
export function pastOf(
  nodes: Node[],
  tickets: Head<'ticket'>[],
  edges: readonly Head<'edge'>[],
): Set<string> {
  const imported = nodes.flatMap(({ id, source }) => (source ? { id, path: source.path } : []))
  const finished = finishedFeatures(
    imported.map(({ path }) => path),
    tickets.flatMap(({ source, status }) => (source ? { path: source.path, status } : [])),
  )
  const active = new Set(nodes.filter((node) => node.active).map(({ id }) => id))
  return new Set([
    ...imported
      .filter(({ path }) => isPastByPath(path) || finished.has(featureFolderOf(path) ?? ''))
      .map(({ id }) => id),
    ...edges
      .filter(({ relationship, from }) => relationship === 'supersedes' && active.has(from))
      .map(({ to }) => to),
  ])
}
