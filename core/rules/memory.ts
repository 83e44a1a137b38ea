/** The main conversation's name among the agents of a session. A subagent goes by its id. */
export const mainAgent = ''

export interface Told {
  id: string
  name: string
  version: string
  how:
    | 'given'
    | 'opened'
    /** One line about it: a suggestion, or a rule past the budget. */
    | 'named'
    /** Past the budget, with no room for that line either. */
    | 'skipped'
    /** Too long for the tool result that it was due with. It is sent when there is room. */
    | 'promised'
    /** Past the budget of a read or a command. It is sent before a write. */
    | 'postponed'
    /**
     * The CLI is expected to load the rule's file by itself. Unless it reports that, the rule goes with the next tool
     * call.
     */
    | 'expected'
}

/** What carries a text to the model. It counts as read only once the model has answered a request that held it. */
export type Carrier = 'prompt' | 'tool'

export type MemoryEntry =
  | { type: 'told'; agent: string; carrier: Carrier; nodes: Told[] }
  /** The model has answered. Without a carrier, it has read what came by either. */
  | { type: 'read'; agent: string; carrier?: Carrier }
  /** A turn ended early, so what is still unread is forgotten: it may never have reached the model. */
  | { type: 'interrupted' }
  | { type: 'compacted'; agent: string }
  | { type: 'withdrawn'; ids: string[] }
  /** The CLI loaded a file by itself. One loaded at the start reaches every agent and outlasts compaction. */
  | { type: 'loaded'; agent: string; path: string; digest: string; atStart: boolean }

export type Known = Told & { unread?: Carrier }

interface Agent {
  nodes: Map<string, Known>
  unread: Set<Known>
  files: Map<string, string>
}

/** What the agents of one CLI session have been told of the map. */
export class SessionMemory {
  readonly #agents = new Map<string, Agent>()
  readonly #startFiles = new Map<string, string>()

  /** False if it changed nothing, and so need not be kept. */
  apply(entry: MemoryEntry): boolean {
    switch (entry.type) {
      case 'told': {
        const { nodes, unread } = this.#of(entry.agent)
        for (const told of entry.nodes) {
          const known = { ...told, unread: entry.carrier }
          nodes.set(told.id, known)
          unread.add(known)
        }
        return entry.nodes.length > 0
      }
      case 'read': {
        const unread = this.#agents.get(entry.agent)?.unread ?? new Set<Known>()
        const read = [...unread].filter((known) => (entry.carrier ?? known.unread) === known.unread)
        for (const known of read) {
          known.unread = undefined
          unread.delete(known)
        }
        return read.length > 0
      }
      case 'interrupted': {
        const behind = [...this.#agents.values()].filter(({ unread }) => unread.size > 0)
        for (const { nodes, unread } of behind) {
          for (const { id } of unread) nodes.delete(id)
          unread.clear()
        }
        return behind.length > 0
      }
      case 'compacted':
        return this.#agents.delete(entry.agent)
      case 'withdrawn':
        for (const id of entry.ids) this.#of(mainAgent).nodes.delete(id)
        return entry.ids.length > 0
      case 'loaded': {
        const files = entry.atStart ? this.#startFiles : this.#of(entry.agent).files
        const isNews = files.get(entry.path) !== entry.digest
        files.set(entry.path, entry.digest)
        return isNews
      }
    }
  }

  of(agent: string, nodeId: string): Known | undefined {
    return this.#agents.get(agent)?.nodes.get(nodeId)
  }

  all(agent: string): Known[] {
    return [...(this.#agents.get(agent)?.nodes.values() ?? [])]
  }

  /** The file with that text that the CLI has loaded for this agent. */
  loadedFile(agent: string, digest: string): string | undefined {
    const files = [...(this.#agents.get(agent)?.files ?? []), ...this.#startFiles]
    return files.find(([, loaded]) => loaded === digest)?.[0]
  }

  #of(name: string): Agent {
    const agent = this.#agents.get(name) ?? { nodes: new Map(), unread: new Set(), files: new Map() }
    this.#agents.set(name, agent)
    return agent
  }
}
