import { stampOf } from '../time'

export const sendTimeForms = '90s, 30m, 1h30m, 18:30 or 2027-08-14 07:05'

const dayMs = 86_400_000
const furthestDays = 366
const offset = /^(?:(\d+) ?d)? ?(?:(\d+) ?h)? ?(?:(\d+) ?m)? ?(?:(\d+) ?s)?$/
const instant = /^\d{4}-\d\d-\d\dt[\d:.]+(z|[+-]\d\d:\d\d)$/
const moment = /^(?:(\d{4})-(\d\d?)-(\d\d?)[t ])?(\d\d?):(\d\d)(?::(\d\d))?$/

/** When to send, from an offset, a clock time or a local date and time. Only the last may lie in the past. */
export function parseSendTime(typed: string, now: number): number {
  const text = typed.normalize('NFKC').trim().toLowerCase().replace(/\s+/g, ' ')
  const at = afterOffset(text, now) ?? atInstant(text) ?? atMoment(text, new Date(now))
  if (at === undefined) throw new Error(`"${typed.trim()}" is not a time. Write it like ${sendTimeForms}.`)
  if (at - now > furthestDays * dayMs) throw new Error(`"${typed.trim()}" is more than a year away.`)
  return at
}

/** The same time for a bridge in another time zone. An offset stays, so that the two clocks need not agree. */
export function withoutTimeZone(typed: string, now: number): string {
  return typed.normalize('NFKC').includes(':') ? new Date(parseSendTime(typed, now)).toISOString() : typed
}

const atInstant = (text: string) => (instant.test(text) && Date.parse(text.toUpperCase())) || undefined

const numbersIn = (match: RegExpExecArray) => match.slice(1).map((digits) => Number(digits ?? 0))

function afterOffset(text: string, now: number): number | undefined {
  const match = offset.exec(text)
  const [days = 0, hours = 0, minutes = 0, seconds = 0] = match ? numbersIn(match) : []
  const length = days * dayMs + ((hours * 60 + minutes) * 60 + seconds) * 1000
  return length > 0 ? now + length : undefined
}

function atMoment(text: string, now: Date): number | undefined {
  const match = moment.exec(text)
  if (!match) return undefined
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = numbersIn(match)
  if (hour > 23 || minute > 59 || second > 59) return undefined
  // A time that daylight saving skips moves on by the skip; one that comes twice is first taken as the first.
  const on = (...date: [number, number, number]) => new Date(...date, hour, minute, second)

  if (match[1] !== undefined) {
    const date = new Date(Date.UTC(year, month - 1, day))
    const exists = date.getUTCFullYear() === year && date.getUTCMonth() === month - 1
    return exists ? stillAhead(on(year, month - 1, day), now) : undefined
  }
  const isPast =
    hour * 3600 + minute * 60 + second <= now.getHours() * 3600 + now.getMinutes() * 60 + now.getSeconds()
  return stillAhead(on(now.getFullYear(), now.getMonth(), now.getDate() + Number(isPast)), now)
}

/** When daylight saving ends, an hour comes twice. Gives the second occurrence of a time whose first has passed. */
function stillAhead(time: Date, now: Date): number {
  const comesAgain = time <= now && stampOf(time) > stampOf(now)
  return time.getTime() + (comesAgain ? (now.getTimezoneOffset() - time.getTimezoneOffset()) * 60_000 : 0)
}

/** The chat waits out a usage limit, so any turn would only fail again. */
export const isParked = (pending?: { kind: string }) => pending !== undefined && pending.kind !== 'scheduled'
