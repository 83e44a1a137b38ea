import { DocumentHistory } from '#core/map/document-history'
import type { Head } from '#core/map/heads'
import { isHidden } from '#core/map/hidden'
import { isHistory, withHistoryLast } from '#core/map/history-last'
import { edgesOf, type Link } from '#core/map/links'
import type { MapHeads } from '#core/map/map-heads'
import type { Ticket } from '#core/map/plan'
import type { MapNode, MapRecord } from '#core/map/records'
import {
  isLongEnough,
  searchable,
  searchableProject,
  shortestQuery,
  type ItemType,
} from '#core/map/search-items'
import { inheritedFrom, suggest, type Suggestion } from '#core/map/suggestions'
import type { StaleNodes } from '#core/rules/staleness'
import { excerpt } from '#core/search/excerpt'
import type { FollowedReplica } from './followed-replica'

/** How many search hits to fetch. Far more than are shown, since history may fill the top and is then filtered out. */
const mostPassed = 300
const mostMatches = 50

/**
 * What is computed for a map, as opposed to written by a person. The bridge supplies these, and so does `vibeward mcp`
 * when no bridge runs. A tool leaves out of its answer whatever is not supplied.
 */
export interface Derived {
  /** The repository's files, relative to it. */
  files?(map: SpecMap): Promise<readonly string[]>
  /** How many proposals wait in Review. */
  pendingReviews?(map: SpecMap): Promise<number>
  /** As the bridge last found them. */
  staleNodes?(map: SpecMap): StaleNodes
  /** What the repository's commits say about the nodes' files, as the bridge last read them. */
  documentHistory?(map: SpecMap): DocumentHistory
  /** The automatic edges from or to any of these nodes, after the person's decisions. */
  automaticEdges?(map: SpecMap, nodeIds: string[]): Promise<Link[]>
  /** A line for each entry of the code graph in the files that one node's globs cover, the most telling first. */
  matchingCode?(map: SpecMap, globs: string[]): Promise<string[]>
}

export interface Found {
  type: ItemType
  id: string
  name: string
  excerpt: string
}

/** A project's map, to read. It does not look for later edits: ask `SpecMaps.of` again for each use. */
export class SpecMap {
  constructor(
    readonly projectId: string,
    readonly projectName: string,
    readonly derived: Derived,
    private readonly replica: FollowedReplica,
  ) {}

  /** Inactive nodes are among them. */
  get heads(): MapHeads {
    return this.replica.reader.heads
  }

  /** Grows with every change, from 0 for a map that never had a record. */
  get revision(): number {
    return this.replica.reader.revision
  }

  /** Records may be missing or outdated until the app next connects. */
  get isDamaged(): boolean {
    return this.replica.reader.damaged
  }

  /** Read from the disk, content and all. */
  read(id: string): MapRecord | undefined {
    return this.replica.reader.read(id)
  }

  ticket(id = ''): Ticket | undefined {
    const record = this.read(id)
    return record?.kind === 'ticket' ? record : undefined
  }

  /** The project spec as agents may see it. */
  activeMirrors(): MapNode[] {
    const mirrors = [...this.replica.reader.mirrors].map((id) => this.read(id))
    return mirrors.filter((record): record is MapNode => record?.kind === 'node' && record.active)
  }

  /**
   * The edges between these nodes and active ones. Where an edge is both hand-made and automatic, the hand-made one is
   * given.
   */
  async links(nodeIds: string[]): Promise<Link[]> {
    const automatic = (await this.derived.automaticEdges?.(this, nodeIds)) ?? []
    const { heads } = this
    const all = [...automatic, ...nodeIds.flatMap((id) => edgesOf(heads, id))]
    const distinct = new Map(all.map((link) => [`${link.from} ${link.relationship} ${link.to}`, link]))
    const isActive = (id: string) => heads.get('node', id)?.active
    return [...distinct.values()].filter(({ from, to }) => isActive(from) && isActive(to))
  }

  /** Empty until the bridge has read the repository's commits, which it does only in a trusted project. */
  get documentHistory(): DocumentHistory {
    return this.derived.documentHistory?.(this) ?? new DocumentHistory()
  }

  /** The active nodes that a task is most likely about, best first. History is never among them. */
  async suggestions(description: string, includeHidden = false): Promise<Suggestion[]> {
    const { heads } = this
    const admits = (node: Head<'node'> | undefined) =>
      !!node?.active && (includeHidden || !isHidden(node)) && heads.knowledgeOf(node) !== 'history'
    const matches = this.replica
      .index()
      .related(description, { types: ['node'] }, mostPassed)
      .filter(({ id }) => admits(heads.get('node', id)))
      .sort((a, b) => b.score - a.score || (a.id < b.id ? -1 : 1))
      .slice(0, mostMatches)
    const links = await this.links(matches.slice(0, inheritedFrom).map(({ id }) => id))
    return suggest(heads, { description, matches, links, admits, history: this.documentHistory })
  }

  /** As the Search screen does, without chats or inactive nodes. */
  search(query: string): Found[] {
    if (!isLongEnough(query)) throw new Error(`Search needs at least ${shortestQuery} characters.`)
    const project = searchableProject(this.projectName, this.activeMirrors())
    const index = this.replica.index({ ...project, id: this.projectId })
    const hits = index.search(query, { limit: mostPassed, prefix: true })
    return withHistoryLast(hits, ({ id }) => isHistory(this.heads, id)).flatMap(({ id }) => {
      const item = id === this.projectId ? project : searchable(this.read(id))
      if (!item) return []
      return {
        type: item.type,
        id,
        name: item.name,
        excerpt: excerpt(item.content, query, { prefix: true }).text,
      }
    })
  }
}
