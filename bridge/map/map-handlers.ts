import { globMatcher } from '#core/map/globs'
import type { mapCalls } from '#core/protocol/map-calls'
import type { Browsers } from '../base/browsers'
import type { Handlers } from '../base/connection'
import type { ProjectFiles } from './files/project-files'
import type { MapWriter } from './map-writer'

export function mapHandlers(
  mapWriter: MapWriter,
  files: ProjectFiles,
  browsers: Browsers,
): Handlers<typeof mapCalls> {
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
