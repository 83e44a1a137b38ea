const two = (value: number) => String(value).padStart(2, '0')

/** Local time as chat headers write it: `2027-01-02 10:06:35`. */
export function stampOf(time: Date): string {
  const day = `${time.getFullYear()}-${two(time.getMonth() + 1)}-${two(time.getDate())}`
  return `${day} ${two(time.getHours())}:${two(time.getMinutes())}:${two(time.getSeconds())}`
}

/** The same as frontmatter writes it. */
export function fieldTimeOf(time: Date): string {
  return stampOf(time).replace(' ', 'T')
}

/** The same as file names write it: `20270102-100635`. */
export function fileTimeOf(time: Date): string {
  return stampOf(time).replace(/[-:]/g, '').replace(' ', '-')
}

/** A stamp names no zone. Give the one that it was written in, unless that is this machine's. */
export function timeOfStamp(stamp: string, timeZone?: string): number {
  const read = (offset = '') => new Date(stamp.replace(' ', 'T') + offset).getTime()
  if (!timeZone || Number.isNaN(read('Z'))) return read()
  const names = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' })
  const offsetAt = (time: number) => /[+-]\d\d:\d\d/.exec(names.format(time))?.[0] ?? 'Z'
  // Twice, as the clocks may change between the first guess and the time itself.
  return read(offsetAt(read(offsetAt(read('Z')))))
}

/** To the minute, for lists. */
export const minuteOf = (time: number) => stampOf(new Date(time)).slice(0, -3)
