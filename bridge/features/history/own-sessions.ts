import { join } from 'node:path'
import { appendEntry, readEntries } from '../../chats/storage/sidecar'

const fileIn = (dataFolder: string) => join(dataFolder, 'own-sessions.jsonl')

/** Every CLI session that a chat has had. A chat names only its latest, and may have been deleted. */
export function ownSessions(dataFolder: string): Set<string> {
  return new Set(readEntries<{ id: string }>(fileIn(dataFolder)).map(({ id }) => id))
}

export function noteOwnSession(dataFolder: string, id: string): void {
  appendEntry(fileIn(dataFolder), { id })
}
