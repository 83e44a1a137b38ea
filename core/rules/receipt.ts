import { escapeText } from '../chat/escape'
import type { NodeType } from '../map/choices'
import { groupBy } from '../map/group-by'
import { counted } from '../text/numbers'
import { outcomeWords, type PassResult } from './passes'

/** How a rule reached the agent, from the worst to the best. */
export const arrivals = {
  unseen: 'never seen',
  named: 'named, not opened',
  late: 'given after the change',
  opened: 'opened',
  given: 'given',
  earlier: 'seen earlier',
  loaded: 'loaded by the CLI',
}
export type Arrival = keyof typeof arrivals

export interface ReceiptNode {
  id: string
  name: string
  type: NodeType
  sight: Arrival
  /** What it added to this turn. */
  tokens: number
  isProjectWide?: boolean
}

/** The rules of one turn's changes, and which of them the agent saw. */
export interface Receipt {
  /** The worst first. Those that were delivered for a file that stayed as it was are among them. */
  nodes: ReceiptNode[]
  /** Each changed file with the nodes mapped to it, by id. */
  files: { path: string; nodeIds: string[] }[]
  /** Violations that the turn brought in and left. */
  broken: { nodeId: string; path: string; line: number }[]
  /** What the `passes` checks gave. */
  commands?: PassResult[]
  /** All that the map added to the turn, suggestions included. */
  tokens: number
}

/** Receipts of 0.1.0 list specs and standards too. */
export const rulesOn = ({ nodes }: Receipt) => nodes.filter(({ type }) => type === 'rule')

export const wasMissed = ({ sight }: ReceiptNode) => sight === 'unseen' || sight === 'named'

export const needsAttention = (node: ReceiptNode) => wasMissed(node) || node.sight === 'late'

export function worstFirst(a: ReceiptNode, b: ReceiptNode): number {
  const order = Object.keys(arrivals)
  return order.indexOf(a.sight) - order.indexOf(b.sight) || a.name.localeCompare(b.name)
}

export function receiptSummary(receipt: Receipt): string {
  const { broken, commands = [], tokens } = receipt
  const byOutcome = [...groupBy(commands, (each) => [outcomeWords(each)])]
  const nodes = rulesOn(receipt)
  const seen = nodes.filter((node) => !wasMissed(node)).length
  const rules = new Set(broken.map(({ nodeId }) => nodeId)).size
  return [
    `saw ${seen} of ${counted(nodes.length, 'rule')}`,
    `${tokens.toLocaleString('en')} tokens`,
    ...(rules > 0 ? [`broke ${counted(rules, 'rule')}`] : []),
    ...byOutcome.map(([words, all]) => `${counted(all.length, 'command')} ${words}`),
  ].join(' · ')
}

const mostLines = 12
const mostPaths = 3

/** As the chat file holds it, and so as Neovim shows it: one line, and one more for each problem. */
export function receiptFooter(receipt: Receipt): string {
  const { nodes, files, broken, commands = [] } = receipt
  const nameOf = (id: string) => nodes.find((node) => node.id === id)?.name ?? id
  const where = ({ id, isProjectWide }: ReceiptNode) => {
    const paths = files.filter(({ nodeIds }) => nodeIds.includes(id)).map(({ path }) => path)
    if (paths.length > mostPaths) paths.splice(mostPaths, Infinity, `${paths.length - mostPaths} more`)
    return isProjectWide ? ' (every file)' : paths.length > 0 ? ` (${paths.join(', ')})` : ''
  }
  const lines = [
    ...broken.map(({ nodeId, path, line }) => `broken: ${nameOf(nodeId)} (${path}:${line})`),
    ...commands
      .filter(({ outcome }) => outcome !== 'passed')
      .map((each) => `${outcomeWords(each)}: ${each.ruleName} (${each.command})`),
    ...nodes.filter(needsAttention).map((node) => `${arrivals[node.sight]}: ${node.name}${where(node)}`),
  ]
  if (lines.length > mostLines) lines.splice(mostLines, Infinity, `and ${lines.length - mostLines} more`)
  const listed = lines.map((line) => escapeText(`- ${line.replace(/\s+/g, ' ')}`))
  return ['### Receipt', '', receiptSummary(receipt), ...listed].join('\n')
}
