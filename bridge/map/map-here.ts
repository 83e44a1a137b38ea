import { openDataFolder } from '../base/data-folder'
import { Projects } from '../projects/projects'
import { documentHistoryOf } from '../rules/staleness/document-history'
import { staleNodesOf } from '../rules/staleness/stale-file'
import type { Derived } from './derived'
import { countWaiting } from '../rules/review/waiting'
import type { SpecMap } from './spec-map'
import { SpecMaps } from './spec-maps'
import { derivedTopology } from './topology/derived-topology'

/** For subcommands, which need no bridge: each call gives the map of the working directory's project as it is now. */
export function mapHere(): () => SpecMap {
  const { path } = openDataFolder()
  let projects: Projects
  // One listing serves a whole tool call.
  const listings = new WeakMap<SpecMap, string[]>()
  const derived: Derived = {
    async files(map) {
      const { listFiles } = await import('./files/list-files')
      if (!listings.has(map)) listings.set(map, await listFiles(projects.linked(map.projectId).path))
      return listings.get(map)!
    },
    pendingReviews: async (map) => countWaiting(path, map),
    staleNodes: ({ projectId }) => staleNodesOf(path, projectId),
    documentHistory: ({ projectId }) => documentHistoryOf(path, projectId),
    ...derivedTopology(path, { get: (id) => projects.get(id) }),
  }
  const maps = new SpecMaps(path, { get: (id) => projects.get(id) }, derived)
  return () => {
    // Read anew, since the project may be added or linked while `vibeward mcp` runs.
    projects = new Projects(path)
    const project = projects.containing(process.cwd())
    if (!project)
      throw new Error(`${process.cwd()} is in no Vibeward project. Add it by running vibeward there.`)
    return maps.of(project.id)
  }
}
