import { ChatDocument } from '#core/chat/document'
import { endsDraft, readDraft } from '#core/chat/edits'
import { rebasedEdit } from '#core/chat/merge'
import type { Chat } from '../../chats/chat'

/** Takes in what the person did to a buffer, from `base` to `edited`, while no bridge knew of it. */
export function mergeOfflineEdits(
  chat: Chat,
  base: string,
  edited: string,
  lastSaved: string | undefined,
): void {
  // A bridge that was killed had not saved the last moments of typing.
  const draftIn = (text: string) => readDraft(ChatDocument.from(text)).text
  const [typed, saved] = [draftIn(base), draftIn(lastSaved ?? base)]
  // The text may have been queued before the crash, and so be back in the draft already.
  const isBack = endsDraft(chat.draft, typed) && !endsDraft(saved, typed)
  if (typed !== '' && typed !== saved && !isBack) chat.editDraft(saved, typed)
  chat.file.edit(rebasedEdit(base, edited, chat.file.document.toString()), 'person')
}
