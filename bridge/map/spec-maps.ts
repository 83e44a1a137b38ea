import { join } from 'node:path'
import type { Projects } from '../projects/projects'
import { FollowedReplica } from './followed-replica'
import { SpecMap, type Derived } from './spec-map'

/** Every project's map, read from the replicas in the data folder. It needs no bridge and writes nothing. */
export class SpecMaps {
  readonly #replicas = new Map<string, FollowedReplica>()

  constructor(
    private readonly dataFolder: string,
    private readonly projects: Pick<Projects, 'get'>,
    private readonly derived: Derived = {},
  ) {}

  /** With every edit that has reached the disk. It takes microseconds, so call it for each use. */
  of(projectId: string): SpecMap {
    const { name } = this.projects.get(projectId)
    const replica = this.replicaOf(projectId)
    replica.current()
    return new SpecMap(projectId, name, this.derived, replica)
  }

  /** For `MapWriter`. */
  replicaOf(projectId: string): FollowedReplica {
    let replica = this.#replicas.get(projectId)
    if (!replica) {
      const { id } = this.projects.get(projectId)
      this.#replicas.set(id, (replica = new FollowedReplica(join(this.dataFolder, 'maps', id))))
    }
    return replica
  }
}
