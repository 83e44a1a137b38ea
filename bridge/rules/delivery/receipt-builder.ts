import type { Head } from '#core/map/heads'
import { isRule } from '#core/map/knowledge'
import type { MapHeads } from '#core/map/map-heads'
import { projectWideRules, rulesFor } from '#core/rules/governing'
import type { SessionMemory, Told } from '#core/rules/memory'
import { wasMissed, worstFirst, type Receipt, type ReceiptNode, type Arrival } from '#core/rules/receipt'
import { pathsOf, type Violation } from '#core/rules/violations'
import type { FileChange } from '../checks/checker'
import type { RuleDelivery } from './delivery'

const mostFiles = 200
const mostNodes = 200

const arrivalsOfTold = {
  given: 'given',
  opened: 'opened',
  named: 'named',
  promised: 'named',
  postponed: 'named',
  skipped: 'unseen',
} as const

/** What the agents of one turn were told and what they changed, for its receipt. */
export class ReceiptBuilder {
  readonly #told = new Map<string, { arrival: Arrival; agent: string; tokens: number }>()
  /** For each rule, how it had arrived when one of its files changed. `late` is never overwritten. */
  readonly #atChange = new Map<string, Arrival>()

  told(agent: string, nodes: (Told & { tokens: number })[]): void {
    for (const { id, how, tokens } of nodes) {
      if (how === 'expected') continue
      const earlier = this.#told.get(id)
      const arrival = earlier?.arrival === 'given' ? 'given' : arrivalsOfTold[how]
      this.#told.set(id, { arrival, agent, tokens: tokens + (earlier?.tokens ?? 0) })
    }
  }

  /**
   * Notes how each rule of these files had arrived when they changed. Call it before those rules are sent with the
   * tool's result.
   */
  changed(heads: MapHeads, paths: string[], delivery: RuleDelivery): void {
    for (const { node } of rulesFor(heads, paths)) {
      if (this.#atChange.get(node.id) !== 'late') this.#atChange.set(node.id, arrivalOf(node, delivery))
    }
  }

  /** Undefined if no rule had a part in the turn. `delivery` is the main agent's. */
  receipt(
    heads: MapHeads,
    changed: Pick<FileChange, 'path' | 'from'>[],
    broken: Violation[],
    delivery: RuleDelivery,
    memory: SessionMemory,
  ): Receipt | undefined {
    const everywhere = new Set(projectWideRules(heads).map(({ node }) => node.id))
    const governing = rulesFor(heads, changed.flatMap(pathsOf)).map(({ node }) => node.id)
    const applying = new Set([...governing, ...broken.map(({ ruleId }) => ruleId)])
    const nodes = [...new Set([...applying, ...this.#told.keys()])]
      .flatMap((id) => heads.get('node', id) ?? [])
      .filter(isRule)
      .map((node): ReceiptNode => {
        const { id, name } = node
        const told = this.#told.get(id)
        // A rule is still unread if the turn ended before the model's next request.
        const arrived = told && !memory.of(told.agent, id)?.unread ? told.arrival : undefined
        const then = this.#atChange.get(id)
        const isSeen = arrived === 'given' || arrived === 'opened'
        const now = arrived ?? (then && then !== 'late' ? then : arrivalOf(node, delivery))
        const arrival = then === 'late' && isSeen ? then : now === 'late' ? 'unseen' : now
        return {
          id,
          name,
          type: 'rule',
          sight: arrival,
          tokens: told?.tokens ?? 0,
          isProjectWide: everywhere.has(id) || undefined,
        }
      })
      // A rule that was not seen is no problem if none of its files changed.
      .filter((node) => !wasMissed(node) || applying.has(node.id))
    if (nodes.length === 0) return undefined
    const files = changed.slice(0, mostFiles).map((file) => ({
      path: file.path,
      nodeIds: rulesFor(heads, pathsOf(file)).flatMap(({ node, glob }) => (glob ? node.id : [])),
    }))
    return {
      nodes: nodes.sort(worstFirst).slice(0, mostNodes),
      files,
      broken: broken.slice(0, mostFiles).map(({ ruleId, path, line }) => ({ nodeId: ruleId, path, line })),
      tokens: [...this.#told.values()].reduce((sum, { tokens }) => sum + tokens, 0),
    }
  }
}

/** How a rule had arrived when one of its files changed. One that the model has not read by then is `late`. */
function arrivalOf(node: Head<'node'>, delivery: RuleDelivery): Arrival {
  const arrival = delivery.arrivalOf(node)
  if (arrival === 'skipped') return 'unseen'
  return arrival === 'unseen' || arrival === 'unread' ? 'late' : arrival
}
