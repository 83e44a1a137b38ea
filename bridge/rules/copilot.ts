import type { copilotCalls } from '#core/protocol/copilot-calls'
import { limits, refuseOver } from '#core/protocol/limits'
import { paragraphs } from '#core/text/lists'
import { utilityCall, type UtilityServices } from '../agents/utility-call'
import { LatestCalls } from '../base/latest-calls'
import { staleLine } from '../map/tools/spec-lines'
import type { Rules } from './rules'
import type { Handlers } from '../base/connection'
import type { SpecMaps } from '../map/spec-maps'

export function copilotHandlers(
  services: UtilityServices,
  maps: SpecMaps,
  rules: Rules,
): Handlers<typeof copilotCalls> {
  const running = new LatestCalls()
  return {
    'copilot.suggest': ({ projectId, node, instruction, catchUp }, connection) =>
      running.run(connection, async (signal) => {
        // The model writes the whole draft out again.
        refuseOver(
          limits.copilotBytes,
          Buffer.byteLength(node.name + node.content + instruction),
          'For VC Copilot, this draft',
        )
        const { copilotInstructions, copilotMessage, readSuggestion } = await import('#core/map/copilot')
        const map = maps.of(projectId)
        const spec = map
          .activeMirrors()
          .flatMap(({ id, name, content }) => (id === node.id ? [] : `# ${name}\n${content}`))
        const changes = catchUp
          ? paragraphs(staleLine(map, node.id), await rules.changesSinceWritten(projectId, node.id))
          : undefined
        const text = copilotMessage(node, instruction, map.heads.globsOf(node.id), spec.join('\n\n'), changes)
        const request = { instructions: copilotInstructions, text, signal }
        return readSuggestion(node.content, await utilityCall(services, projectId, request))
      }),
    'copilot.cancel': (_, connection) => running.cancel(connection),
  }
}
