import { statSync } from 'node:fs'
import { orUndefined } from '#core/text/or-undefined'

/** A file's size, change time and inode as one text, to tell cheaply whether it changed. Empty if it is missing. */
export function stampOf(path: string): string {
  const stats = orUndefined(() => statSync(path))
  return stats ? `${stats.size}:${stats.ctimeMs}:${stats.ino}` : ''
}
