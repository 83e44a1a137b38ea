import { isUtf8 } from 'node:buffer'
import { lstatSync, readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { chatFormat, formatKey } from '#core/chat/chat-fields'
import { Frontmatter } from '#core/chat/frontmatter'
import { limits, refuseOver } from '#core/protocol/limits'
import { refuseNewerFormat } from '../../base/stored-file'

/** How the file was saved, so that it is written back the same way. */
export interface Encoding {
  bom: boolean
  newline: string
}

export const longestFrontmatter = 256 * 1024

export function readChat(path: string): { text: string; encoding: Encoding } {
  const name = basename(path)
  const found = lstatSync(path)
  // A chat is opened by its real path, so this link took its place later, as by a pull.
  if (found.isSymbolicLink())
    throw new Error(`${name} has become a link, and was not read. Put the file back.`)
  refuseOver(limits.chatFileBytes, found.size, name)
  const bytes = readFileSync(path)
  // UTF-16 with no mark at its start may pass for UTF-8, but for its NULs.
  if (!isUtf8(bytes) || bytes.subarray(0, 2).includes(0))
    throw new Error(`${name} is not valid UTF-8. It was left untouched: save it as UTF-8.`)
  const raw = new TextDecoder().decode(bytes)
  // With mixed endings, the carriage returns stay in the text.
  const newline = /(?<!\r)\n/.test(raw) ? '\n' : (['\r\n', '\r'].find((each) => raw.includes(each)) ?? '\n')
  const encoding = { bom: bytes[0] === 0xef && bytes[1] === 0xbb, newline }
  const text = newline === '\n' ? raw : raw.replaceAll(newline, '\n')

  const frontmatter = Frontmatter.parse(text.slice(0, longestFrontmatter))
  refuseNewerFormat(path, Number(frontmatter.text(formatKey)) || chatFormat, chatFormat)
  if (/^<{7} /m.test(frontmatter.source) || text.startsWith('<<<<<<< ')) {
    throw new Error(`${name} has git conflict markers in its frontmatter. Resolve them, then open it again.`)
  }
  if (frontmatter.closingAt === undefined && /^\s*---\s*\n[\w.]+:/.test(text)) {
    throw new Error(`The frontmatter of ${name} has no closing --- line. Add it, then open the chat again.`)
  }
  return { text, encoding }
}

export function encodeChat(text: string, { bom, newline }: Encoding): string {
  return (bom ? '\ufeff' : '') + (newline === '\n' ? text : text.replaceAll('\n', newline))
}
