import { existsSync } from 'node:fs'
import type { AgentEvent } from '#core/chat/reply/events'
import { tokensIn, type Head } from '#core/map/heads'
import { isRule } from '#core/map/knowledge'
import { idFrom } from '#core/map/new-records'
import type { MapNode } from '#core/map/records'
import { mostSpecificFirst, type Governing } from '#core/rules/governing'
import { mainAgent, type Carrier, type MemoryEntry, type Told } from '#core/rules/memory'
import type { Arrival } from '#core/rules/receipt'
import { withoutComments } from '#core/map/importers/markdown'
import { splitDocument } from '#core/text/split-frontmatter'
import { currentText } from '../../agents/file-text'
import type { SpecMap } from '../../map/spec-map'
import type { Ledger } from './ledger'
import type { UsageLog } from './usage-log'
import {
  pointersHeading,
  pointerText,
  rulesHeading,
  ruleText,
  suggestionsHeading,
  suggestionText,
} from './wording'

/** The agent that rules are sent to. */
export interface Recipient {
  map: SpecMap
  ledger: Ledger
  agent: string
  /** Tokens of rules that one delivery may hold. */
  budget: number
  usage?: UsageLog
  told?(nodes: ToldWithTokens[]): void
}

/** One chance to send rules: with a prompt, or with a tool's result. */
export interface Slot {
  carrier: Carrier
  /** The most bytes that arrive whole. */
  room: number
  /** This is the last chance before a write, so a rule that does not fit is only named, and is not sent later. */
  isLast?: boolean
  /** Files that the CLI is about to load by itself. */
  expected?: () => string[]
  /** The rules of files that the agent will probably change. They are sent if there is room to spare. */
  likely?: Governing[]
}

const mostPointers = 15
/** Kept free of rules, so that those that do not fit can still be named. */
const pointerRoom = 700
/** For rules that are sent on a guess. */
const mostLikelyTokens = 2000

type ToldWithTokens = Told & { tokens: number }

/** The same for texts that differ only in comments and white space. */
const textDigest = (text: string) => idFrom(withoutComments(text).replace(/\s+/g, ' ').trim())

/** The digest of a file's text. It equals that of a node imported from this file or a copy, until either is edited. */
function fileDigest(path: string): string {
  const text = currentText(path) ?? ''
  return textDigest(splitDocument(text)?.body ?? text)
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

/** Never out of date, since a node that changes gets a new head. */
const digests = new WeakMap<Head<'node'>, { text: string; version: string }>()

function digestsOf(map: SpecMap, node: Head<'node'>) {
  let known = digests.get(node)
  if (!known) {
    const text = textDigest((map.read(node.id) as MapNode).content)
    digests.set(node, (known = { text, version: idFrom(text, node.name, JSON.stringify(node.checks ?? [])) }))
  }
  return known
}

/** Decides which rules one agent has not seen yet, writes the text that gives them, and notes that it was sent. */
export class RuleDelivery {
  constructor(private readonly to: Recipient) {}

  /** `unread`: it has been sent, but the model has not yet answered a request that held it. */
  arrivalOf(
    node: Head<'node'>,
  ): Extract<Arrival, 'unseen' | 'named' | 'earlier' | 'loaded'> | 'unread' | 'skipped' {
    const known = this.#known(node)
    if (known?.how === 'given' || known?.how === 'opened') return known.unread ? 'unread' : 'earlier'
    const file = this.to.ledger.memory.loadedFile(this.to.agent, digestsOf(this.to.map, node).text)
    if (file !== undefined && existsSync(file)) return 'loaded'
    if (!known || known.how === 'promised' || known.how === 'postponed' || known.how === 'expected')
      return 'unseen'
    return known.unread ? 'unread' : known.how
  }

  opened(node: Head<'node'>, tokens: number, isWhole: boolean): void {
    // An agent that opened one section of a rule has not seen the rule.
    const counts = isWhole || !isRule(node)
    const told = { ...this.#told(node, 'opened'), tokens }
    if (counts && this.arrivalOf(node) !== 'earlier') this.#note('tool', [told])
    else this.to.told?.([told])
  }

  /**
   * The text for those of these rules that the agent has not seen: in full as far as they fit, and the rest by name.
   */
  deliver(rules: Governing[], slot: Slot): string | undefined {
    const { budget } = this.to
    const told: ToldWithTokens[] = []
    const isComing = this.#loadedByCli(slot)
    const due = this.#unseen(rules, slot).filter(({ node }) => {
      const known = this.#known(node)
      const waits = known ? known.how === 'expected' && known.unread && !slot.isLast : isComing(node)
      if (waits && !known) told.push({ ...this.#told(node, 'expected'), tokens: 0 })
      return !waits
    })

    const texts: string[] = []
    const left: [Governing, Told['how']][] = []
    let [tokens, room] = [budget, slot.room - rulesHeading.length - pointersHeading.length]
    const give = (node: Head<'node'>, text: string) => {
      room -= sizeOf(text)
      texts.push(text)
      told.push({ ...this.#told(node, 'given'), tokens: tokensIn(text) })
    }
    for (const rule of due) {
      const text = this.#textWithin(tokens, rule)
      if (text === undefined) {
        left.push([rule, rule.glob && !slot.isLast && rule.node.tokens <= budget ? 'postponed' : 'named'])
        continue
      }
      tokens -= tokensIn(text)
      if (sizeOf(text) > room - pointerRoom) left.push([rule, slot.isLast ? 'named' : 'promised'])
      else give(rule.node, text)
    }

    tokens = Math.min(tokens, mostLikelyTokens)
    for (const rule of this.#unseen(slot.likely ?? [], slot)) {
      if (rules.some(({ node }) => node.id === rule.node.id) || isComing(rule.node)) continue
      const text = this.#textWithin(tokens, rule)
      if (text === undefined || sizeOf(text) > room - pointerRoom) continue
      tokens -= tokensIn(text)
      give(rule.node, text)
    }

    const pointers = this.#pointersTo(left, room, told)
    this.#note(slot.carrier, told)
    const parts = [
      ...(texts.length > 0 ? [rulesHeading, ...texts] : []),
      ...(pointers.length > 0 ? [[pointersHeading, ...pointers].join('\n')] : []),
    ]
    return parts.join('\n\n') || undefined
  }

  /** A line for each of these reference nodes that has not been named to the agent yet. */
  suggest(nodes: Head<'node'>[], room: number): string | undefined {
    const fresh = nodes.filter((node) => this.arrivalOf(node) === 'unseen')
    const lines = fresh.map((node) => suggestionText(this.to.map, node))
    const text = [suggestionsHeading, ...lines].join('\n')
    if (lines.length === 0 || sizeOf(text) > room) return undefined
    const told = fresh.map((node, at) => ({ ...this.#told(node, 'named'), tokens: tokensIn(lines[at]!) }))
    this.#note('tool', told)
    return text
  }

  #unseen(rules: Governing[], { isLast }: Slot): Governing[] {
    return [...new Map(rules.map((rule) => [rule.node.id, rule])).values()]
      .filter(({ node }) => this.arrivalOf(node) === 'unseen')
      .filter(({ node }) => isLast || this.#known(node)?.how !== 'postponed')
      .sort(mostSpecificFirst)
  }

  /** Tells whether the CLI is about to load a file with a rule's text. Files are read only if it is asked. */
  #loadedByCli({ expected }: Slot): (node: Head<'node'>) => boolean {
    let coming: Set<string> | undefined
    return (node) =>
      !!node.source &&
      (coming ??= new Set(expected?.().map(fileDigest))).has(digestsOf(this.to.map, node).text)
  }

  #textWithin(tokens: number, rule: Governing): string | undefined {
    const { map, ledger, agent } = this.to
    const earlier = ledger.memory.of(agent, rule.node.id)?.how
    const replacesEarlier = earlier === 'given' || earlier === 'opened'
    const text = ruleText(map, rule, map.read(rule.node.id) as MapNode, replacesEarlier)
    return tokensIn(text) <= tokens ? text : undefined
  }

  /** One line for each rule that did not fit, as far as there is room for lines. Each such rule is added to `told`. */
  #pointersTo(left: [Governing, Told['how']][], room: number, told: ToldWithTokens[]): string[] {
    const pointers: string[] = []
    let skipped = 0
    for (const [rule, how] of left) {
      const earlier = this.#known(rule.node)?.how
      if (how !== 'named' && earlier && earlier !== 'expected') continue
      const text = pointers.length < mostPointers ? pointerText(this.to.map, rule) : ''
      const fits = text !== '' && sizeOf(text) < room - 100
      if (fits) {
        room -= sizeOf(text)
        pointers.push(text)
      } else skipped++
      const way = fits || how !== 'named' ? how : 'skipped'
      told.push({ ...this.#told(rule.node, way), tokens: fits ? tokensIn(text) : 0 })
    }
    return skipped > 0
      ? [...pointers, `- and ${skipped} more: find them with vibeless_search_specs`]
      : pointers
  }

  /** Undefined if the agent was never told of the node, or the node has changed since. */
  #known(node: Head<'node'>) {
    const known = this.to.ledger.memory.of(this.to.agent, node.id)
    return known?.version === this.#told(node, 'given').version ? known : undefined
  }

  #told(node: Head<'node'>, how: Told['how']): Told {
    const { map } = this.to
    // The globs are part of the version: the model was told which files the rule is for, so new globs mean sending it
    // again.
    const globs = isRule(node) ? map.heads.globsOf(node.id).toSorted() : []
    const version = idFrom(node.type, digestsOf(map, node).version, ...globs)
    return { id: node.id, name: node.name.slice(0, 200), version, how }
  }

  #note(carrier: Carrier, nodes: ToldWithTokens[]): void {
    if (nodes.length === 0) return
    this.to.ledger.note({ type: 'told', agent: this.to.agent, carrier, nodes })
    this.to.told?.(nodes)
    this.to.usage?.sent(nodes.filter(({ how }) => how === 'given'))
  }
}

const sizeOf = (text: string) => Buffer.byteLength(text) + 2
