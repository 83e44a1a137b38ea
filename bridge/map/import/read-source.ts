import { isUtf8 } from 'node:buffer'
import { readFileSync, statSync } from 'node:fs'
import { refuseOver } from '#core/protocol/limits'
import { confine } from '../../base/paths'

/** A project's file as text. */
export function readSource(root: string, path: string, limit: number): string {
  return readText(confine(root, path), limit)
}

/** Throws, in words for a person, rather than guess at what the file holds. */
export function readText(real: string, limit: number): string {
  const stats = statSync(real)
  if (!stats.isFile()) throw new Error('It is not a plain file.')
  refuseOver(limit, stats.size, 'It')
  const bytes = readFileSync(real)
  // NUL is valid UTF-8, but means UTF-16 or no text at all.
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('It is not UTF-8 text. Save it as UTF-8.')
  return bytes.toString()
}
