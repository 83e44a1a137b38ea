import type { Projects } from '../../projects/projects'
import type { Derived } from '../spec-map'
import { codeCachePath, edgeFilePath } from './stored-paths'
import type { Topologies } from './topologies'

/**
 * Supplies the spec tools with automatic edges and matching code. Only the bridge passes `live`, which parses in a
 * worker.
 */
export function derivedTopology(
  dataFolder: string,
  projects: Pick<Projects, 'get'>,
  live?: () => Topologies,
): Derived {
  return {
    async automaticEdges({ projectId, heads }, nodeIds) {
      live?.().keepCurrent(projectId)
      const { automaticEdgesOf } = await import('./for-agents')
      return automaticEdgesOf(edgeFilePath(dataFolder, projectId), heads, nodeIds)
    },

    async matchingCode(map, globs) {
      const { path: root, missing } = projects.get(map.projectId)
      if (root === undefined || missing) return []
      const files = async (folders: string[]) =>
        live || folders.includes('')
          ? ((await map.derived.files?.(map)) ?? [])
          : (await import('../files/list-files')).listFilesNear(root, folders)
      const { matchingCodeOf } = await import('./for-agents')
      const parse = async (path: string) =>
        live ? live().fileForAgent(map.projectId, path) : (await import('./read-code')).readCode(root, path)
      const cachePath = codeCachePath(dataFolder, map.projectId)
      return matchingCodeOf({ root, files, cachePath, parse }, globs)
    },
  }
}
