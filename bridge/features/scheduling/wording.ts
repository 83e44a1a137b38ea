import { stampOf } from '#core/chat/time'

/** `18:30 UTC` today, else `2027-08-14 18:30 UTC`. It may be read in a browser in another time zone. */
export function shortTime(time: number): string {
  const [day = '', clock = ''] = stampOf(new Date(time)).split(' ')
  const zone = new Intl.DateTimeFormat('en', { timeZoneName: 'short' }).formatToParts(time).at(-1)?.value
  return `${stampOf(new Date()).startsWith(day) ? '' : `${day} `}${clock.slice(0, 5)} ${zone}`
}
