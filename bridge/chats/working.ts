import { runningChecks } from '#core/worktrees/steps'
import type { Chat } from './chat'

type Step<Result> = (stopped: AbortSignal) => Promise<Result>

const stoppers = new WeakMap<Chat, AbortController>()

/** One such step at a time in a chat, which shows these words meanwhile. */
export async function working<Result>(chat: Chat, words: string, step: Step<Result>): Promise<Result> {
  if (chat.working) throw new Error(`Wait a moment: this chat is still ${chat.working.toLowerCase()}.`)
  const stopper = new AbortController()
  stoppers.set(chat, stopper)
  chat.working = words
  chat.changed()
  try {
    return await step(stopper.signal)
  } finally {
    chat.working = undefined
    chat.changed()
  }
}

export const whileChecking = <Result>(chat: Chat, step: Step<Result>) => working(chat, runningChecks, step)

export const stopWorking = (chat: Chat) => stoppers.get(chat)?.abort(new Error('It was stopped.'))
