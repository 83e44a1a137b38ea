import { appendFileSync, existsSync, renameSync, rmSync, utimesSync } from 'node:fs'
import { basename, join } from 'node:path'
import { emptyChatStart, newChatText } from '#core/chat/chat-fields'
import { newChatFileName, titledStem } from '#core/chat/file-names'
import { draftHeader } from '#core/chat/header'
import { limits, refuseOver } from '#core/protocol/limits'
import { displayPath, realPath } from '../../base/paths'
import { makeChatFolder } from '../../chats/storage/folders'
import { numberedPath } from '../../chats/storage/free-path'
import { Sidecar } from '../../chats/storage/sidecar'
import { replyStyleOf } from '../../chats/turn'
import { PastChatWriter } from './past-chat-writer'
import { importedKey, type HistoryNeeds, type OfferedConversation } from './past-conversations'

const mostHeld = 1024 * 1024

/** Makes a chat of a conversation, whole or not at all, and gives its id. */
export async function importConversation(
  { chats, projects, settings }: HistoryNeeds,
  projectId: string,
  past: OfferedConversation,
  signal: AbortSignal,
): Promise<string> {
  const root = projects.linked(projectId).path
  const folder = makeChatFolder(root, settings)
  const updated = new Date(past.updatedAt)
  const path = numberedPath(
    join(folder, past.title ? `${titledStem(past.title, updated)}.md` : newChatFileName(updated)),
  )
  const unfinished = join(folder, `.${basename(past.sessionId)}.importing`)
  const earlier = chats.library.known(projectId, path)
  if (earlier) chats.library.forget(earlier)
  const stored = chats.library.at(projectId, path)
  const writer = new PastChatWriter(
    past.sessionId,
    new Sidecar(stored.folder),
    replyStyleOf(settings),
    past.updatedAt,
  )

  let [held, size] = ['', 0]
  function write(): void {
    const fields = {
      ...chats.defaultFields(projectId, past.backend),
      working_dir: existsSync(past.cwd) ? displayPath(root, realPath(past.cwd) ?? root) : '.',
      title: past.title?.replace(/\s+/g, ' ').slice(0, 200),
      session_id: past.sessionId,
      // With this, the first message forks the session and leaves the terminal's as it is.
      forked_from: 'terminal',
      [importedKey]: past.key,
    }
    const text =
      size > 0 ? held : newChatText(fields, new Date(writer.startedAt ?? updated), emptyChatStart + held)
    size += Buffer.byteLength(text)
    refuseOver(limits.chatFileBytes, size, 'As a chat, the part read so far')
    appendFileSync(unfinished, text, { mode: 0o600 })
    held = ''
  }

  try {
    rmSync(unfinished, { force: true })
    for await (const event of past.events()) {
      signal.throwIfAborted()
      held += writer.fold(event)
      if (held.length > mostHeld) write()
    }
    if (writer.startedAt === undefined)
      throw new Error(`${past.backend.name} has no messages of it any more.`)
    held += `${writer.end()}${draftHeader}\n\n\n`
    write()
    stored.save({ forkPoint: writer.resumePoint, todos: writer.todos, isMadeHere: true })
    utimesSync(unfinished, updated, updated)
    if (existsSync(path)) throw new Error(`${basename(path)} was created meanwhile. Import it again.`)
    renameSync(unfinished, path)
  } catch (error) {
    rmSync(unfinished, { force: true })
    chats.library.forget(stored)
    throw error
  }
  chats.announce(stored)
  return stored.id
}
