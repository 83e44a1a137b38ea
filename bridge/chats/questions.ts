import type { Question } from '#core/chat/asks/asks'
import type { Decision } from '../agents/backend'
import type { Chat } from './chat'

/** For a tool of ours that asks the person. The signal aborts when the turn ends. */
export async function whileResponding<Result>(chat: Chat, ask: (signal: AbortSignal) => Promise<Result>) {
  const over = new AbortController()
  const withdraw = () => chat.turn?.isEnding !== false && over.abort()
  chat.on('state', withdraw)
  withdraw()
  return ask(over.signal).finally(() => chat.off('state', withdraw))
}

/** One answer per question, also noted in the reply. Undefined if the person gave none. */
export async function askQuestions(chat: Chat, questions: Question[], signal: AbortSignal) {
  const answer = await chat.asks.ask({ kind: 'question', questions }, signal)
  if (!answer || !('answers' in answer)) return undefined
  const exchange = questions.map(({ question }, at) => `${question} **${answer.answers[at] || 'No answer'}**`)
  chat.turn?.note(exchange.join('\n'))
  return answer.answers
}

export async function approvePlan(chat: Chat, plan: string, signal: AbortSignal): Promise<Decision> {
  for (const event of [{ type: 'block-end' }, { type: 'text', text: plan }, { type: 'block-end' }] as const) {
    chat.turn?.fold(event)
  }
  const answer = await chat.asks.ask({ kind: 'plan', plan }, signal)
  const { action, message } =
    answer && 'action' in answer ? answer : { action: 'deny_once', message: undefined }
  if (!action.startsWith('allow')) {
    return {
      allowed: false,
      message: `The user has not approved the plan. ${message || 'Ask what to change.'}`,
    }
  }
  chat.permissions.leavePlanMode()
  return { allowed: true }
}
