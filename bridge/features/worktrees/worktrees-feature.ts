import type { worktreeCalls } from '#core/protocol/worktree-calls'
import type { Handlers } from '../../base/connection'
import type { Engine } from '../../chats/engine'
import type { ChatFeature } from '../../chats/feature'
import { worktreeOf } from './chat-worktree'
import { removeFinished, wentOn } from './worktree-tool'

export function worktreesFeature(engine: Engine): ChatFeature {
  return {
    context(chat, { message }) {
      if (message?.typed) wentOn.delete(chat)
      return chat.memory.data.worktreeNews
    },
    async turnEnding(chat, turn) {
      if (turn.hasOutput && chat.memory.data.worktreeNews) chat.memory.note({ worktreeNews: undefined })
      await removeFinished(engine, chat, turn)
    },
    state: (chat) => ({ inWorktree: worktreeOf(chat) !== undefined }),
  }
}

export function worktreeHandlers({ chats, worktrees }: Engine): Handlers<typeof worktreeCalls> {
  return {
    'chat.worktree': ({ id }) => worktrees.review(chats.get(id)),
    'chat.worktreeDiff': ({ id, ...file }) => worktrees.diff(chats.get(id), file),
  }
}
