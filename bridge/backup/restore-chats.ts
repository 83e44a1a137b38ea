import { existsSync, readFileSync } from 'node:fs'
import { basename, dirname, extname, join, resolve } from 'node:path'
import { ChatDocument } from '#core/chat/document'
import { chatFileEnding } from '#core/chat/file-names'
import { limits } from '#core/protocol/limits'
import { ChatFields, type StoredChat } from '../chats/storage/stored-chat'
import { userChatFolder } from '../chats/storage/folders'
import { vibingFolder } from '../projects/vibing-folder'
import { isChatFile, type Library } from '../chats/storage/library'
import { realPath } from '../base/paths'
import type { LinkedProject } from '../projects/projects'
import type { Manifest } from './archive'
import { fillFolder, isVacant, putBack } from '../base/put-back'

export interface BackedChat extends Pick<Manifest['chats'][number], 'path' | 'file'> {
  stored: StoredChat | undefined
}

// The stored fields that are restored without `--trust`. They are listed by name, so that a new field is left out until
// it is added here.
const harmless =
  `identity formerPaths sent failed unread cost tokens contextWindow changes forkPoint forksEndOf
  replaysTranscript isMadeHere madeBy depth worktreeNews revertNews todos images`.split(/\s+/)
const granting = 'confirmed grants modeBeforePlan lentScope makerLimits orchestrators context'.split(' ')

const pick = (data: object, keys: string[]) =>
  Object.fromEntries(Object.entries(data).filter(([key]) => keys.includes(key)))

/** Gives the file that it wrote, if any. One that is there is never written over: the backup's goes beside it. */
export function restoreChat(
  library: Library,
  project: LinkedProject,
  chat: BackedChat,
  withTrust: boolean,
): { path: string; isBeside: boolean } | undefined {
  const backed = readFileSync(chat.file)
  const first = placeOf(library, project, chat, backed)
  const [stem, ending] = [basename(first, extname(first)), extname(first)]
  let path = first
  for (let count = 1; !isVacant(path) && !holds(readFileSync(path), backed); count++)
    path = join(dirname(first), `${stem}_from_backup${count > 1 ? `_${count}` : ''}${ending}`)
  const isNew = isVacant(path)
  if (isNew) putBack(chat.file, path)
  if (chat.stored) restoreState(library, project, path, chat.stored, withTrust)
  return isNew ? { path, isBeside: path !== first } : undefined
}

/** Only ever a folder for chats: anywhere else, a Markdown file may be an agent's instructions. */
function placeOf(
  library: Library,
  { id, path: root }: LinkedProject,
  { path, stored }: BackedChat,
  backed: Buffer,
): string {
  const since = stored && library.withId(stored.id)
  if (since?.data.projectId === id && existsSync(library.pathOf(since))) return library.pathOf(since)
  const before = resolve(root, path)
  if (isChatFile(before) && holds(readFileSync(before), backed)) return before
  const name = chatFileEnding.test(before) ? basename(before) : `${basename(before)}.md`
  const folders = [...library.foldersOf(id), realPath(userChatFolder())]
  const isElsewhere = !path.startsWith('.vibing/chat/') && folders.includes(dirname(before))
  return join(isElsewhere ? dirname(before) : vibingFolder(root, 'chat'), name)
}

/** Whether a chat has all the text of an earlier copy, as when it has only gone on since. */
function holds(now: Buffer, earlier: Buffer): boolean {
  if (now.equals(earlier)) return true
  const bodiesOf = (bytes: Buffer) => {
    const document = ChatDocument.from(bytes.toString('latin1').replaceAll('\r\n', '\n'))
    return document.sections().map((section) => document.body(section))
  }
  const [have, wanted] = [bodiesOf(now), bodiesOf(earlier)]
  // The last sections may differ: a reply may have been under way, and the draft may have been sent since.
  const isKept = (body: string, at: number) =>
    at < wanted.length - 2 ? have[at] === body : have.slice(at).some((other) => other.startsWith(body))
  return wanted.length > 0 && wanted.every((body, at) => body === '' || isKept(body, at))
}

function restoreState(
  library: Library,
  { id: projectId }: LinkedProject,
  path: string,
  backed: StoredChat,
  withTrust: boolean,
): void {
  const { data } = backed
  const here = library.known(projectId, path)
  if (here) {
    fillFolder(backed.folder, here.folder, (name) => name !== 'memory.json')
    if (withTrust && !here.data.confirmed) here.save(pick(data, granting))
    return
  }
  const queue = data.queue.filter(({ typed, kind }) => typed && kind === 'User')
  // Stripped before it is moved in, so that a crash between the two leaves nothing granted.
  backed.replace(
    ChatFields.parse({
      ...pick(data, withTrust ? [...harmless, ...granting] : harmless),
      ...(!withTrust && { grants: data.grants.filter(({ action }) => action === 'deny') }),
      projectId,
      path: data.path,
      // As after a crash, what was queued goes back to the draft. No turn goes on by itself.
      queue,
      turnOpen: data.turnOpen || queue.length > 0,
      resumptions: limits.resumptions,
      ...('pending' in data
        ? { notSent: 'It was restored from a backup, so it no longer waits to be sent.' }
        : pick(data, ['notSent'])),
    }),
  )
  library.takeBack(projectId, path, backed)
}
