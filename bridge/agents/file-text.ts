import { readFileSync, statSync } from 'node:fs'
import { diffText } from '#core/text/diff-text'

const largestRead = 10_000_000

/** Empty for a file that is not there yet; undefined for one that cannot be read. */
export function currentText(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false })
    if (!stats) return ''
    return stats.isFile() && stats.size <= largestRead ? readFileSync(path, 'utf8') : undefined
  } catch {
    return undefined
  }
}

/** The diff shown in an approval. The person waits for it, so it has a time limit. */
export const diffOf = (before: string, after: string) => diffText(before, after, { timeout: 200 }).trim()
