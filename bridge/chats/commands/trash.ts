import { randomUUID } from 'node:crypto'
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { basename, dirname, extname, isAbsolute, join } from 'node:path'
import { z } from 'zod'
import { log } from '../../base/log'
import { writeNewFile } from '../../base/new-file'
import { StoredFile } from '../../base/stored-file'
import { confine } from '../../base/paths'
import type { Engine } from '../engine'
import type { ChatMemory } from '../storage/chat-memory'
import { remakeChatFolder } from '../storage/folders'
import { freePath } from './free-path'

export const keptDays = 30

const Note = z.object({
  projectId: z.string(),
  chatId: z.string(),
  path: z.string(),
  label: z.string(),
  at: z.number(),
})
type Deleted = z.infer<typeof Note> & { id: string }

// A deleted chat is a folder here: its file, all that was remembered of it, and a note of where it was.
const trashOf = ({ dataFolder }: Engine) => join(dataFolder, 'trash')
const noteIn = (folder: string) => new StoredFile(join(folder, 'note.json'), 1, Note.optional(), undefined)

/** Newest first. Those that have had their time go for good. */
export function deletedChats(engine: Engine): Deleted[] {
  const trash = trashOf(engine)
  const deleted = (existsSync(trash) ? readdirSync(trash) : []).flatMap((id) => {
    try {
      const note = noteIn(join(trash, id)).data
      if (!note) return []
      if (Date.now() - note.at < keptDays * 86_400_000) return [{ ...note, id }]
      rmSync(join(trash, id), { recursive: true })
    } catch (error) {
      log('A deleted chat was passed over', error)
    }
    return []
  })
  return deleted.sort((a, b) => b.at - a.at)
}

/** Gives the id to restore it by. */
export async function moveToTrash(engine: Engine, memory: ChatMemory, label: string): Promise<string> {
  const { chats, turns, sessions } = engine
  const openChat = () => chats.opened.find(({ id }) => id === memory.id)
  const chat = openChat()
  engine.orchestration.dropWaiting(memory)
  if (chat) {
    await turns.stop(chat)
    await sessions.end((warm) => warm.chat === chat)
    await chat.file.save()
  }

  const id = randomUUID()
  const folder = join(trashOf(engine), id)
  const path = chats.library.pathOf(memory)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  // An open chat outlives a file that was deleted on disk.
  if (chat && !existsSync(path))
    writeFileSync(join(folder, 'chat.md'), chat.file.document.toString(), { mode: 0o600 })
  else copyFileSync(path, join(folder, 'chat.md'))
  const { projectId } = memory.data
  noteIn(folder).write({ projectId, chatId: memory.id, path: memory.data.path, label, at: Date.now() })
  try {
    rmSync(path, { force: true })
  } catch (error) {
    rmSync(folder, { recursive: true })
    throw error
  }
  // Nothing may go out by itself once it is restored.
  if (memory.data.pending) memory.note({ pending: undefined })
  const open = openChat()
  if (open) chats.close(open)
  if (existsSync(memory.folder)) renameSync(memory.folder, join(folder, 'memory'))
  chats.forget(memory)
  return id
}

/** Gives the chat's id. A file that has taken its name meanwhile is left alone. */
export function restore(engine: Engine, { id, projectId, chatId, path: shown }: Deleted): string {
  const folder = join(trashOf(engine), id)
  const before = isAbsolute(shown) ? shown : confine(engine.projects.linked(projectId).path, shown)
  const [stem, ending] = [basename(before, extname(before)), extname(before)]
  const path = freePath(dirname(before), (count) => `${stem}${count > 1 ? `_${count - 1}` : ''}${ending}`)
  remakeChatFolder(engine.projects.linked(projectId).path, dirname(path))
  writeNewFile(path, readFileSync(join(folder, 'chat.md')), statSync(join(folder, 'chat.md')).mode)
  const memory = engine.chats.library.takeBack(projectId, path, {
    id: chatId,
    folder: join(folder, 'memory'),
  })
  rmSync(folder, { recursive: true })
  engine.chats.announce(memory)
  return memory.id
}
