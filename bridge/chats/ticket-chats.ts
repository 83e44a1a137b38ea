import { limits, refuseOver } from '#core/protocol/limits'
import type { ticketCalls } from '#core/protocol/ticket-calls'
import type { Handlers } from '../base/connection'
import type { Engine } from './engine'

export function ticketHandlers({ chats, worktrees }: Engine): Handlers<typeof ticketCalls> {
  return {
    'tickets.createChat': async ({ projectId, ticketId, draft, worktreeFor }) => {
      refuseOver(limits.messageBytes, Buffer.byteLength(draft), 'This ticket')
      const place =
        worktreeFor !== undefined &&
        worktrees.fieldsFor(projectId, await worktrees.createFor(projectId, worktreeFor))
      const chat = chats.create(projectId, { fields: { ticket: ticketId, ...place } })
      chat.editDraft('', draft)
      await chat.file.save()
      return chats.summarize(chat.memory)
    },
  }
}
