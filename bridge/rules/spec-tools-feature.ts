import type { SpecMaps } from '../map/spec-maps'
import { specToolsOn } from '../map/tools/spec-tools'
import { propose, proposedFolder } from './proposed'
import type { Hooks } from '../chats/hooks'

/** Gives a chat's agent its project's spec map. */
export function specToolsFeature(
  maps: SpecMaps,
  dataFolder: string,
  proposed: (projectId: string) => void,
): Hooks {
  return {
    launch: {
      options: () => ({
        instructions:
          'This project keeps its rules and specs in a spec map. Its rules are sent to you as they apply. Before a change that is not small, call vibeless_declare_intent for the specs.',
      }),
      // Chats that share a session share a project.
      toolServers: (caller) => [
        specToolsOn(
          () => maps.of(caller().projectId),
          async (map, given) => {
            const { id: chatId, turn } = caller()
            const origin = turn && { chatId, turn: turn.record.key }
            const answer = propose(proposedFolder(dataFolder, map.projectId), map, given, origin)
            proposed(map.projectId)
            return answer
          },
        ),
      ],
    },
  }
}
