import type { Feature } from '../../chats/feature'
import { ownSessions } from './own-sessions'
import type { HistoryNeeds } from './past-conversations'

const load = () => import('./importing')

/** Imports the conversations that the agents had in a terminal. */
export function historyFeature(needs: HistoryNeeds): Feature {
  return {
    handlers: {
      'history.list': async ({ projectId }) => (await load()).listHistory(needs, projectId),
      'history.import': async ({ projectId, keys }, connection) =>
        (await load()).importHistory(needs, projectId, keys, (progress) =>
          connection.emit('historyProgress', progress),
        ),
      'history.cancel': async ({ projectId }) => (await load()).cancelImport(projectId),
    },
    turn: {
      event(chat, event) {
        if (event.type === 'session' && event.id !== chat.field('session_id'))
          ownSessions(needs.dataFolder).addOrLog({ id: event.id })
      },
    },
  }
}
