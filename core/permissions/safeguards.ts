import type { Entry } from './entries'
import { quoted, type Part } from './parts'
import { protectionOf, reachesDataFolder } from './protected-paths'
import { secretIn } from './secrets'
import { controlsVibeward } from './shell/dangers'
import type { CallFolders } from './types'

function safeguardOn(part: Part, place: CallFolders): string | undefined {
  if (part.kind === 'doubt') return part.level === 'intricate' ? undefined : part.reason
  if (part.kind === 'run' && controlsVibeward(part)) {
    return `${quoted(part.typed)} can trust a project, pair a browser or stop Vibeward.`
  }
  if (part.kind !== 'file') return undefined
  if (reachesDataFolder(part, place)) return `${quoted(part.named)} holds Vibeward's data folder.`
  const protection = protectionOf(part, place)
  return protection && `${quoted(part.named)} is protected: ${protection}.`
}

/** Why only the person can allow a call, however broad the allow list is. An entry in `allow` can name a secret file. */
export function safeguardIn(parts: Part[], place: CallFolders, allow: Entry[] = []): string | undefined {
  for (const part of parts) {
    const reason = safeguardOn(part, place) ?? secretIn(part, allow, place)
    if (reason) return reason
  }
  return undefined
}
