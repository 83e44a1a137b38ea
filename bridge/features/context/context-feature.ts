import { bindCommands } from '../../chats/command'
import type { Feature } from '../../chats/feature'
import type { Needs } from '../../chats/kernel'
import type { StateNeeds } from '../../chats/views/chat-state'
import { attachingHooks } from './attaching'
import { compact, compactIfLarge } from './compacting'
import { clear, context, labelsOf } from './context-commands'
import { addContext, moveEntries, type EntryNeeds } from './entries'
import { expiredCacheHooks } from './expired-cache'
import { contextOf } from './stored'

/** What the model has to read: the files that the person attached, and the size of the conversation. */
export function contextFeature(needs: EntryNeeds & StateNeeds & Needs<'projectFiles'>): Feature[] {
  const { chats, gate } = needs
  chats.on('changedTree', moveEntries)
  chats.on('rewound', ({ stored }) => contextOf(stored).saveOrHold({ contextSeen: undefined }))
  chats.on('continued', ({ stored }, source) => {
    const { context: entries, contextSeen } = contextOf(source.stored).data
    contextOf(stored).save({ context: entries, contextSeen })
  })
  return [
    {
      commands: bindCommands(needs, [context, clear, compact]),
      handlers: { 'chat.addContext': ({ id, ...entry }) => addContext(needs, chats.get(id), entry) },
      turn: attachingHooks(gate),
      view: { state: (chat) => ({ contextEntries: labelsOf(chat) }) },
    },
    { turn: expiredCacheHooks(needs) },
    { turn: { beforeSend: (chat, { text }) => compactIfLarge(needs, chat, text) } },
  ]
}
