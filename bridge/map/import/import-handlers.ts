import type { importCalls } from '#core/protocol/import-calls'
import type { Projects } from '../../projects/projects'
import type { Connection, Handlers } from '../../base/connection'

export function importHandlers(projects: Projects): Handlers<typeof importCalls> {
  const scans = new WeakMap<Connection, AbortController>()
  return {
    'import.scan': async ({ projectId }, connection) => {
      const { path } = projects.linked(projectId)
      const cancel = new AbortController()
      scans.get(connection)?.abort()
      scans.set(connection, cancel)
      const signal = AbortSignal.any([cancel.signal, connection.closed])
      const { scanProject } = await import('./scan-project')
      try {
        return await scanProject(path, {
          signal,
          onProgress: (progress) => connection.emit('importProgress', progress),
        })
      } catch (error) {
        if (!signal.aborted) throw error
        return undefined
      }
    },
    'import.cancel': (_, connection) => scans.get(connection)?.abort(),
  }
}
