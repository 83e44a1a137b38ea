import { statSync } from 'node:fs'
import { orUndefined } from '#core/text/or-undefined'

/** Differs whenever the file may have. */
export function stampOf(path: string): string {
  const stats = orUndefined(() => statSync(path))
  return stats ? `${stats.size}:${stats.ctimeMs}:${stats.ino}` : ''
}
