import { contextLabel, parseContextLabel } from '#core/chat/commands/context-entry'
import type { Chat } from '../../chats/chat'
import { addContext, type EntryNeeds } from './entries'
import { filesFor } from '../../chats/commands/files-to-offer'
import type { ChatCommand } from '../../chats/command'
import type { Needs } from '../../chats/kernel'
import { contextOf } from './stored'

export const labelsOf = (chat: Chat) => contextOf(chat.stored).data.context.map(contextLabel)

export const context: ChatCommand<EntryNeeds & Needs<'projectFiles'>> = {
  name: 'context',
  slash: { usage: '<file>[:L10-L20]', about: 'Add a file or some of its lines to the context' },
  values: ({ chat, ...needs }) => filesFor(needs, chat),
  async run({ chat, ...needs }, label) {
    if (label === '') return { message: `Context: ${labelsOf(chat).join(', ') || 'nothing'}` }
    return { message: `Added ${await addContext(needs, chat, parseContextLabel(label))} to the context.` }
  },
}

export const clear: ChatCommand = {
  name: 'clear',
  slash: { usage: '[entry]', about: 'Clear the context, or take one entry out of it' },
  values: ({ chat }) => labelsOf(chat),
  run({ chat }, label) {
    const entries = contextOf(chat.stored).data.context
    const kept = label === '' ? [] : entries.filter((entry) => contextLabel(entry) !== label)
    if (label !== '' && kept.length === entries.length) throw new Error(`${label} is not in the context.`)
    contextOf(chat.stored).save({ context: kept })
    return { message: label === '' ? 'The context is empty.' : `Took ${label} out of the context.` }
  },
}
