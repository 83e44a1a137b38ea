import { z } from 'zod'
import { isParked } from '#core/chat/commands/send-time'
import { orUndefined } from '#core/text/or-undefined'
import { jsonIfAny } from '../../base/files'
import { confine } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import { bindCommands } from '../../chats/command'
import type { Feature } from '../../chats/feature'
import type { Needs } from '../../chats/kernel'
import { parkingHooks } from './parking'
import { cancelResume, pending, schedule } from './schedule-commands'
import { Scheduler, type SchedulerNeeds } from './scheduler'
import { scheduleOf } from './stored'

/** Sends that wait for a time, or for a usage limit to reset. */
export function schedulingFeature(needs: SchedulerNeeds & Needs<'projects' | 'deliveries'>): Feature {
  const scheduler = new Scheduler(needs)
  // Nothing may go out by itself once the chat is restored.
  needs.chats.on('deleting', (stored) => scheduler.cancel(stored))
  needs.deliveries.on(
    'dropped',
    (stored) => isParked(scheduleOf(stored).data.pending) && scheduler.cancel(stored),
  )
  return {
    commands: bindCommands({ ...needs, scheduler }, [schedule, pending, cancelResume]),
    turn: parkingHooks(needs.settings, scheduler),
    delivery: {
      whyWait: (stored) =>
        isParked(scheduleOf(stored).data.pending)
          ? `${stored.data.path} waits for a usage limit to reset.`
          : undefined,
    },
    view: {
      summary(stored) {
        const send = scheduleOf(stored).data.pending
        return { pending: send && { at: send.at, kind: send.kind, isAltered: send.isAltered } }
      },
      state: (chat) => ({ limitResetsAt: scheduler.limits.resetOf(chat), warnings: warningsOf(chat) }),
    },
    start: () => scheduler.start(),
    stop: () => scheduler.stop(),
  }
}

function warningsOf({ stored, project, file }: Chat): string[] {
  const { data } = scheduleOf(stored)
  if (data.notSent) return [`The scheduled message was not sent. ${data.notSent}`]
  const isLeft = !data.pending && data.sent.length === 0 && leftByVibing(project.path).includes(file.path)
  return isLeft ? ['vibing.nvim had a send waiting here. It goes out only if you send or schedule it.'] : []
}

/** The chats in which vibing.nvim left a send waiting. Its list may have come with a clone, so it is only told of. */
function leftByVibing(root: string): string[] {
  const path = orUndefined(() => confine(root, '.vibing/pending-resume.json'))
  return Object.keys((path && jsonIfAny(path, z.record(z.string(), z.unknown()))) || {})
}
