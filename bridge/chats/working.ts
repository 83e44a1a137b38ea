import { runningChecks } from '#core/worktrees/steps'
import type { Chat } from './chat'

const stoppers = new WeakMap<Chat, AbortController>()

/** One such step at a time in a chat, which shows these words meanwhile. */
export async function working<Result>(
  chat: Chat,
  words: string,
  step: () => Promise<Result>,
): Promise<Result> {
  if (chat.working) throw new Error(`Wait a moment: this chat is still ${chat.working.toLowerCase()}.`)
  chat.working = words
  chat.changed()
  try {
    return await step()
  } finally {
    chat.working = undefined
    chat.changed()
  }
}

export function whileChecking<Result>(chat: Chat, step: (stopped: AbortSignal) => Promise<Result>) {
  return working(chat, runningChecks, () => {
    const stopper = new AbortController()
    stoppers.set(chat, stopper)
    return step(stopper.signal)
  })
}

export const stopChecks = (chat: Chat) => stoppers.get(chat)?.abort()
