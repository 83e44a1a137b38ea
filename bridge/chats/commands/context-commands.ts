import { contextLabel, parseContextLabel } from '#core/chat/commands/context-entry'
import type { Chat } from '../chat'
import { addContext } from '../../features/context/entries'
import { filesFor } from '../../features/worktrees/worktree-files'
import type { ChatCommand } from './command'

const labelsOf = (chat: Chat) => chat.memory.data.context.map(contextLabel)

export const context: ChatCommand = {
  name: 'context',
  slash: { usage: '<file>[:L10-L20]', about: 'Add a file or some of its lines to the context' },
  values: ({ chat, ...engine }) => filesFor(engine, chat),
  async run({ chat, ...engine }, label) {
    if (label === '') return { message: `Context: ${labelsOf(chat).join(', ') || 'nothing'}` }
    return { message: `Added ${await addContext(engine, chat, parseContextLabel(label))} to the context.` }
  },
}

export const clear: ChatCommand = {
  name: 'clear',
  slash: { usage: '[entry]', about: 'Clear the context, or take one entry out of it' },
  values: ({ chat }) => labelsOf(chat),
  run({ chat }, label) {
    const entries = chat.memory.data.context
    const kept = label === '' ? [] : entries.filter((entry) => contextLabel(entry) !== label)
    if (label !== '' && kept.length === entries.length) throw new Error(`${label} is not in the context.`)
    chat.remember({ context: kept })
    return { message: label === '' ? 'The context is empty.' : `Took ${label} out of the context.` }
  },
}
