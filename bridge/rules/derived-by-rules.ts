import type { Derived } from '../map/spec-map'
import { countWaiting } from './review/waiting'
import { documentHistoryOf } from './staleness/document-history'
import { staleNodesOf } from './staleness/stale-file'

/** Read from the data folder, so that a chat's agent and `vibeward mcp` are told the same. */
export function derivedByRules(dataFolder: string): Derived {
  return {
    pendingReviews: async (map) => countWaiting(dataFolder, map),
    staleNodes: ({ projectId }) => staleNodesOf(dataFolder, projectId),
    documentHistory: ({ projectId }) => documentHistoryOf(dataFolder, projectId),
  }
}
