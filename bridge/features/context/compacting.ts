import { randomUUID } from 'node:crypto'
import { parseSlash } from '#core/chat/commands/slash'
import type { Chat } from '../../chats/chat'
import { refuseWhileResponding, type ChatCommand } from '../../chats/command'
import type { Needs } from '../../chats/kernel'
import { lastSize } from '../../chats/last-size'
import { stateOf, type StateNeeds } from '../../chats/views/chat-state'

function startCompacting({ turns }: Needs<'turns'>, chat: Chat, focus = ''): Promise<void> {
  const text = `/compact ${focus.replace(/\s+/g, ' ')}`.trim()
  return turns.submit(chat, { id: randomUUID(), kind: 'User', text, typed: true, images: [] })
}

export const compact: ChatCommand<Needs<'turns'>> = {
  name: 'compact',
  menu: [
    {
      title: 'Compact…',
      input: {
        label: 'What to keep',
        hint: 'Optional. The agent goes on from a summary, so later turns read less. The transcript stays whole.',
        submit: 'Compact',
      },
    },
  ],
  run: (context, focus) =>
    context.chat.inOrder(() => {
      const { chat } = context
      refuseWhileResponding(chat, 'compact')
      if (chat.draft !== '') throw new Error('Send or delete your unsent message before you compact.')
      if (!chat.field('session_id')) throw new Error('There is nothing to compact yet.')
      if (chat.field('subagent_id')) throw new Error('Compact in the chat that started this subagent.')
      return startCompacting(context, chat, focus)
    }),
}

/** Compacts a large conversation ahead of a typed message, which then waits in the queue. */
export async function compactIfLarge(
  needs: StateNeeds & Needs<'turns'>,
  chat: Chat,
  text: string,
): Promise<void> {
  const { settings } = needs
  const at = settings.get('agent.token_usage.auto_compact.at')
  if (!settings.get('agent.token_usage.auto_compact.enabled') || at === 0) return
  if (chat.backend.supports.ownAutoCompact || chat.turn || chat.field('subagent_id')) return
  if (parseSlash(text) || (lastSize(chat)?.tokens ?? 0) < at || stateOf(chat, needs).limitResetsAt) return
  await startCompacting(needs, chat, settings.get('agent.token_usage.auto_compact.focus'))
}
