import { parseSendTime, sendTimeForms } from '#core/chat/commands/send-time'
import type { PendingSend } from '#core/protocol/chat-calls'
import type { ChatCommand, ProjectCommand } from '../../chats/command'
import { shortTime } from './wording'
import type { Needs } from '../../chats/kernel'
import type { Scheduler } from './scheduler'
import { scheduleOf } from './stored'

type ScheduleNeeds = Needs<'chats' | 'projects'> & { scheduler: Scheduler }

export const schedule: ChatCommand<ScheduleNeeds> = {
  name: 'schedule',
  async run({ chat, scheduler, projects }, when) {
    const { draft } = chat
    if (draft === '') throw new Error('There is nothing to schedule. Type the message first.')
    projects.trusted(chat.projectId)
    // What would keep it from going out is said now, while the person is here.
    await scheduler.promptFor(chat, draft)
    const resetsAt = scheduler.limits.resetOf(chat)
    const wanted = when === '' ? resetsAt && scheduler.afterGrace(resetsAt) : parseSendTime(when, Date.now())
    if (wanted === undefined)
      throw new Error(`No usage limit is on record. Give a time, such as ${sendTimeForms}.`)
    const at = await scheduler.add(chat, { kind: 'scheduled', at: wanted })
    return { message: `Scheduled for ${shortTime(at)}. Delete the message to cancel.` }
  },
}

const waits: Record<PendingSend['kind'], string> = {
  scheduled: 'scheduled send',
  parked: 'parked by a usage limit',
  resume: 'resumes after a usage limit',
}

export const pending: ProjectCommand<ScheduleNeeds> = {
  name: 'pending',
  needsChat: false,
  listMenu: [{ title: 'Show scheduled and parked sends' }],
  run({ chats, projectId }) {
    const lines = chats
      .list(projectId)
      .flatMap((chat) => (chat.pending ? [{ ...chat.pending, path: chat.path }] : []))
      .sort((a, b) => a.at - b.at)
      .map(({ at, kind, path }) => `- **${shortTime(at)}** ${waits[kind]}: \`${path.replaceAll('`', "'")}\``)
    if (lines.length === 0) return { message: 'Nothing is scheduled or parked.' }
    return { markdown: `# Scheduled and parked\n\n${lines.join('\n')}` }
  },
}

export const cancelResume: ProjectCommand<ScheduleNeeds> = {
  name: 'cancel-resume',
  needsChat: false,
  listMenu: [{ title: 'Cancel all scheduled and parked sends', argument: 'all' }],
  run({ chats, chat, projectId, scheduler }, scope) {
    if (scope !== '' && scope !== 'all') throw new Error(`"${scope}" is not an option. There is only all.`)
    if (scope === '' && !chat) throw new Error('Open the chat whose send to cancel, or cancel them all.')
    const own = scope === '' ? chat : undefined
    const storedChats = own ? [own.stored] : chats.library.all()
    const waiting = storedChats
      .map(scheduleOf)
      .filter(({ data }) => data.projectId === projectId && data.pending)
    for (const stored of waiting) scheduler.cancel(stored)
    if (own) scheduler.limits.clear(own)
    else scheduler.limits.clearProject(projectId)
    if (waiting.length === 0) return { message: 'Nothing was waiting. No usage limit is on record now.' }
    return {
      message: waiting.length === 1 ? 'The send is cancelled.' : `${waiting.length} sends are cancelled.`,
    }
  },
}
