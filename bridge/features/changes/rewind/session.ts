import { replyKeys } from '#core/chat/document'
import type { Fields } from '#core/chat/chat-fields'
import type { TurnRecord } from '#core/protocol/chat-calls'
import type { Chat } from '../../../chats/chat'
import type { WithVerdicts } from '../needs'
import type { ChatFields } from '../../../chats/storage/stored-chat'

/** Where a chat's next message goes on from. */
export interface SessionPlace {
  fields: Fields
  stored: Pick<ChatFields, 'forkPoint' | 'forksEndOf' | 'replaysTranscript'>
}

const nowhere = { forkPoint: undefined, forksEndOf: undefined, replaysTranscript: undefined }

export const emptySession: SessionPlace = {
  fields: { session_id: '~', forked_from: undefined },
  stored: nowhere,
}

/** The records of the replies above a section, the nearest first. */
function recordsAbove(chat: Chat, section: number): (TurnRecord | undefined)[] {
  const byKey = new Map(chat.sidecar.turns.map((record) => [record.key, record]))
  const keys = replyKeys(chat.file.document.headers()).slice(0, section)
  return keys
    .filter((key) => key !== undefined)
    .map((key) => byKey.get(key))
    .reverse()
}

/**
 * A fork of the CLI's session at the last reply above a section, which leaves that session whole.
 * Where the CLI named no such point, as in a chat that vibing.nvim wrote, a new session starts from the transcript.
 */
export function placeAbove(chat: Chat, section: number): SessionPlace {
  for (const record of recordsAbove(chat, section)) {
    const { sessionId, resumePoint, outcome, compacted, beganAfresh } = record ?? {}
    if (sessionId && resumePoint)
      return {
        fields: { session_id: sessionId, forked_from: chat.shownPath },
        stored: { ...nowhere, forkPoint: resumePoint },
      }
    // A reply that never began, or that only compacted, adds nothing to those above it.
    if (!record || (outcome === 'done' && sessionId && !compacted))
      return { ...emptySession, stored: { ...nowhere, replaysTranscript: true } }
    if (beganAfresh) break
  }
  return emptySession
}

/** Points a chat at another session. End its CLI first: a running one would go on with the old conversation. */
export function moveSession({ chats }: WithVerdicts, chat: Chat, place: SessionPlace): void {
  chat.stored.save({ ...nowhere, ...place.stored, failed: false })
  chat.setFields(place.fields)
  chats.emit('rewound', chat)
}
