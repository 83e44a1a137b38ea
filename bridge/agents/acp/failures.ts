import type { TurnEnd } from '#core/chat/reply/events'
import { messageOf } from '#core/text/message-of'
import type { Profile } from './profile'

const loginRequired = -32_000
export const notLoggedIn = 'is not logged in, or its key was refused'

export class SessionLost extends Error {
  override message = 'The session was not found.'
}

/** The agent answered with an error, and is still there. */
export const isRefusal = (error: unknown): error is Error & { code: number } =>
  error instanceof Error && 'code' in error && typeof error.code === 'number'

export const isLoginFailure = (error: unknown, status?: number) =>
  status === 401 || (isRefusal(error) && error.code === loginRequired)

/** `status` is the provider's, where the hook has told it. Some agents put it in front of the message. */
export function failureOf({ name, loginCommand }: Profile, error: unknown, status?: number): TurnEnd {
  const message = messageOf(error).replace(/^Internal error: /, '')
  const code = status ?? Number(/^(?:Error: )?(\d{3}) |\(HTTP (\d{3})\)/.exec(message)?.slice(1).join(''))
  if (isLoginFailure(error, code)) {
    const advice = `${name} ${notLoggedIn}. Run "${loginCommand}" in a terminal.`
    return { outcome: 'failed', error: `${advice} (${message})` }
  }
  if (error instanceof SessionLost) return { outcome: 'failed', error: message, sessionLost: true }
  return { outcome: 'failed', error: message, ...(code === 429 && { limit: {} }) }
}
