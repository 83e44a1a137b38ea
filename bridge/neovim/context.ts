import { asMentioned, contextLabel, type ContextEntry } from '#core/chat/commands/context-entry'
import { messageOf } from '#core/text/message-of'
import type { Chat } from '../chats/chat'
import { displayPath, realPath } from '../base/paths'
import type { Editor } from './editor'

// vibing.nvim keeps one context per editor, so people add files first and open the chat afterwards.

/** Gives the entry as a mention. With no chat in view, it waits for the next one. */
export async function addToContext(
  editor: Editor,
  chat: Chat | undefined,
  given: ContextEntry,
): Promise<string> {
  const entry = given.path.startsWith('[') ? given : { ...given, path: realPath(given.path) ?? given.path }
  const shown = {
    ...entry,
    path: entry.path.startsWith('[') ? entry.path : displayPath(editor.cwd, entry.path),
  }
  const label = chat ? await editor.call('chat.addContext', { id: chat.id, ...entry }) : contextLabel(shown)
  if (!chat) editor.waitingContext.push(entry)
  editor.notify(`Added ${label} to the context${chat ? '' : ' of the next chat that you open'}.`)
  return `@file:${asMentioned(label)}`
}

export function deliverWaitingContext(editor: Editor, chat: Chat): void {
  for (const entry of editor.waitingContext.splice(0)) {
    // In order with sending, so that a message typed at once already has it.
    chat
      .inOrder(() => editor.call('chat.addContext', { id: chat.id, ...entry }))
      .catch((error: unknown) => editor.notify(messageOf(error), 'WARN'))
  }
}
