import { existsSync } from 'node:fs'
import type { AgentEvent } from '#core/chat/reply/events'
import { tokensIn, type Head } from '#core/map/heads'
import { withoutPreamble } from '#core/map/importers/markdown'
import { idFrom } from '#core/map/new-records'
import type { MapNode } from '#core/map/records'
import { mostSpecificFirst, type Governing } from '#core/rules/governing'
import { mainAgent, type Carrier, type MemoryEntry, type Told } from '#core/rules/memory'
import type { Arrival } from '#core/rules/receipt'
import { splitDocument } from '#core/text/split-frontmatter'
import { currentText } from '../../agents/file-text'
import type { SpecMap } from '../../map/spec-map'
import type { Ledger } from './ledger'
import { pointersHeading, pointerText, rulesHeading, ruleText } from './wording'

export interface Recipient {
  map: SpecMap
  ledger: Ledger
  agent: string
  /** Tokens of rules that one delivery may hold. */
  budget: number
  told?(nodes: (Told & { tokens: number })[]): void
}

export interface Slot {
  carrier: Carrier
  /** The most bytes that arrive whole. */
  room: number
  /** Nothing roomier will follow, so what does not fit is named for good. */
  isLast?: boolean
  /** Files that the CLI is about to load by itself. */
  expected?: () => string[]
}

const mostPointers = 15
/** Kept free of rules, so that those that do not fit can still be named. */
const pointerRoom = 700

/** Wrapping does not make another text. */
const textDigest = (text: string) => idFrom(text.replace(/\s+/g, ' ').trim())

/** The same as a node's that was imported from this file, or from a copy, unless either has changed since. */
function fileDigest(path: string): string {
  const text = currentText(path) ?? ''
  return textDigest(withoutPreamble(splitDocument(text)?.body ?? text))
}

/** What an event of the CLI means for what its agents have seen. */
export function memoryEntryOf(event: AgentEvent): MemoryEntry | undefined {
  const agent = ('subagentId' in event && event.subagentId) || mainAgent
  switch (event.type) {
    case 'text':
    case 'thinking':
      return { type: 'read', agent, carrier: 'prompt' }
    case 'tools-answered':
      return { type: 'read', agent }
    case 'compacted':
    case 'subagent-compacted':
      return { type: 'compacted', agent }
    case 'instructions':
      return {
        type: 'loaded',
        agent,
        path: event.path,
        digest: fileDigest(event.path),
        atStart: event.atStart,
      }
    default:
      return undefined
  }
}

/** A head is replaced when its node changes. */
const digests = new WeakMap<Head<'node'>, { text: string; version: string }>()

function digestsOf(map: SpecMap, node: Head<'node'>) {
  let known = digests.get(node)
  if (!known) {
    const text = textDigest((map.read(node.id) as MapNode).content)
    digests.set(node, (known = { text, version: idFrom(text, node.name, JSON.stringify(node.checks ?? [])) }))
  }
  return known
}

/** Keeps track of what one agent has seen, and words what it has not. */
export class Delivery {
  constructor(private readonly to: Recipient) {}

  /** `unread` is on its way, and the model has written nothing with it in view. */
  arrivalOf(
    node: Head<'node'>,
  ): Extract<Arrival, 'unseen' | 'named' | 'earlier' | 'loaded'> | 'unread' | 'skipped' {
    const known = this.#known(node)
    if (known?.how === 'given' || known?.how === 'opened') return known.unread ? 'unread' : 'earlier'
    const file = this.to.ledger.memory.loadedFile(this.to.agent, digestsOf(this.to.map, node).text)
    if (file !== undefined && existsSync(file)) return 'loaded'
    if (!known || known.how === 'promised' || known.how === 'postponed') return 'unseen'
    return known.unread ? 'unread' : known.how
  }

  opened(node: Head<'node'>, tokens: number, isWhole: boolean): void {
    // Part of a rule does not stand for the rule.
    const counts = isWhole || node.type !== 'rule'
    const told = { ...this.#told(node, 'opened'), tokens }
    if (counts && this.arrivalOf(node) !== 'earlier') this.#note('tool', [told])
    else this.to.told?.([told])
  }

  /** The rules among these that the agent has yet to see, and a pointer to each of the other nodes. */
  deliver(governing: Governing[], slot: Slot): string | undefined {
    const { map, budget, ledger, agent } = this.to
    let due = governing.filter(({ node }) => this.arrivalOf(node) === 'unseen').sort(mostSpecificFirst)
    if (!slot.isLast) due = due.filter(({ node }) => this.#known(node)?.how !== 'postponed')
    if (slot.expected && due.some(({ node }) => node.source)) {
      const coming = new Set(slot.expected().map(fileDigest))
      due = due.filter(({ node }) => !coming.has(digestsOf(map, node).text))
    }

    const told: (Told & { tokens: number })[] = []
    const texts: string[] = []
    const left: [Governing, Told['how']][] = []
    let [tokens, room] = [budget, slot.room - rulesHeading.length - pointersHeading.length]
    for (const each of due.filter(({ node }) => node.type === 'rule')) {
      const { node } = each
      const earlier = ledger.memory.of(agent, node.id)?.how
      const text =
        node.tokens <= tokens
          ? ruleText(map, each, map.read(node.id) as MapNode, earlier === 'given' || earlier === 'opened')
          : undefined
      if (text === undefined || tokensIn(text) > tokens) {
        left.push([each, each.glob && !slot.isLast && node.tokens <= budget ? 'postponed' : 'named'])
        continue
      }
      tokens -= tokensIn(text)
      if (sizeOf(text) > room - pointerRoom) left.push([each, slot.isLast ? 'named' : 'promised'])
      else {
        room -= sizeOf(text)
        texts.push(text)
        told.push({ ...this.#told(node, 'given'), tokens: tokensIn(text) })
      }
    }

    for (const each of due) if (each.node.type !== 'rule') left.push([each, 'named'])
    const pointers: string[] = []
    let skipped = 0
    for (const [each, how] of left) {
      if (how !== 'named' && this.#known(each.node)) continue
      const text = pointers.length < mostPointers ? pointerText(map, each) : ''
      const fits = text !== '' && sizeOf(text) < room - 100
      if (fits) {
        room -= sizeOf(text)
        pointers.push(text)
      } else skipped++
      const way = fits || how !== 'named' ? how : 'skipped'
      told.push({ ...this.#told(each.node, way), tokens: fits ? tokensIn(text) : 0 })
    }
    if (skipped > 0) pointers.push(`- and ${skipped} more: find them with vibeless_search_specs`)

    this.#note(slot.carrier, told)
    const parts = [
      ...(texts.length > 0 ? [rulesHeading, ...texts] : []),
      ...(pointers.length > 0 ? [[pointersHeading, ...pointers].join('\n')] : []),
    ]
    return parts.join('\n\n') || undefined
  }

  /** What it was told of the node as that is now. */
  #known(node: Head<'node'>) {
    const known = this.to.ledger.memory.of(this.to.agent, node.id)
    return known?.version === this.#told(node, 'given').version ? known : undefined
  }

  #told(node: Head<'node'>, how: Told['how']): Told {
    const { map } = this.to
    // A rule is worded with its globs, and the model applies it to no other file.
    const globs = node.type === 'rule' ? map.heads.globsOf(node.id).toSorted() : []
    const version = idFrom(node.type, digestsOf(map, node).version, ...globs)
    return { id: node.id, name: node.name.slice(0, 200), version, how }
  }

  #note(carrier: Carrier, nodes: (Told & { tokens: number })[]): void {
    if (nodes.length === 0) return
    this.to.ledger.note({ type: 'told', agent: this.to.agent, carrier, nodes })
    this.to.told?.(nodes)
  }
}

const sizeOf = (text: string) => Buffer.byteLength(text) + 2
