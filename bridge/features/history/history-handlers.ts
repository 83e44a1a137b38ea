import type { historyCalls } from '#core/protocol/history-calls'
import type { Handlers } from '../../base/connection'
import type { Engine } from '../../chats/engine'

const load = () => import('./importing')

export function historyHandlers(engine: Engine): Handlers<typeof historyCalls> {
  return {
    'history.list': async ({ projectId }) => (await load()).listHistory(engine, projectId),
    'history.import': async ({ projectId, keys }, connection) =>
      (await load()).importHistory(engine, projectId, keys, (progress) =>
        connection.emit('historyProgress', progress),
      ),
    'history.cancel': async ({ projectId }) => void (await load()).cancelImport(projectId),
  }
}
