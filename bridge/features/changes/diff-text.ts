import { hunksBetween } from '#core/chat/diffs/unified'
import type { ChangedFile } from '#core/protocol/chat-calls'
import type { ContentStore } from '../../git/calls/content-store'
import { linesIn } from '../../git/calls/net-changes'
import { isLink } from '../../git/calls/version'
import { nameOf, type KeptFile } from './kept-turns'

type Side = KeptFile['before']

/**
 * One file's part of a patch, as git would write it. Both texts are latin1, so that each character is one byte of the
 * file.
 */
export interface FileDiff {
  text: string
  /** The same with none of the file's content. */
  bare: string
  lines?: ChangedFile['lines']
}

const gitMode = ({ mode }: { mode: number }) => (isLink(mode) ? '120000' : mode & 0o100 ? '100755' : '100644')
const noId = '0'.repeat(40)

function quoted(path: string): string {
  const bytes = Buffer.from(path).toString('latin1')
  const octal = (character: string) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`
  const needsQuotes = /["\\]|[^ -~\x80-\xff]/.test(bytes)
  return needsQuotes ? `"${bytes.replace(/["\\]/g, '\\$&').replace(/[^ -~]/g, octal)}"` : bytes
}

/** `hasRoom` is false once the turn's diff has grown too large. */
export function diffOf(store: ContentStore, file: KeptFile, hasRoom: boolean): FileDiff {
  const { before, after } = file
  const [oldName, newName] = [quoted(`a/${(before ?? after)?.path}`), quoted(`b/${nameOf(file)}`)]
  const header = [`diff --git ${oldName} ${newName}`]
  if (!before && after) header.push(`new file mode ${gitMode(after)}`)
  if (before && !after) header.push(`deleted file mode ${gitMode(before)}`)
  const sameMode = before && after && gitMode(before) === gitMode(after) ? ` ${gitMode(after)}` : ''
  if (before && after && !sameMode) header.push(`old mode ${gitMode(before)}`, `new mode ${gitMode(after)}`)
  if (before && after && before.path !== after.path)
    header.push(`rename from ${quoted(before.path)}`, `rename to ${quoted(after.path)}`)
  const joined = (...rest: string[][]) => `${header.concat(...rest).join('\n')}\n`
  if (before?.id && before.id === after?.id)
    return { text: joined(), bare: joined(), lines: { added: 0, removed: 0 } }

  const [from, to] = [before ? oldName : '/dev/null', after ? newName : '/dev/null']
  const differ = [`Binary files ${from} and ${to} differ`]
  const index = [`index ${before?.id ?? noId}..${after?.id ?? noId}${sameMode}`]
  const [old, next] = hasRoom ? [linesOfSide(store, before), linesOfSide(store, after)] : []
  if (!old || !next) return { text: joined(index, differ), bare: joined(differ) }

  const range = (start: number, count: number) =>
    count === 1 ? `${start}` : `${count === 0 ? start - 1 : start},${count}`
  const hunks = hunksBetween(old, next)
  const body = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) =>
    [`@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`].concat(lines),
  )
  const count = (sign: string) => body.filter((line) => line.startsWith(sign)).length
  const tabbed = (name: string) => (name.includes(' ') ? `${name}\t` : name)
  return {
    text: joined(index, hunks.length > 0 ? [`--- ${tabbed(from)}`, `+++ ${tabbed(to)}`] : [], body),
    bare: joined(differ),
    lines: { added: count('+'), removed: count('-') },
  }
}

function linesOfSide(store: ContentStore, side: Side): string[] | undefined {
  if (!side) return []
  return side.id && isLink(side.mode) ? [store.read(side.id).toString('latin1')] : linesIn(store, side)
}
