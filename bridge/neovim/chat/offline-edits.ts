import { ChatDocument } from '#core/chat/document'
import { endsDraft, readDraft } from '#core/chat/edits'
import { trimBlankLines } from '#core/chat/escape'
import { rebasedEdit } from '#core/chat/merge'
import type { Chat } from '../../chats/chat'

/** Takes in what the person did to a buffer, from `base` to `edited`, while no bridge knew of it. */
export function mergeOfflineEdits(
  chat: Chat,
  base: string,
  edited: string,
  lastSaved: string | undefined,
): void {
  // A bridge that was killed had not saved the last moments of typing, nor a message that was sent in them.
  const [shown, onDisk] = [ChatDocument.from(base), ChatDocument.from(lastSaved ?? base)]
  const saved = readDraft(onDisk).text
  const typed = [...lostMessages(chat, shown, onDisk), readDraft(shown).text].filter(Boolean).join('\n\n')
  // The text may have been queued before the crash, and so be back in the draft already.
  const isBack = endsDraft(chat.draft, typed) && !endsDraft(saved, typed)
  // The saved draft may be a message that was queued since, and not an earlier state of what was typed.
  const wasQueued = chat.returnedTexts.includes(saved) && !typed.startsWith(saved)
  if (typed !== '' && typed !== saved && !isBack)
    chat.editDraft(saved, wasQueued ? `${saved}\n\n${typed}` : typed)
  chat.file.edit(rebasedEdit(base, edited, chat.file.document.toString()), 'person')
}

const messagesIn = (document: ChatDocument) =>
  document.sections().filter(({ header }) => header.kind === 'User' && header.stamp)

/** What the buffer shows as sent, and neither the file nor the queue has. A queued message comes back by itself. */
function lostMessages(chat: Chat, shown: ChatDocument, onDisk: ChatDocument): string[] {
  const keptCount = Math.max(messagesIn(onDisk).length, messagesIn(chat.file.document).length)
  const queued = chat.stored.data.queue.map(({ text }) => trimBlankLines(text))
  const isBack = (text: string) => chat.draft.includes(text) && !readDraft(onDisk).text.includes(text)
  return messagesIn(shown)
    .slice(keptCount)
    .map((section) => shown.message(section))
    .filter((text) => !queued.includes(text) && !isBack(text))
}
