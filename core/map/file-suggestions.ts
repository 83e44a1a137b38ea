import type { DocumentHistory } from './document-history'
import type { Head } from './heads'
import { isHidden } from './hidden'
import type { MapHeads } from './map-heads'
import { bestFirst, nodesBySource, type Suggestion } from './suggestions'

type Node = Head<'node'>

const mostForAFile = 3
/** A node counts as being about the task if it is among this many suggestions for it. */
const mostForATask = 10
/** A node this close to the file is worth a line whatever the task is. */
const veryClose = 0.5
/** Changing together fewer times than this is chance. */
const fewestCommits = 3

/** How close each active reference node is to a file, from 0 to 1. */
export function referenceFor(heads: MapHeads, history: DocumentHistory, path: string): Map<Node, number> {
  const closeness = new Map<Node, number>()
  const add = (node: Node, strength: number) => {
    if (node.active && node.source?.path !== path && heads.knowledgeOf(node) === 'reference')
      closeness.set(node, Math.min(1, (closeness.get(node) ?? 0) + strength))
  }
  for (const { node } of heads.governing(path)) add(node, 1)
  // The more paths a document mentions, the less it is about any one of them.
  for (const { node, glob } of heads.related(path))
    if (!isHidden(node)) add(node, (glob === path ? 0.6 : 0.2) / Math.sqrt(heads.globsOf(node.id).length))
  for (const { path: document, commits, share } of history.changedWith(path))
    for (const node of nodesBySource(heads).get(document) ?? [])
      if (commits >= fewestCommits && !isHidden(node)) add(node, 0.6 * share)
  return closeness
}

/** The few of a file's reference nodes that are worth naming to an agent on this task, best first. */
export function worthNaming(closeness: Map<Node, number>, forTask: Suggestion[]): Node[] {
  const relevance = new Map(
    forTask.slice(0, mostForATask).map(({ node, score }) => [node.id, score / forTask[0]!.score]),
  )
  return [...closeness]
    .filter(([node, close]) => close >= veryClose || relevance.has(node.id))
    .map(([node, close]) => ({ node, score: close + (relevance.get(node.id) ?? 0) }))
    .sort(bestFirst)
    .slice(0, mostForAFile)
    .map(({ node }) => node)
}
