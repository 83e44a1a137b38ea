import { resolve } from 'node:path'
import { z } from 'zod'
import type { ToolCall } from '#core/permissions/types'
import { currentText } from './file-text'

const Write = z.object({ file_path: z.string(), content: z.string() })
const Edit = z.object({
  file_path: z.string(),
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
})

const straightened = (text: string) => text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"')

/** A file as it is, and as a Write or Edit would leave it. Undefined when that cannot be told. */
export function proposedWrite({ tool, input }: ToolCall, cwd: string) {
  const change =
    tool === 'Write' ? Write.safeParse(input).data : tool === 'Edit' ? Edit.safeParse(input).data : undefined
  if (!change) return undefined
  const path = resolve(cwd, change.file_path)
  const before = currentText(path)
  if (before === undefined) return undefined
  if ('content' in change) return { path, before, after: change.content }

  // The CLI matches across either kind of line ending.
  const text = before.replaceAll('\r\n', '\n')
  // And across straight and curly quotes.
  const at = straightened(text).indexOf(straightened(change.old_string))
  if (at < 0) return undefined
  const old = text.includes(change.old_string)
    ? change.old_string
    : text.slice(at, at + change.old_string.length)
  const replace = change.replace_all && change.old_string !== '' ? 'replaceAll' : 'replace'
  return { path, before: text, after: text[replace](old, () => change.new_string) }
}
