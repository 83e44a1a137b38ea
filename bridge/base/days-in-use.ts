import { join } from 'node:path'
import { z } from 'zod'
import { StoredFile } from './stored-file'

const dayMs = 86_400_000
const mostRemembered = 4000

/**
 * The time before which something that is kept for `days` days has expired. Only days on which the bridge ran count,
 * so a clock that jumps years ahead expires one day's worth and not everything.
 */
export function expiredBefore(dataFolder: string, days: number, now = Date.now()): number {
  const file = new StoredFile(join(dataFolder, 'days-in-use.json'), 1, z.array(z.number()), [])
  const today = Math.floor(now / dayMs)
  if (!file.data.includes(today)) file.write([...file.data, today].slice(-mostRemembered))
  const past = file.data.filter((day) => day <= today).sort((a, b) => b - a)
  return (past[days] ?? -Infinity) * dayMs
}
