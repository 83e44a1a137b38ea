import { createSignal, onCleanup, type Accessor } from 'solid-js'

const steps: [unit: Intl.RelativeTimeFormatUnit, ms: number][] = [
  ['year', 31_536_000_000],
  ['month', 2_592_000_000],
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
]
const relative = new Intl.RelativeTimeFormat('en', { style: 'narrow' })
const timeOnly = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' })
const withDate = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' })

const [ticked, tick] = createSignal(undefined, { equals: false })
setInterval(tick, 20_000)

/** "5m ago", "in 2h". Whatever shows it keeps up with the clock. */
export function fromNow(time: number): string {
  ticked()
  const distance = time - Date.now()
  const step = steps.find(([, ms]) => Math.abs(distance) >= ms)
  return step ? relative.format(Math.trunc(distance / step[1]), step[0]) : 'now'
}

export function dateAndTime(time: number): string {
  return Number.isFinite(time) ? withDate.format(time) : ''
}

/** With the date, unless it is today. */
export function clockTime(time: number): string {
  ticked()
  const date = new Date(time)
  return date.toDateString() === new Date().toDateString() ? timeOnly.format(date) : dateAndTime(time)
}

/** "0.4 s", "12 s", "3 min 5 s". */
export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000)
  if (seconds >= 60) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`
  return `${ms < 1000 ? Math.max(0.1, ms / 1000).toFixed(1) : seconds} s`
}

/** The time, each second, for as long as the calling component lives. */
export function createClock(): Accessor<number> {
  const [now, setNow] = createSignal(Date.now())
  const timer = setInterval(() => setNow(Date.now()), 1000)
  onCleanup(() => clearInterval(timer))
  return now
}
