const windowNames = new Map([
  ['five_hour', '5-hour limit'],
  ['seven_day', 'weekly limit'],
  ['seven_day_opus', 'weekly Opus limit'],
  ['seven_day_sonnet', 'weekly Sonnet limit'],
  ['overage', 'extra usage'],
])

export const limitName = (type = '') => windowNames.get(type) ?? 'usage limit'

/** As a length of time, which is right in any time zone. `resetsAt` is in Unix seconds. */
export function limitWarning(percent: number | undefined, type?: string, resetsAt?: number | null): string {
  const used = percent === undefined ? 'most' : `${Math.floor(percent)}%`
  const minutes = Math.max(1, Math.round(((resetsAt ?? 0) - Date.now() / 1000) / 60))
  const wait =
    minutes < 120
      ? `${minutes} min`
      : minutes < 2880
        ? `${Math.round(minutes / 60)} hours`
        : `${Math.round(minutes / 1440)} days`
  return `You have used ${used} of your ${limitName(type)}.${resetsAt ? ` It resets in ${wait}.` : ''}`
}
