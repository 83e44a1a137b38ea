import type { importCalls } from '#core/protocol/import-calls'
import { LatestCalls } from '../../base/latest-calls'
import type { Projects } from '../../projects/projects'
import type { Handlers } from '../../base/connection'

export function importHandlers(projects: Projects): Handlers<typeof importCalls> {
  const scans = new LatestCalls()
  return {
    'import.scan': ({ projectId }, connection) =>
      scans.run(connection, async (signal) => {
        const { scanProject } = await import('./scan-project')
        return scanProject(projects.linked(projectId).path, {
          signal,
          onProgress: (progress) => connection.emit('importProgress', progress),
        })
      }),
    'import.cancel': (_, connection) => scans.cancel(connection),
  }
}
