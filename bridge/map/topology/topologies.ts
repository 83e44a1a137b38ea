import type { CodeFile } from '#core/map/topology/code-file'
import type { topologyCalls } from '#core/protocol/topology-calls'
import { inBackground } from '../../base/log'
import type { Handlers } from '../../base/connection'
import type { MapParts } from '../map-parts'
import type { ProjectTopology } from './project-topology'

/** Every project's topology, each loaded when it is first needed. */
export class Topologies {
  readonly #open = new Map<string, ProjectTopology>()

  constructor(private readonly parts: MapParts) {
    parts.files.on('change', (id, { added, changed }) =>
      this.#open.get(id)?.codeChanged(added.concat(changed)),
    )
    parts.files.on('lost', (id) => this.#open.get(id)?.codeChanged())
    parts.mapWriter.on('change', (id) => this.#meanwhile(id, (topology) => topology.mapChanged()))
    parts.projects.on('change', () => {
      const ids = parts.projects.list().map(({ id }) => id)
      for (const [id, topology] of this.#open) {
        if (ids.includes(id)) topology.mapChanged()
        else if (this.#open.delete(id)) topology.close()
      }
    })
  }

  handlers(): Handlers<typeof topologyCalls> {
    return {
      'topology.outline': async ({ projectId, known }) => ({
        outline: await (await this.#of(projectId)).outline(known),
        watchProblem: this.parts.files.watchProblem(projectId),
      }),
      'topology.file': async ({ projectId, path }) => (await (await this.#of(projectId)).file(path)) ?? null,
      'topology.edges': async ({ projectId, known }) => {
        const stored = (await this.#of(projectId)).edges()
        return stored.version === known ? null : stored.all()
      },
      'topology.derive': async ({ projectId }) =>
        (await (await this.#of(projectId)).derive()) ?? { added: 0, refreshed: 0, proposedForRemoval: 0 },
      'topology.cancel': ({ projectId }) => this.#open.get(projectId)?.cancel(),
    }
  }

  async fileForAgent(projectId: string, path: string): Promise<CodeFile | undefined> {
    return (await this.#of(projectId)).fileForAgent(path)
  }

  /** From now on, the project's edges follow its code, though no browser is open. */
  keepCurrent(projectId: string): void {
    this.#meanwhile(projectId, (topology) => topology.deriveIfStale())
  }

  close(): void {
    for (const topology of this.#open.values()) topology.close()
  }

  #meanwhile(projectId: string, use: (topology: ProjectTopology) => void): void {
    inBackground('Opening the topology', this.#of(projectId).then(use))
  }

  async #of(projectId: string): Promise<ProjectTopology> {
    const { ProjectTopology } = await import('./project-topology')
    const { id } = this.parts.projects.get(projectId)
    const topology = this.#open.get(id) ?? new ProjectTopology(id, this.parts)
    this.#open.set(id, topology)
    return topology
  }
}
