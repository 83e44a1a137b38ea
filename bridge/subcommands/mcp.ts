import { openDataFolder } from '../base/data-folder'
import { mapHere } from './map-here'
import type { SpecMap } from '../map/spec-map'
import { serveToolsOnStreams } from '../mcp/serve'
import { specToolsOn, type Proposing } from '../map/tools/spec-tools'
import { existingFolder } from '../projects/locate'

export function mcp(dir: string | undefined): Promise<void> {
  if (dir !== undefined) process.chdir(existingFolder(dir))
  return serveToolsOnStreams(specToolsOn(mapHere(), proposeAndTell), process.stdin, process.stdout)
}

/** A bridge that is not running finds the proposal when it starts. */
async function proposeAndTell(map: SpecMap, given: Proposing): Promise<string> {
  const { propose, proposedFolder } = await import('../rules/proposed')
  const { connectToBridge } = await import('../base/local-client')
  const data = openDataFolder()
  const answer = propose(proposedFolder(data.path, map.projectId), map, given)
  const bridge = await connectToBridge(data.localSocket)
  await bridge?.call('proposed', { projectId: map.projectId }).catch(() => {})
  bridge?.close()
  return answer
}
