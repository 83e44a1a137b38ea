import { replyKeys, type Section } from '#core/chat/document'
import { draftHeader } from '#core/chat/header'
import { log } from '../../base/log'
import type { Chat } from '../chat'
import type { Engine } from '../engine'
import type { ChatFeature } from '../feature'
import { longestReplay, transcriptOf } from '../turns/transcript'
import { createOffshoot } from './offshoots'

/** A new chat that knows what its source knew after its last finished turn, and nothing later. */
export async function fork({ chats }: Engine, source: Chat): Promise<Chat> {
  const { document, frontmatter } = source.file
  const sections = finishedSections(source)
  const lastReply = sections.findLastIndex(({ header }) => header.kind === 'Assistant')
  if (lastReply < 0) throw new Error('There is nothing to fork until the first reply has finished.')
  const start = frontmatter.closingAt === undefined ? 0 : document.text.lineAt(frontmatter.closingAt).to
  const past = document.text
    .sliceString(start, sections.at(-1)?.to)
    .replace(/^<!-- subagent: .*-->\r?\n/gm, '')

  const sessionId = source.field('session_id')
  const key = replyKeys(document.headers())[lastReply]
  const record = source.sidecar.turns.find((turn) => turn.key === key && turn.sessionId === sessionId)
  const chat = createOffshoot(chats, source, {
    ending: (count) => `-fork-${count}`,
    fields: { session_id: sessionId ?? '~', forked_from: sessionId && source.shownPath },
    body: `${past.trim()}\n\n${draftHeader}\n\n\n`,
  })
  chat.sidecar.copyFrom(source.sidecar)
  const { contextSeen, todos, replaysTranscript } = source.memory.data
  const forkPoint = record?.compacted ? undefined : record?.resumePoint
  chat.remember({
    contextSeen,
    todos,
    replaysTranscript,
    forkPoint,
    forksEndOf: forkPoint ? undefined : sessionId,
  })
  if (!forkPoint && source.turn) leaveSession(chat)
  await chat.file.save()
  return chat
}

function finishedSections({ file: { document }, turn }: Chat): Section[] {
  const sent = document.sections().slice(0, document.draft ? -1 : undefined)
  return turn ? sent.slice(0, turn.message ? -2 : -1) : sent
}

function leaveSession(chat: Chat): void {
  chat.remember({ forksEndOf: undefined, replaysTranscript: true })
  chat.setFields({ session_id: '~', forked_from: undefined })
}

/**
 * Where the CLI named no point to fork at, as in a chat that vibing.nvim wrote, a fork can only take the
 * session's end. If the source goes on first, the fork starts a session of its own from its transcript.
 */
export function forksFeature({ chats }: Engine): ChatFeature {
  return {
    context(chat) {
      const sessionId = chat.field('session_id')
      // A fork's first turn leaves the session as it is.
      const movesOn = sessionId !== undefined && !chat.file.frontmatter.has('forked_from')
      for (const { id, data } of movesOn ? chats.library.memories() : []) {
        try {
          if (data.forksEndOf === sessionId && id !== chat.id) leaveSession(chats.get(id))
        } catch (error) {
          log(`The fork ${data.path} was not found`, error)
        }
      }
      if (!chat.memory.data.replaysTranscript || sessionId !== undefined) return undefined
      const { document } = chat.file
      return `The conversation so far:\n\n${transcriptOf(document, longestReplay, finishedSections(chat))}`
    },

    event({ memory }, { type }) {
      if (type === 'session' && (memory.data.forksEndOf || memory.data.replaysTranscript))
        memory.note({ forksEndOf: undefined, replaysTranscript: undefined })
    },
  }
}
