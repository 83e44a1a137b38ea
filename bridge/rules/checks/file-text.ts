import { isUtf8 } from 'node:buffer'
import { lstatSync, readFileSync } from 'node:fs'
import { limits } from '#core/protocol/limits'
import { messageOf } from '#core/text/message-of'
import { firstBytes } from '../../base/files'
import { readBlobs, sizesOf } from '../../git/blobs'
import type { Git } from '../../git/git'

/** Stands for a file that has no text to check. Without a `problem` it holds none: an image, a link. */
export interface NoText {
  problem?: string
}

export type FileText = string | NoText

/** As much as git looks at to tell a binary file. */
const sampleBytes = 8000

export const tooLarge: NoText = {
  problem: `It is over ${limits.checkedFileBytes / 1024 / 1024} MB. Leave it out of the rule with a mapping that starts with !`,
}

/** Decodes a file. When in doubt it counts as text, since a file that is taken for binary is not checked. */
export function textOfBytes(bytes: Buffer): FileText {
  const sample = bytes.toString('latin1', 0, sampleBytes)
  if (/^\xff\xfe(?!\0\0)/.test(sample)) return new TextDecoder('utf-16le').decode(bytes)
  if (sample.startsWith('\xfe\xff')) return new TextDecoder('utf-16be').decode(bytes)
  if (!sample.includes('\0')) return bytes.toString()
  const controls = sample.match(/[^\0\t-\r -\xff]/g)?.length ?? 0
  const widened = sample.match(/[\n -~]\0/g)?.length ?? 0
  if (widened > sample.length / 6 && widened > controls * 4)
    return { problem: 'It looks like UTF-16 without a byte order mark, or UTF-32. Save it as UTF-8.' }
  return controls <= sample.length / 100 && isUtf8(bytes) ? bytes.toString() : {}
}

/** Undefined if there is no such file. A link's target is checked under its own name, if it is the project's. */
export function textToCheck(file: string): FileText | undefined {
  try {
    const stats = lstatSync(file)
    if (!stats.isFile()) return {}
    if (stats.size <= limits.checkedFileBytes) return textOfBytes(readFileSync(file))
    const start = textOfBytes(firstBytes(file, sampleBytes))
    return typeof start === 'string' ? tooLarge : start
  } catch (error) {
    return isGone(error) ? undefined : { problem: messageOf(error) }
  }
}

export const isGone = (error: unknown) =>
  ['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')

/** The texts of git objects, by their ids. */
export async function blobTexts(git: Git, ids: string[]): Promise<Map<string, FileText>> {
  const sizes = ids.length > 0 ? await sizesOf(git, ids) : []
  const large = new Set(ids.filter((_, at) => sizes[at]! > limits.checkedFileBytes))
  const blobs = await readBlobs(
    git,
    ids.filter((id) => !large.has(id)),
  )
  const texts = new Map([...blobs].map(([id, bytes]) => [id, textOfBytes(bytes)]))
  for (const id of large) texts.set(id, tooLarge)
  return texts
}
