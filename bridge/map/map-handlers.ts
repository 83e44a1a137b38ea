import { globMatcher } from '#core/map/globs'
import type { mapCalls } from '#core/protocol/map-calls'
import type { Handlers } from '../base/connection'
import type { MapParts } from './map-parts'

export function mapHandlers({ mapWriter, files, browsers }: MapParts): Handlers<typeof mapCalls> {
  mapWriter.on('change', (projectId, writer) => browsers.emit('mapChanged', { projectId, writer }))
  return {
    'map.sync': ({ projectId, ...request }) => mapWriter.sync(projectId, request),
    'map.matchFiles': async ({ projectId, glob }) => {
      const matches = globMatcher(glob)
      const matching = (await files.list(projectId)).filter((path) => matches(path))
      return { count: matching.length, examples: matching.slice(0, 3) }
    },
  }
}
