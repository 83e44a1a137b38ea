import { emptyChatStart } from '#core/chat/chat-fields'
import { ChatDocument } from '#core/chat/document'
import { draftHeader } from '#core/chat/header'
import { minuteOf } from '#core/chat/time'
import type { CommandResult } from '#core/protocol/chat-calls'
import { messageOf } from '#core/text/message-of'
import type { Chat } from '../../../chats/chat'
import { createOffshoot } from '../../../chats/offshoots'
import { lastReplyIn } from '../../../chats/transcript'
import { changesOf } from '../stored'
import type { WithVerdicts } from '../needs'
import { unrevert } from '../revert/reverting'
import { reportOf } from '../wording'
import { droppedFile, excerptOf, forgetRewind, rewindIds, sentRange, type Dropped } from './dropped-turns'
import { moveSession, placeAbove } from './session'

export function pickRewind(chat: Chat): CommandResult {
  const options = rewindIds(chat)
    .flatMap((id) => {
      const { at, message } = droppedFile(chat, id).data ?? {}
      return at && message !== undefined ? { id, at, excerpt: excerptOf(message) } : []
    })
    .sort((a, b) => b.at - a.at)
    .map(({ id, at, excerpt }) => ({
      argument: JSON.stringify({ chatId: chat.id, id }),
      label: `From "${excerpt}" (rewound ${minuteOf(at)})`,
    }))
  return options.length > 0
    ? { pick: { title: 'Get back rewound turns', options } }
    : { message: 'Nothing of this chat is rewound.' }
}

/** In place if the chat has not gone on since, else as a chat of its own. */
export async function restore(needs: WithVerdicts, chat: Chat, id: string): Promise<CommandResult> {
  const saved = droppedFile(chat, id).data
  if (!saved) throw new Error('Those turns were got back already.')
  if (!chat.turn && endOfKept(chat, saved) !== undefined)
    await needs.sessions.end((warm) => warm.chat === chat)
  const at = chat.turn ? undefined : endOfKept(chat, saved)
  const result = await (at === undefined
    ? restoreAsChat(needs, chat, saved)
    : restoreInPlace(needs, chat, saved, at))
  forgetRewind(chat, id)
  return result
}

/** Undefined if a reply has followed, or the turns above have changed. */
function endOfKept(chat: Chat, { kept }: Dropped): number | undefined {
  const { from, to } = sentRange(chat)
  const sent = chat.file.document.text.sliceString(from, to)
  const hasGoneOn = lastReplyIn(ChatDocument.from(sent.slice(kept.length)))
  return sent.startsWith(kept) && !hasGoneOn ? from + kept.length : undefined
}

async function restoreInPlace(
  needs: WithVerdicts,
  chat: Chat,
  saved: Dropped,
  at: number,
): Promise<CommandResult> {
  const { dropped, message, records, sessionId = '~', forkedFrom, memory: stored, revert } = saved
  chat.file.edit({ from: at, insert: dropped })
  moveSession(needs, chat, { fields: { session_id: sessionId, forked_from: forkedFrom }, stored })
  const { draft } = chat
  if (draft === message || draft.startsWith(`${message}\n\n`))
    chat.editDraft(draft, draft.slice(message.length))
  for (const record of records) chat.record(record)
  await chat.file.save()

  const code = revert && unrevert(needs, chat.projectId, { revert })
  const { left } = code ? await code.catch((error: unknown) => ({ left: [messageOf(error)] })) : { left: [] }
  const sent = new Set(records.flatMap(({ images }) => images ?? []))
  // The agent is told which files could not be put back.
  const stillReverted = left.map((line) => ({
    revert: revert ?? '',
    patch: '',
    line: `Still reverted: ${line}`,
  }))
  changesOf(chat.stored).save({
    images: changesOf(chat.stored).data.images.filter((name) => !sent.has(name)),
    revertNews: [...(stored.revertNews ?? []), ...stillReverted],
  })
  return reportOf(revert ? 'The turns and their code are back.' : 'The turns are back.', left)
}

async function restoreAsChat(
  needs: WithVerdicts,
  source: Chat,
  { kept, dropped, records, memory: stored, revert }: Dropped,
) {
  const chat = createOffshoot(needs.chats, source, {
    ending: (count) => `-rewound-${count}`,
    body: `${emptyChatStart}${kept}${dropped}${draftHeader}\n\n\n`,
  })
  chat.sidecar.copyFrom(source.sidecar)
  for (const record of records) chat.record(record)
  const place = placeAbove(chat, chat.file.document.sectionCount)
  moveSession(needs, chat, {
    ...place,
    fields: { ...place.fields, forked_from: place.fields.forked_from && source.shownPath },
  })
  const line = 'The changes of your last turns were reverted, and another conversation has gone on since.'
  changesOf(chat.stored).save({
    todos: stored.todos,
    revertNews: revert ? [{ revert, patch: '', line }] : [],
  })
  await chat.file.save()
  const message =
    'This chat has gone on since, so the turns are back as a chat of their own. No file was changed.'
  return { message, openChat: chat.id }
}
