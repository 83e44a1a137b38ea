import { openDataFolder } from '../base/data-folder'
import { Projects } from '../projects/projects'
import { derivedByRules } from '../rules/derived-by-rules'
import type { Derived, SpecMap } from '../map/spec-map'
import { SpecMaps } from '../map/spec-maps'
import { derivedTopology } from '../map/topology/derived-topology'

/** For subcommands, which need no bridge: each call gives the map of the working directory's project as it is now. */
export function mapHere(): () => SpecMap {
  const { path } = openDataFolder()
  let projects: Projects
  // One listing serves a whole tool call.
  const listings = new WeakMap<SpecMap, string[]>()
  const derived: Derived = {
    async files(map) {
      const { listFiles } = await import('../map/files/list-files')
      if (!listings.has(map)) listings.set(map, await listFiles(projects.linked(map.projectId).path))
      return listings.get(map)!
    },
    ...derivedByRules(path),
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
