import { join } from 'node:path'
import { LineLog } from '../../base/line-log'

/** Every CLI session that a chat has had. A chat names only its latest, and may have been deleted. */
export const ownSessions = (dataFolder: string) =>
  new LineLog<{ id: string }>(join(dataFolder, 'own-sessions.jsonl'))
