import { bindCommands, type ChatCommand } from '../../chats/command'
import type { Feature } from '../../chats/feature'
import type { Needs } from '../../chats/kernel'
import { detachForksOf, fork } from './fork'
import { relayInstruction, subagentChat } from './subagent-chats'

const forkChat: ChatCommand<Needs<'chats'>> = {
  name: 'fork',
  menu: [{ title: 'Fork this chat' }],
  run: async ({ chats, chat }) => ({ openChat: (await fork(chats, chat)).id }),
}

/** Chats that go on from another's session: forks, and subagents in a chat of their own. */
export function forksFeature(needs: Needs<'chats'>): Feature {
  return {
    commands: bindCommands(needs, [forkChat, subagentChat]),
    turn: {
      context(chat) {
        detachForksOf(needs.chats, chat)
        return relayInstruction(chat)
      },
    },
  }
}
