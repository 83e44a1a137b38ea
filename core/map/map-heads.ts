import { compareNames } from './compare-names'
import { GlobIndex, isExclusion } from './globs'
import { groupBy } from './group-by'
import { headOf, type Head } from './heads'
import { isMention, knowledgeOf, pastOf, type Knowledge } from './knowledge'
import type { Kind, MapRecord } from './records'

/** Raise this when `headOf` changes: saved heads are then worked out again from the records. */
export const headsFormat = 1

/** Each kind's heads as JSON, so that a kind nobody asks for is never parsed. All ASCII, which loads fastest. */
export type SavedHeads = Partial<Record<Kind, string>>

interface Mapped {
  node: Head<'node'>
  glob: string
}

/**
 * The heads of one project's records, and what follows from them. The app and the bridge each keep one.
 * A deleted node's edges and mappings stay stored, to come back with it, and are left out here.
 */
export class MapHeads {
  readonly #saved: SavedHeads
  readonly #parsed = new Map<Kind, Map<string, Head>>()
  /** Since the heads were saved; undefined for a deletion. */
  readonly #changed = new Map<string, Head | undefined>()
  readonly #memos = new Map<Kind, Set<object>>()
  readonly #memoised = new Map<object, unknown>()

  constructor(saved: SavedHeads = {}) {
    this.#saved = saved
  }

  apply(id: string, record: MapRecord | undefined): void {
    const head = record && headOf(record)
    this.#changed.set(id, head)
    for (const [kind, heads] of this.#parsed) {
      if (head?.kind === kind) heads.set(id, head)
      else if (!heads.delete(id)) continue
      for (const memo of this.#memos.get(kind) ?? []) this.#memoised.delete(memo)
    }
  }

  get<K extends Kind>(kind: K, id: string): Head<K> | undefined {
    return this.#of(kind).get(id)
  }

  /** The order may differ between browsers and the bridge. */
  list<K extends Exclude<Kind, 'edge' | 'mapping'>>(kind: K): Head<K>[] {
    return this.stored(kind)
  }

  nodesByName(): readonly Head<'node'>[] {
    return this.memo(sortedNodes, ['node'])
  }

  mappings(): readonly Head<'mapping'>[] {
    return this.memo(livingMappings, ['mapping', 'node'])
  }

  edges(): readonly Head<'edge'>[] {
    return this.memo(livingEdges, ['edge', 'node'])
  }

  /** The nodes that hold the project spec. */
  mirrors(): Head<'node'>[] {
    return this.list('node').filter((node) => node.mirrors)
  }

  globsOf(nodeId: string): string[] {
    return (
      this.memo(mappingsByNode, ['mapping'])
        .get(nodeId)
        ?.map(({ glob }) => glob) ?? []
    )
  }

  /** In Project scope, mappings that only leave files out leave all the others in. */
  governsAllBut(nodeId: string): boolean {
    const globs = this.globsOf(nodeId)
    return this.get('node', nodeId)?.scopeLevel === 'project' && globs.length > 0 && globs.every(isExclusion)
  }

  /** A rule is sent, reference is suggested, and history is only found by searching. */
  knowledgeOf(node: Head<'node'>): Knowledge {
    return knowledgeOf(node, () => this.memo(past, ['node', 'ticket', 'edge']))
  }

  /**
   * The nodes, active or not, that govern a project-relative path, each with a glob that says why: rules, and
   * reference that a person mapped to it.
   */
  governing(path: string): Mapped[] {
    return this.#mappedTo(path, governingIndex)
  }

  /** The reference, active or not, that only mentions a project-relative path. */
  related(path: string): Mapped[] {
    return this.#mappedTo(path, mentionIndex)
  }

  #mappedTo(path: string, index: (heads: MapHeads) => GlobIndex<Head<'mapping'>>): Mapped[] {
    return this.memo(index, ['mapping', 'node'])
      .matching(path)
      .map(({ nodeId, glob }) => ({ node: this.get('node', nodeId)!, glob }))
      .filter(({ node }) => this.knowledgeOf(node) !== 'history')
  }

  /** What `derive` gives, worked out again only after a record of one of those kinds has changed. */
  memo<Value>(derive: (heads: MapHeads) => Value, kinds: Kind[]): Value {
    if (!this.#memoised.has(derive)) {
      for (const kind of kinds) this.#memos.set(kind, (this.#memos.get(kind) ?? new Set()).add(derive))
      this.#memoised.set(derive, derive(this))
    }
    return this.#memoised.get(derive) as Value
  }

  /** Edges and mappings of deleted nodes included. */
  stored<K extends Kind>(kind: K): Head<K>[] {
    return [...this.#of(kind).values()]
  }

  /** The nodes are saved sorted by name, which makes sorting them after loading quick. */
  save(): SavedHeads {
    const kinds = new Set(Object.keys(this.#saved) as Kind[])
    for (const head of this.#changed.values()) if (head) kinds.add(head.kind)
    const inOrder = (kind: Kind) => (kind === 'node' ? this.nodesByName() : this.stored(kind))
    return Object.fromEntries([...kinds].map((kind) => [kind, asciiJson(inOrder(kind))]))
  }

  #of<K extends Kind>(kind: K): Map<string, Head<K>> {
    let heads = this.#parsed.get(kind)
    if (!heads) {
      this.#parsed.set(kind, (heads = new Map<string, Head>()))
      for (const head of JSON.parse(this.#saved[kind] ?? '[]') as Head[]) heads.set(head.id, head)
      for (const [id, head] of this.#changed) {
        if (head?.kind === kind) heads.set(id, head)
        else heads.delete(id)
      }
    }
    return heads as Map<string, Head<K>>
  }
}

const asciiJson = (value: unknown) =>
  JSON.stringify(value).replace(/[^ -~]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`)

const sortedNodes = (heads: MapHeads) =>
  heads.stored('node').sort((a, b) => compareNames(a.name, b.name) || (a.id < b.id ? -1 : 1))

const livingMappings = (heads: MapHeads) =>
  heads.stored('mapping').filter(({ nodeId }) => heads.get('node', nodeId))

const livingEdges = (heads: MapHeads) =>
  heads.stored('edge').filter(({ from, to }) => heads.get('node', from) && heads.get('node', to))

const mentions = (heads: MapHeads, { nodeId, glob }: Head<'mapping'>) =>
  isMention(heads.get('node', nodeId)!, glob)

function governingIndex(heads: MapHeads) {
  const mappings = heads.mappings().filter((one) => !mentions(heads, one))
  const allOthers = mappings.filter(({ nodeId, glob }) => isExclusion(glob) && heads.governsAllBut(nodeId))
  return new GlobIndex([...mappings, ...allOthers.map((one) => ({ ...one, glob: '**' }))])
}

const mentionIndex = (heads: MapHeads) =>
  new GlobIndex(heads.mappings().filter((one) => mentions(heads, one)))

const past = (heads: MapHeads) => pastOf(heads.list('node'), heads.list('ticket'), heads.edges())

const mappingsByNode = (heads: MapHeads) => groupBy(heads.stored('mapping'), ({ nodeId }) => [nodeId])
