import { basename, resolve } from 'node:path'
import { hasGeneratedName } from '#core/chat/file-names'
import { lostChatsNews } from '#core/chat/commands/lost-chats'
import { minuteOf } from '#core/chat/time'
import { titleOfChat } from '#core/chat/titles'
import type { ChatSummary, CommandResult } from '#core/protocol/chat-calls'
import { messageOf } from '#core/text/message-of'
import { counted } from '#core/text/numbers'
import { pacer } from '../../base/pacer'
import type { InProject, ProjectCommand } from '../command'
import { deletedChats, keptDays, moveToTrash, restore, type TrashNeeds } from './trash'

export const deleteChats: ProjectCommand<TrashNeeds> = {
  name: 'delete',
  needsChat: false,
  menu: [{ title: 'Delete this chat' }],
  listMenu: [
    { title: 'Delete chats…', argument: '--pick' },
    { title: 'Delete all untitled chats', argument: '--unrenamed' },
  ],
  /** The argument is `--pick`, `--unrenamed`, or ids or paths, one a line. With none, the open chat goes. */
  run(context, argument) {
    const { chats, chat, projectId, projects } = context
    const all = chats.list(projectId).sort((a, b) => b.updatedAt - a.updatedAt)
    const wanted = argument || (chat?.id ?? '--pick')
    if (wanted === '--pick') {
      if (all.length === 0) return { message: 'This project has no chats.' }
      const options = all.map((each) => ({
        argument: each.id,
        label: `${titleOfChat(each)} (${minuteOf(each.updatedAt)})`,
      }))
      return { pick: { title: 'Delete chats', options, several: 'Delete' } }
    }
    if (wanted === '--unrenamed') {
      const unrenamed = all.filter(({ path }) => hasGeneratedName(basename(path)))
      const idle = unrenamed.filter(({ id, pending }) => !pending && !chats.ifOpen(id)?.turn)
      const kept = unrenamed.length - idle.length
      return deleteAll(
        context,
        idle,
        kept > 0 ? [`Kept ${counted(kept, 'chat')} with a reply or a send under way.`] : [],
      )
    }
    const root = projects.linked(projectId).path
    const named = wanted.split('\n').map((line) => {
      const found = all.find(({ id, path }) => id === line || resolve(root, path) === resolve(root, line))
      if (!found) throw new Error(`There is no chat ${line} in this project, so nothing was deleted.`)
      return found
    })
    return deleteAll(context, [...new Set(named)], [])
  },
}

async function deleteAll(
  context: InProject<TrashNeeds>,
  chosen: ChatSummary[],
  notes: string[],
): Promise<CommandResult> {
  // Listing the deleted chats also removes those that have expired.
  deletedChats(context)
  const ids: string[] = []
  const pace = pacer()
  for (const summary of chosen) {
    await pace()
    try {
      const stored = context.chats.library.find(summary.id)
      if (stored) ids.push(await moveToTrash(context, stored, titleOfChat(summary)))
    } catch (error) {
      if (chosen.length === 1) throw error
      notes.push(`${summary.name} was kept: ${messageOf(error)}`)
    }
  }
  if (ids.length === 0) return { message: ['No chat was deleted.', ...notes].join(' ') }
  const done = `Deleted ${counted(ids.length, 'chat')}, restorable for ${keptDays} days.`
  return { message: [done, ...notes].join(' '), undo: { name: 'restore', argument: ids.join('\n') } }
}

/** Restores or deletes the chats whose files another program removed, such as `git clean`. */
export const recoverChats: ProjectCommand<TrashNeeds> = {
  name: 'recover',
  needsChat: false,
  listMenu: [{ title: 'Recover chats whose files are gone…' }],
  async run(context, argument) {
    const { copies, projectId } = context
    const lost = copies.lostIn(projectId)
    if (lost.length === 0) return { message: 'No chat file is missing.' }
    const what = counted(lost.length, 'chat')
    if (argument !== 'restore' && argument !== 'delete') {
      const options = [
        { argument: 'restore', label: `Restore ${what}` },
        { argument: 'delete', label: `Delete ${what}` },
      ]
      return { pick: { title: lostChatsNews(lost.length), options } }
    }
    const pace = pacer()
    for (const stored of lost) {
      if (argument === 'restore') await copies.putBack(stored)
      else await moveToTrash(context, stored, basename(stored.data.path))
      await pace()
    }
    return {
      message:
        argument === 'restore' ? `Restored ${what}.` : `Deleted ${what}, restorable for ${keptDays} days.`,
    }
  },
}

export const restoreChats: ProjectCommand<TrashNeeds> = {
  name: 'restore',
  needsChat: false,
  listMenu: [{ title: 'Restore deleted chats…' }],
  async run(context, argument) {
    const deleted = deletedChats(context).filter(({ projectId }) => projectId === context.projectId)
    if (argument === '') {
      if (deleted.length === 0) return { message: `No chat was deleted in the last ${keptDays} days.` }
      const options = deleted.map(({ id, label, at }) => ({
        argument: id,
        label: `${label} (deleted ${minuteOf(at)})`,
      }))
      return { pick: { title: 'Restore deleted chats', options, several: 'Restore' } }
    }
    const wanted = new Set(argument.split('\n'))
    const ids: string[] = []
    const pace = pacer()
    for (const each of deleted.filter(({ id }) => wanted.has(id))) {
      ids.push(restore(context, each))
      await pace()
    }
    if (ids.length === 0) throw new Error('That was restored already, or is no longer kept.')
    return {
      message: `Restored ${counted(ids.length, 'chat')}.`,
      openChat: ids.length === 1 ? ids[0] : undefined,
    }
  },
}
