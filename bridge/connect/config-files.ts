import { accessSync, constants, existsSync, lstatSync, readFileSync, rmSync } from 'node:fs'
import { writeFileSync } from 'atomically'
import { groupBy } from '#core/map/group-by'
import { isSame } from '#core/map/merge'
import { messageOf } from '#core/text/message-of'
import { confine, realPath } from '../base/paths'
import type { Change, Setup } from './client'
import { isTable, valueAt } from './config-format'

export interface FileEdit {
  file: string
  /** Where `file` leads. */
  path: string
  /** Undefined: there is no file. */
  before: string | undefined
  after: string | undefined
}

/** What the changes would make of their files as they are now. It writes nothing. */
export function planEdits(changes: Change[], { project, remove }: Setup): FileEdit[] {
  return [...groupBy(changes, ({ file }) => [file])].flatMap(([file, own]) => {
    // A repository's link must not lead the change into some other file.
    const path = project ? confine(project, file) : realPath(file)
    try {
      if (path === undefined) throw new Error('It is a link that leads nowhere.')
      const before = existsSync(path) ? readText(path) : undefined
      const text = own.reduce(changedText, before ?? '')
      if (text === (before ?? '')) return []
      if (before !== undefined) accessSync(path, constants.W_OK)
      const isLeftOver = remove && holdsNothing(text) && !lstatSync(file).isSymbolicLink()
      return [{ file, path, before, after: isLeftOver ? undefined : text }]
    } catch (error) {
      throw new Error(`${file} was left as it is. ${messageOf(error)}`, { cause: error })
    }
  })
}

export function applyEdit({ path, before, after }: FileEdit, { project }: Setup): void {
  if (after === undefined) return rmSync(path)
  // A person's own config comes to hold their keys. An existing file keeps its mode.
  writeFileSync(path, after, before === undefined && !project ? { mode: 0o600 } : {})
}

/** Nothing but what `connect` makes around its entry in a new file. */
const holdsNothing = (text: string) => /^(\{\n {2}"\w+": \{\}\n\}\n)?$/.test(text)

function readText(path: string): string {
  const bytes = readFileSync(path)
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes)
  } catch {
    throw new Error('It is not UTF-8 text. Save it as UTF-8, then try again.')
  }
}

export function changedText(whole: string, change: Omit<Change, 'file'>): string {
  const { format, key } = change
  const text = whole.replace(/^\uFEFF/, '')
  const data = format.read(text)
  key.forEach((_, depth) => {
    const table = valueAt(data, key.slice(0, depth))
    if (table !== undefined && !isTable(table))
      throw new Error(
        `${depth > 0 ? `Its ${key.slice(0, depth).join('.')}` : 'It'} should hold names with values, and does not.`,
      )
  })
  const present = valueAt(data, key)
  const value = change.value(present)
  if (isSame(value, present)) return whole
  const written = format.write(text, key, value, /\r?\n/.exec(text)?.[0] ?? '\n')
  if (!isSame(valueAt(format.read(written), key), value))
    throw new Error(`It has ${key.join('.')} more than once. Remove one.`)
  return whole.slice(0, whole.length - text.length) + written
}
