import { join } from 'node:path'
import { z } from 'zod'
import { isDecided } from '#core/map/review/proposal'
import type { SpecMap } from '../../map/spec-map'
import { orStartedAfresh } from '../derived-file'

const Waiting = z.array(z.object({ id: z.string(), evidence: z.string() }))

export function reviewFile(dataFolder: string, projectId: string, name: string): string {
  return join(dataFolder, 'review', projectId, `${name}.json`)
}

/** What the bridge last found, kept so that `vibeward mcp` can count it while no bridge runs. */
export function waitingFile(dataFolder: string, projectId: string) {
  return orStartedAfresh(reviewFile(dataFolder, projectId, 'waiting'), Waiting, [])
}

export function countWaiting(dataFolder: string, map: SpecMap): number {
  return waitingFile(dataFolder, map.projectId).data.filter((raised) => !isDecided(raised, map.heads)).length
}
