import { basename, dirname } from 'node:path'
import { inheritedKeys, type Fields } from '#core/chat/chat-fields'
import { chatFileEnding } from '#core/chat/file-names'
import { displayPath } from '../base/paths'
import type { Chat } from './chat'
import type { Chats } from './chats'
import { freePath } from './storage/free-path'

interface Offshoot {
  fields?: Fields
  body?: string
  /** What its file's name adds to the source's, for 1, 2, 3… Without it, the name is a new one. */
  ending?: (count: number) => string
  /** It does other work than its source, so it takes the source's settings but not its context. */
  isSeparate?: boolean
}

const mostStemBytes = 225

/** A new chat with its source's settings, which may do what the source could and no more. */
export function createOffshoot(
  chats: Chats,
  source: Chat,
  { fields, body, ending, isSeparate }: Offshoot,
): Chat {
  const signs = Array.from(basename(source.file.path).replace(chatFileEnding, ''))
  while (Buffer.byteLength(signs.join('')) > mostStemBytes) signs.pop()
  const chat = chats.create(source.projectId, {
    path: ending && freePath(dirname(source.file.path), (count) => `${signs.join('')}${ending(count)}.md`),
    fields: {
      ...Object.fromEntries(inheritedKeys.map((key) => [key, source.field(key)])),
      // Its file may lie in another tree than its source's.
      working_dir: displayPath(ending ? source.root : source.project.path, source.cwd),
      ...source.permissions.fieldsFor(source.permissions.current),
      ...fields,
    },
    body,
  })
  chat.permissions.inheritFrom(source.permissions)
  if (!isSeparate) chats.emit('continued', chat, source)
  return chat
}

/** The chat's next turn starts a session of its own, which is given the transcript. */
export function leaveSession(chat: Chat): void {
  chat.stored.save({ forksEndOf: undefined, replaysTranscript: true })
  chat.setFields({ session_id: '~', forked_from: undefined })
}
