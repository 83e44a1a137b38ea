import { z } from 'zod'
import type { TurnEnd } from '#core/chat/reply/events'
import type { LimitWindow, TurnError } from './messages'

export const notLoggedIn = 'Codex is not logged in, or its key was refused. Run "codex login" in a terminal.'

const kindOf = ({ codexErrorInfo }: TurnError) => JSON.stringify(codexErrorInfo ?? '')

export const isLoginFailure = (error: TurnError) => /"unauthorized"|"httpStatusCode":401/.test(kindOf(error))

/** In the words that Claude's limits go by. */
export const limitTypes: Record<number, string> = { 300: 'five_hour', 10_080: 'seven_day' }

const ErrorBody = z.union([
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ detail: z.string() }).transform(({ detail }) => detail),
  z.object({ message: z.string() }).transform(({ message }) => message),
])

/** Codex passes on the provider's whole answer to a request that it refused. */
function inWords(message: string): string {
  const [from, to] = [message.indexOf('{'), message.lastIndexOf('}') + 1]
  try {
    return message.slice(0, from) + ErrorBody.parse(JSON.parse(message.slice(from, to))) + message.slice(to)
  } catch {
    return message
  }
}

/** A limit's error has its reset time only in prose, so that comes from the windows last reported. */
export function failureOf(error: TurnError | null | undefined, windows: LimitWindow[] = []): TurnEnd {
  if (!error) return { outcome: 'failed', error: 'Codex failed without saying why.' }
  if (isLoginFailure(error)) return { outcome: 'failed', error: `${notLoggedIn} (${inWords(error.message)})` }
  const failure = { outcome: 'failed', error: inWords(error.message) } as const
  if (/"rateLimitExceeded"|"httpStatusCode":429/.test(kindOf(error))) return { ...failure, limit: {} }
  if (error.codexErrorInfo !== 'usageLimitExceeded') return failure

  const [fullest] = windows.toSorted(
    (a, b) =>
      Math.min(b.usedPercent, 100) - Math.min(a.usedPercent, 100) || (b.resetsAt ?? 0) - (a.resetsAt ?? 0),
  )
  const type = limitTypes[fullest?.windowDurationMins ?? 0]
  return { ...failure, limit: { resetsAt: fullest?.resetsAt ?? undefined, type } }
}

export const isHeldByAnother = (message: string) => message.includes('already has an active writer')

/** Why a turn could not begin. */
export function refusalOf(message: string): TurnEnd {
  if (isHeldByAnother(message)) {
    const error = 'Another Codex has this session open. Close it and send again, or fork this chat.'
    return { outcome: 'failed', error }
  }
  const sessionLost = /no rollout found|invalid (session|thread) id|turn not found|is archived/.test(message)
  return { outcome: 'failed', error: message, sessionLost }
}
