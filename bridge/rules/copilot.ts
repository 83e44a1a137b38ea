import type { copilotCalls } from '#core/protocol/copilot-calls'
import { limits, refuseOver } from '#core/protocol/limits'
import { utilityCall, type UtilityServices } from '../agents/utility-call'
import { staleLine } from '../map/tools/spec-lines'
import type { Rules } from './rules'
import type { Connection, Handlers } from '../base/connection'
import type { SpecMaps } from '../map/spec-maps'

export function copilotHandlers(
  services: UtilityServices,
  maps: SpecMaps,
  rules: Rules,
): Handlers<typeof copilotCalls> {
  const running = new WeakMap<Connection, AbortController>()
  return {
    'copilot.suggest': async ({ projectId, node, instruction, catchUp }, connection) => {
      // The model writes the whole draft out again.
      refuseOver(
        limits.copilotBytes,
        Buffer.byteLength(node.name + node.content + instruction),
        'For VC Copilot, this draft',
      )
      const cancel = new AbortController()
      running.get(connection)?.abort()
      running.set(connection, cancel)
      const signal = AbortSignal.any([cancel.signal, connection.closed])
      const { copilotInstructions, copilotMessage, readSuggestion } = await import('#core/map/copilot')
      const map = maps.of(projectId)
      const spec = map
        .activeMirrors()
        .flatMap(({ id, name, content }) => (id === node.id ? [] : `# ${name}\n${content}`))
      const changes = catchUp
        ? [staleLine(map, node.id), await rules.changesSinceWritten(projectId, node.id)]
            .filter(Boolean)
            .join('\n\n')
        : undefined
      const text = copilotMessage(node, instruction, map.heads.globsOf(node.id), spec.join('\n\n'), changes)
      try {
        const answer = await utilityCall(services, projectId, {
          instructions: copilotInstructions,
          text,
          signal,
        })
        return readSuggestion(node.content, answer)
      } catch (error) {
        if (!signal.aborted) throw error
        return undefined
      }
    },
    'copilot.cancel': (_, connection) => running.get(connection)?.abort(),
  }
}
