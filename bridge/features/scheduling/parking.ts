import type { TurnEnd } from '#core/chat/reply/events'
import { parseSlash } from '#core/chat/commands/slash'
import { inBackground } from '../../base/log'
import type { Chat } from '../../chats/chat'
import type { Hooks } from '../../chats/hooks'
import type { Turn } from '../../chats/turn'
import { shortTime } from './wording'
import type { SettingsReader } from '../../agents/backend'
import type { Scheduler } from './scheduler'
import { scheduleOf } from './stored'

// No plan's limit lasts longer than a week, so a later time is a mistake.
const furthestResetMs = 8 * 86_400_000

/** Parks what a usage limit refuses until the limit resets. */
export function parkingHooks(settings: SettingsReader, scheduler: Scheduler): Hooks['turn'] {
  const { limits } = scheduler

  async function park(chat: Chat, { message, hasOutput }: Turn, limit: NonNullable<TurnEnd['limit']>) {
    const resetsAt = limit.resetsAt === undefined ? undefined : limit.resetsAt * 1000
    if (resetsAt !== undefined && resetsAt - Date.now() > furthestResetMs) return
    if (resetsAt !== undefined) limits.record(chat, resetsAt)
    // Parking must not replace a send that the person has scheduled.
    if (scheduleOf(chat.stored).data.pending || (message && parseSlash(message.text) && !hasOutput)) return

    const earlier = scheduler.entryThatSent(chat, message)
    const [rejections, resumes] = [(earlier?.rejections ?? 0) + 1, earlier?.resumes ?? 0]
    const parks =
      settings.get('agent.scheduled_requests.enabled') &&
      rejections < settings.get('agent.scheduled_requests.max_retries')
    const resumesBySetting =
      settings.get('agent.auto_resume_on_limit.enabled') &&
      resumes < settings.get('agent.auto_resume_on_limit.max_retries')

    if (parks && resetsAt !== undefined) {
      const entry = { at: scheduler.afterGrace(resetsAt), rejections, resumes }
      chat.stored.saveOrHold({ failed: false })
      // Words that the person has yet to send, or another chat's, are not parked as theirs.
      if (chat.draft !== '' || message?.kind !== 'User')
        return scheduler.add(chat, { ...entry, kind: 'resume' })
      chat.editDraft('', hasOutput ? settings.get('agent.auto_resume_on_limit.prompt') : message.text)
      if (!hasOutput) chat.stored.saveOrHold({ images: [...message.images, ...chat.stored.data.images] })
      return scheduler.add(chat, { ...entry, kind: 'parked', isAltered: !hasOutput && !message.typed })
    }
    if (!resumesBySetting) return
    const fallback = Date.now() + settings.get('agent.auto_resume_on_limit.fallback_delay_sec') * 1000
    const at = resetsAt === undefined ? fallback : scheduler.afterGrace(resetsAt)
    chat.stored.saveOrHold({ failed: false })
    return scheduler.add(chat, { kind: 'resume', at, rejections, resumes: resumes + 1 })
  }

  return {
    async beforeSend(chat, { text }, { choice, keepDraft }) {
      const resetsAt = limits.resetOf(chat)
      if (choice === 'park' && resetsAt !== undefined) {
        keepDraft()
        const at = await scheduler.add(chat, { kind: 'parked', at: scheduler.afterGrace(resetsAt) })
        return { message: `Parked until ${shortTime(at)}. Delete the message to cancel.` }
      }
      if (resetsAt === undefined || choice !== undefined || chat.turn || parseSlash(text)) return undefined
      if (!settings.get('agent.scheduled_requests.enabled')) return undefined
      const question = `${chat.backend.name} is at its usage limit until ${shortTime(resetsAt)}.`
      const choices = [
        { id: 'park', label: 'Send after the reset' },
        { id: 'send-now', label: 'Send now' },
      ]
      return { confirm: { question, choices } }
    },

    isDraftTaken({ stored }) {
      const { pending } = scheduleOf(stored).data
      return pending !== undefined && pending.kind !== 'resume'
    },

    /** Any turn makes a waiting resume needless. */
    context(chat) {
      const { pending, notSent } = scheduleOf(chat.stored).data
      if (pending?.kind === 'resume') scheduler.cancel(chat.stored)
      if (notSent) scheduleOf(chat.stored).saveOrHold({ notSent: undefined })
    },

    ended(chat, turn, { outcome, limit }) {
      if (outcome === 'done' && turn.hasOutput) limits.clear(chat)
      else if (outcome === 'failed' && limit) inBackground('Parking a message', park(chat, turn, limit))
    },
  }
}
