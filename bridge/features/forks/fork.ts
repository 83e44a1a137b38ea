import { replyKeys } from '#core/chat/document'
import { draftHeader } from '#core/chat/header'
import { orLog } from '../../base/log'
import type { Chat } from '../../chats/chat'
import { finishedSections } from '../../chats/transcript'
import { createOffshoot, leaveSession } from '../../chats/offshoots'
import type { Chats } from '../../chats/chats'

/** A new chat that knows what its source knew after its last finished turn, and nothing later. */
export async function fork(chats: Chats, source: Chat): Promise<Chat> {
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
    fields: {
      session_id: sessionId ?? '~',
      forked_from: sessionId && source.shownPath,
      title: frontmatter.text('title'),
    },
    body: `${past.trim()}\n\n${draftHeader}\n\n\n`,
  })
  chat.sidecar.copyFrom(source.sidecar)
  const { todos, replaysTranscript } = source.stored.data
  const forkPoint = record?.compacted ? undefined : record?.resumePoint
  chat.stored.save({
    forkOf: source.id,
    todos,
    replaysTranscript,
    forkPoint,
    forksEndOf: forkPoint ? undefined : sessionId,
  })
  if ((!forkPoint && source.turn) || source.backend.supports.forks === 'nowhere') leaveSession(chat)
  await chat.file.save()
  return chat
}

/**
 * Where the CLI named no point to fork at, as in a chat that vibing.nvim wrote, a fork can only take the
 * session's end. If the source goes on first, the fork starts a session of its own from its transcript.
 */
export function detachForksOf(chats: Chats, source: Chat): void {
  const sessionId = source.field('session_id')
  // A fork's first turn leaves the session as it is.
  if (sessionId === undefined || source.file.frontmatter.has('forked_from')) return
  for (const { id, data } of chats.library.all()) {
    if (data.forksEndOf === sessionId && id !== source.id)
      orLog(`The fork ${data.path} was not found`, () => leaveSession(chats.get(id)))
  }
}
