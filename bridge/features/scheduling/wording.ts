import { stampOf } from '#core/chat/time'

/** `18:30` today, else `2027-08-14 18:30`. */
export function shortTime(time: number): string {
  const [day = '', clock = ''] = stampOf(new Date(time)).split(' ')
  return `${stampOf(new Date()).startsWith(day) ? '' : `${day} `}${clock.slice(0, 5)}`
}
