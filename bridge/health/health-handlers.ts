import type { healthCalls } from '#core/protocol/health-calls'
import type { Backend } from '../agents/backend'
import { backends, defaultBackend, findExecutable } from '../agents/backends'
import type { UtilityServices } from '../agents/utility-call'
import type { Handlers } from '../base/connection'
import { finding, readyAgent } from './findings'

export function healthHandlers(
  parts: UtilityServices & { dataFolder: string },
): Handlers<typeof healthCalls> {
  const { dataFolder, projects, settings, environments } = parts
  return {
    'health.agent': async ({ projectId, withLogin }) => {
      const { path, trusted } = projects.linked(projectId)
      const environment = await environments.of(path)
      // The project's PATH may name programs inside the project, so its CLI is started only once it is trusted.
      const examine = (backend: Backend) =>
        finding(backend.name, 'error', () =>
          withLogin && trusted
            ? readyAgent(backend, { settings, environment, dataFolder })
            : `at ${findExecutable(backend, settings, environment)}`,
        )

      const chosen = defaultBackend(settings, projectId)
      const found = await examine(chosen)
      if (found.level === 'ok') return found
      const others = backends.filter((backend) => backend !== chosen)
      for (const other of others) {
        if ((await examine(other)).level === 'ok')
          return { ...found, instead: { id: other.id, name: other.name } }
      }
      const names = new Intl.ListFormat('en', { type: 'disjunction' }).format(others.map(({ name }) => name))
      return { ...found, text: `${found.text} ${names} would do as well.` }
    },
  }
}
