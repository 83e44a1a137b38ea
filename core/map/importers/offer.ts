import type { NodeType, ScopeLevel } from '../choices'
import type { RecordOf } from '../records'

interface Offered {
  /** The same in every scan: the source path, plus a task's id. */
  key: string
  source: string
  name: string
  /** The files that a rule governs. */
  globs: string[]
  content: string
  /** Whether "Approve all" takes it. */
  selected: boolean
  /** Finished or superseded work. */
  history?: true
  /** "Not this project's own": a template, a fixture or a translation. */
  borrowed?: true
  /** Git ignores its file, so another checkout may have a different one, or none. */
  ignored?: true
  /** Other files that say the same. */
  copies: string[]
  /** What a person should know before approving. */
  note?: string
}

export interface OfferedNode extends Offered {
  kind: NodeType
  active: boolean
  scope: ScopeLevel
  scopeName: string
  /** The code that a document is about. It is related to those files, and does not govern them. */
  mentions: string[]
  /** The agent file that includes it. */
  includedBy?: string
  /** The description that a rule gives of itself. */
  summary?: string
  /** Fills this Spec Editor field instead of becoming a node of its own. */
  field?: 'description' | 'goal'
  /** What the README calls the project. */
  projectName?: string
}

export interface OfferedTech extends Offered {
  kind: 'tech'
}

export type WorkStatus = RecordOf<'ticket'>['status']

export interface OfferedPhase extends Offered {
  kind: 'phase'
  status: RecordOf<'phase'>['status']
}

/** `phase`, `nodes` and `dependsOn` hold the keys of other items. */
export interface OfferedTicket extends Offered {
  kind: 'ticket'
  status: WorkStatus
  phase: string
  criteria: { text: string; done: boolean }[]
  nodes: string[]
  dependsOn: string[]
  /** Its feature can be finished without it. */
  optional?: boolean
}

export type OfferedItem = OfferedNode | OfferedTech | OfferedPhase | OfferedTicket

export interface Unreadable {
  source: string
  reason: string
}

export interface Offer {
  /** The project holds a team's exported map. */
  hasSharedMap?: boolean
  items: OfferedItem[]
  unreadable: Unreadable[]
}

export function isNode(item: OfferedItem): item is OfferedNode {
  return item.kind === 'rule' || item.kind === 'spec' || item.kind === 'standard'
}

type Given<Item extends OfferedItem, Needed extends keyof Item> = Pick<Item, 'source' | 'name' | Needed> &
  Partial<Item>

function defaults(source: string) {
  return { source, key: source, globs: [], content: '', selected: true, copies: [] }
}

/** An empty file is no node. */
export function offerNode(given: Given<OfferedNode, 'kind' | 'content'>): OfferedNode[] {
  if (given.content.trim() === '') return []
  return [
    { ...defaults(given.source), mentions: [], active: true, scope: 'project', scopeName: '', ...given },
  ]
}

export function offerField(source: string, field: 'description' | 'goal', content = ''): OfferedNode[] {
  return offerNode({ kind: 'spec', source, key: `#${field}`, name: `Project ${field}`, field, content })
}

export function offerTech(source: string, names: string[]): OfferedTech[] {
  return names.map((name) => ({
    ...defaults(source),
    kind: 'tech',
    key: `#tech:${name}`,
    name,
    content: name,
  }))
}

/** Its status is worked out from its tickets once all files are read. */
export function offerPhase(given: Given<OfferedPhase, 'key'>): OfferedPhase {
  return { ...defaults(given.source), kind: 'phase', status: 'planned', ...given }
}

export function offerTicket(given: Given<OfferedTicket, 'key' | 'phase' | 'status'>): OfferedTicket {
  return { ...defaults(given.source), kind: 'ticket', criteria: [], nodes: [], dependsOn: [], ...given }
}

/** Real task lists repeat ids. Later ones are told apart by their order. */
export function uniqueKeys(): (key: string) => string {
  const counts = new Map<string, number>()
  return (key) => {
    const count = (counts.get(key) ?? 0) + 1
    counts.set(key, count)
    return count === 1 ? key : `${key}~${count}`
  }
}
