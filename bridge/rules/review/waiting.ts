import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { isDecided } from '#core/map/review/proposal'
import { DamagedFile, StoredFile } from '../../base/stored-file'
import type { SpecMap } from '../../map/spec-map'

const Waiting = z.array(z.object({ id: z.string(), evidence: z.string() }))

export function reviewFile(dataFolder: string, projectId: string, name: string): string {
  return join(dataFolder, 'review', projectId, `${name}.json`)
}

/** What the bridge last found, kept so that `vibeward mcp` can count it while no bridge runs. */
export function waitingFile(dataFolder: string, projectId: string) {
  const path = reviewFile(dataFolder, projectId, 'waiting')
  try {
    return new StoredFile(path, 1, Waiting, [])
  } catch (error) {
    if (!(error instanceof DamagedFile)) throw error
    // It is worked out again at the bridge's next start.
    rmSync(path, { force: true })
    return new StoredFile(path, 1, Waiting, [])
  }
}

export function countWaiting(dataFolder: string, map: SpecMap): number {
  return waitingFile(dataFolder, map.projectId).data.filter((raised) => !isDecided(raised, map.heads)).length
}
