import { randomUUID } from 'node:crypto'
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, isAbsolute, join } from 'node:path'
import { z } from 'zod'
import { expiredBefore } from '../../base/days-in-use'
import { log } from '../../base/log'
import { writeNewFile } from '../../base/new-file'
import { StoredFile } from '../../base/stored-file'
import { confine, namesIn } from '../../base/paths'
import type { Needs } from '../kernel'
import { numberedPath } from '../storage/free-path'
import type { StoredChat } from '../storage/stored-chat'
import { remakeChatFolder } from '../storage/folders'

export type TrashNeeds = Needs<
  'dataFolder' | 'projects' | 'chats' | 'copies' | 'turns' | 'sessions' | 'deliveries'
>

export const keptDays = 30

const Note = z.object({
  projectId: z.string(),
  chatId: z.string(),
  path: z.string(),
  label: z.string(),
  at: z.number(),
})
type Deleted = z.infer<typeof Note> & { id: string }

// A deleted chat is a folder here: its file, all that was stored of it, and a note of where it was.
const trashOf = ({ dataFolder }: TrashNeeds) => join(dataFolder, 'trash')
const noteIn = (folder: string) => new StoredFile(join(folder, 'note.json'), 1, Note.optional(), undefined)

/** Newest first. Those that have expired are removed for good. */
export function deletedChats(needs: TrashNeeds): Deleted[] {
  const trash = trashOf(needs)
  const deleted = (namesIn(trash) ?? []).flatMap((id) => {
    try {
      const note = noteIn(join(trash, id)).data
      if (!note) return []
      if (note.at >= expiredBefore(needs.dataFolder, keptDays)) return [{ ...note, id }]
      rmSync(join(trash, id), { recursive: true })
    } catch (error) {
      log('A deleted chat was passed over', error)
    }
    return []
  })
  return deleted.sort((a, b) => b.at - a.at)
}

/** Gives the id to restore it by. */
export async function moveToTrash(needs: TrashNeeds, stored: StoredChat, label: string): Promise<string> {
  const { chats, turns, sessions } = needs
  const chat = chats.ifOpen(stored.id)
  needs.deliveries.drop(stored)
  if (chat) {
    await turns.stop(chat)
    await sessions.end((warm) => warm.chat === chat)
    await chat.file.save()
  }

  const id = randomUUID()
  const folder = join(trashOf(needs), id)
  const path = chats.library.pathOf(stored)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  // An open chat outlives a file that was deleted on disk.
  if (chat && !existsSync(path))
    writeFileSync(join(folder, 'chat.md'), chat.file.document.toString(), { mode: 0o600 })
  else copyFileSync(existsSync(path) ? path : needs.copies.pathOf(stored.data), join(folder, 'chat.md'))
  const { projectId } = stored.data
  noteIn(folder).write({ projectId, chatId: stored.id, path: stored.data.path, label, at: Date.now() })
  try {
    rmSync(path, { force: true })
  } catch (error) {
    rmSync(folder, { recursive: true })
    throw error
  }
  chats.emit('deleting', stored)
  const open = chats.ifOpen(stored.id)
  if (open) chats.close(open)
  if (existsSync(stored.folder)) renameSync(stored.folder, join(folder, 'memory'))
  chats.forget(stored)
  return id
}

/** Gives the chat's id. A file that has taken its name meanwhile is left alone. */
export function restore(needs: TrashNeeds, { id, projectId, chatId, path: shown }: Deleted): string {
  const folder = join(trashOf(needs), id)
  const before = isAbsolute(shown) ? shown : confine(needs.projects.linked(projectId).path, shown)
  const path = numberedPath(before)
  remakeChatFolder(needs.projects.linked(projectId).path, dirname(path))
  writeNewFile(path, readFileSync(join(folder, 'chat.md')), statSync(join(folder, 'chat.md')).mode)
  const stored = needs.chats.library.takeBack(projectId, path, {
    id: chatId,
    folder: join(folder, 'memory'),
  })
  rmSync(folder, { recursive: true })
  needs.chats.announce(stored)
  return stored.id
}
