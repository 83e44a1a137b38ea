import type { Head } from '../../heads'
import type { MapHeads } from '../../map-heads'
import { isSame } from '../../merge'
import { newId } from '../../new-records'
import type { Outline } from '../code-file'
import {
  isHandMade,
  keyOf,
  stands,
  type AutomaticEdge,
  type DeriveReport,
  type Evidence,
} from './automatic-edge'
import { checkFiles } from './file-checks'
import type { MentionCheck } from './mentions'

const leastConfidence = 0.6
/** Only the surest are added beyond this, so that an index page does not link to everything. */
const mostEdgesFromNode = 20

export interface DeriveInput {
  heads: MapHeads
  contentOf: (node: Head<'node'>) => string
  /** Absent while the project's folder is: edges that rest on files then stay as they are. */
  outline: Outline | undefined
  mentionCheck: MentionCheck
  previous: AutomaticEdge[]
  /** Awaited after each small step. It may rest, or throw to cancel. */
  onProgress: (done: number, total: number) => unknown
}

type FoundEdge = Omit<AutomaticEdge, 'id'>

/** One run of the three checks. Nothing is deleted here: an edge without evidence only becomes pending. */
export async function deriveEdges(
  input: DeriveInput,
): Promise<{ edges: AutomaticEdge[]; report: DeriveReport }> {
  const { heads, previous, outline } = input
  const nodes = heads.list('node')
  const total = nodes.length + 2 * (outline?.files.length ?? 0)
  let done = 0
  const step = () => input.onProgress(++done, total)
  const rest = () => input.onProgress(done, total)

  const found = new Map<string, FoundEdge>()
  function note(
    link: Pick<FoundEdge, 'from' | 'to' | 'confidence'>,
    relationship: FoundEdge['relationship'],
    evidence: Evidence,
  ) {
    const { from, to } = link
    const key = keyOf({ from, to, relationship })
    const before = found.get(key)
    const doubt = (1 - link.confidence) * (1 - (before?.confidence ?? 0))
    const confidence = Math.min(99, Math.round(100 * (1 - doubt))) / 100
    const mentionsName = before?.evidence.mentions === 'name' && before.evidence
    found.set(key, {
      from,
      to,
      relationship,
      confidence,
      evidence: { ...before?.evidence, ...evidence, ...mentionsName },
    })
    return rest()
  }
  for (const mention of await input.mentionCheck.run(nodes, input.contentOf, step)) {
    await note(mention, 'depends_on', { mentions: mention.of })
  }
  if (outline) {
    const { imports, overlaps } = await checkFiles(heads.mappings(), outline, step)
    for (const link of imports) await note(link, 'depends_on', { imports: link.count })
    for (const link of overlaps) await note(link, 'related_to', { sharedFiles: link.count })
  }

  const edges: AutomaticEdge[] = []
  const report = { added: 0, refreshed: 0, proposedForRemoval: 0 }
  const counts = new Map<string, number>()
  function keep(edge: AutomaticEdge, outcome: keyof DeriveReport) {
    edges.push(edge)
    counts.set(edge.from, (counts.get(edge.from) ?? 0) + 1)
    report[outcome]++
    return rest()
  }

  for (const edge of previous) {
    if (!stands(heads, edge)) continue
    const now = found.get(keyOf(edge))
    found.delete(keyOf(edge))
    const cannotTell = !outline && (edge.evidence.imports ?? edge.evidence.sharedFiles)
    if (cannotTell) await keep(edge, edge.pending ? 'proposedForRemoval' : 'refreshed')
    else if (now && now.confidence >= leastConfidence) await keep(refreshed(edge, now), 'refreshed')
    else await keep(edge.pending ? edge : { ...edge, pending: true }, 'proposedForRemoval')
  }
  const fresh = [...found].filter(
    ([key, { confidence }]) => confidence >= leastConfidence && !isHandMade(heads, key),
  )
  for (const [, edge] of fresh.sort((a, b) => b[1].confidence - a[1].confidence)) {
    if ((counts.get(edge.from) ?? 0) < mostEdgesFromNode) await keep({ id: newId(), ...edge }, 'added')
  }
  return { edges, report }
}

/** The same object if nothing differs, so that an idle run is known to have nothing to save. */
function refreshed(edge: AutomaticEdge, now: FoundEdge): AutomaticEdge {
  const next = { id: edge.id, ...now }
  return isSame(edge, next) ? edge : next
}
