import { rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { z } from 'zod'
import type { TurnRecord } from '#core/protocol/chat-calls'
import { namesIn } from '../../../base/paths'
import { StoredFile } from '../../../base/stored-file'
import type { Chat } from '../../../chats/chat'
import { ChatFields } from '../../../chats/storage/stored-chat'
import { RevertNews } from '../stored'

const text = z.string()

/** A chat as it was before a rewind. It is kept for as long as the chat is. */
const Dropped = z.object({
  at: z.number(),
  /** The message that went back into the draft. */
  message: text,
  /** The sections that stayed, and those that went. */
  kept: text,
  dropped: text,
  records: z.array(z.custom<TurnRecord>()),
  sessionId: text.optional(),
  forkedFrom: text.optional(),
  memory: z
    .object(ChatFields.shape)
    .pick({
      forkPoint: true,
      forksEndOf: true,
      replaysTranscript: true,
      todos: true,
    })
    .extend({ revertNews: z.array(RevertNews).optional() }),
  /** If the code went back too. */
  revert: text.optional(),
})
export type Dropped = z.output<typeof Dropped>

const folderOf = (chat: Chat) => join(chat.stored.folder, 'rewinds')

export function droppedFile(chat: Chat, id: string): StoredFile<Dropped | undefined> {
  return new StoredFile(join(folderOf(chat), `${id}.json`), 1, Dropped.optional(), undefined)
}

export function rewindIds(chat: Chat): string[] {
  const names = namesIn(folderOf(chat)) ?? []
  return names.filter((name) => name.endsWith('.json')).map((name) => basename(name, '.json'))
}

export function forgetRewind(chat: Chat, id: string): void {
  rmSync(droppedFile(chat, id).path)
}

/** Where the sent sections begin and end. */
export function sentRange({ file: { document } }: Chat): { from: number; to: number } {
  const to = document.draft?.from ?? document.text.length
  return { from: document.section(0)?.from ?? to, to }
}

export const excerptOf = (message: string) => message.slice(0, 300).replace(/\s+/g, ' ').trim().slice(0, 80)
