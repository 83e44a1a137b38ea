import { statSync } from 'node:fs'
import { join, relative } from 'node:path'
import { plainMarkdown } from '#core/map/importers/markdown'
import { messageOf } from '#core/text/message-of'
import { firstBytes } from '../../base/files'
import { confine, inAnyCase } from '../../base/paths'
import type { Chat } from '../chat'

const name = '.vibing/system-prompt.md'
const longestBytes = 8 * 1024

/** A copy in the working directory wins, unless it is empty. `problem` says what of it is not used. */
export function projectPrompt(chat: Chat): { text: string; problem?: string } {
  try {
    for (const folder of new Set([chat.cwd, chat.project.path])) {
      for (const path of inAnyCase(join(folder, name))) {
        const { text, isCut } = startOf(confine(folder, relative(folder, path)))
        if (text !== '')
          return { text, problem: isCut ? `Only the first 8 KiB of ${name} are used.` : undefined }
      }
    }
    return { text: '' }
  } catch (error) {
    return { text: '', problem: `${name} is not used. ${messageOf(error)}` }
  }
}

function startOf(path: string): { text: string; isCut: boolean } {
  const stats = statSync(path)
  // Opening a pipe would wait for a writer.
  if (!stats.isFile()) throw new Error('It is not a plain file.')
  const isCut = stats.size > longestBytes
  // As a stream, so that a character that the cut goes through is left out.
  const text = new TextDecoder().decode(firstBytes(path, longestBytes), { stream: isCut })
  if (text.includes('\0') || text.includes('\ufffd'))
    throw new Error('It is not UTF-8 text. Save it as UTF-8.')
  return { text: plainMarkdown(text).trim(), isCut }
}
