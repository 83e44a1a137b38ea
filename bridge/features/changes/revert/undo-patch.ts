import { constants } from 'node:fs'
import { fitsFile, undoHunks, undoHunksByContext, type Hunk, type HunkFate } from '#core/chat/diffs/hunks'
import { Conflict, linesOf, withLf } from '#core/chat/diffs/line-edits'
import { isLink } from '../../../git/calls/version'
import { isBlob, type Contents, type Conversion } from '../../../git/contents'
import { hunksOf, isAllOrNothing, type FilePatch } from '../patches'
import { isSameEntry, pathIn, type FileOrLink, type Move, type WorkTree } from './work-tree'

// Takes back changes of which there is only a patch: vibing.nvim's, version 0.1's, and those made on another machine.

/** What git knows of a turn's files. It is asked only when the patch alone is not enough. */
export interface TurnContents {
  root: string
  contents: Contents
  blob(id: string | undefined): Promise<Buffer | undefined>
  conversion(path: string): Promise<Conversion | undefined>
}

const submoduleMode = 0o160000
const textOf = (bytes: Buffer) => bytes.toString('latin1')
const bytesOf = (text: string) => Buffer.from(text, 'latin1')

/** A file as it is now. */
interface Current extends FileOrLink {
  content: Buffer
}

/** The move that takes back the parts of a change whose fate is `goes`. Throws a `Conflict` if there is none. */
export async function undoPatch(
  change: FilePatch,
  fates: HunkFate[],
  turn: TurnContents,
  tree: WorkTree,
  permissions = 0,
): Promise<Move> {
  const { before, after } = change
  const { root } = turn
  if (before?.mode === submoduleMode || after?.mode === submoduleMode)
    throw new Conflict('is a submodule; check out its earlier commit yourself')
  const hunks = hunksOf(change)
  const lastPart = isAllOrNothing(change) ? fates[0] : fates[hunks.length]
  const pathNow = pathIn(root, (lastPart === 'isGone' ? before : after)?.path ?? change.file)
  const path = before && lastPart === 'goes' ? pathIn(root, before.path) : pathNow
  const found = tree.read(root, pathNow)
  const current = found && { ...found, content: tree.store.read(found.id) }

  if (!current && after) {
    if (!before) return {}
    throw new Conflict('was deleted or moved since')
  }
  if (path !== pathNow && tree.read(root, path, pathNow))
    throw new Conflict(`cannot get its old name back: there is a new ${before?.path}`)

  const content =
    current && !isAllOrNothing(change)
      ? await withoutHunks(change, hunks, fates, current, turn)
      : await wholeBefore(change, hunks, current, turn)
  if (!content) return { from: found }
  const wanted = before?.mode ?? constants.S_IFREG
  let mode =
    current && isLink(current.mode) === isLink(wanted)
      ? current.mode
      : (wanted & (constants.S_IFMT | 0o100)) | permissions
  // Git knows one executable bit. As git does, set it for everyone who may read the file.
  if (lastPart === 'goes' && wanted !== (after?.mode ?? wanted) && mode & 0o444)
    mode = wanted & 0o100 ? mode | ((mode & 0o444) >> 2) : mode & ~0o111
  const to = tree.withContent({ path, mode }, content)
  return path === pathNow && isSameEntry(found, to) ? {} : { from: found, to }
}

async function withoutHunks(
  change: FilePatch,
  hunks: Hunk[],
  fates: HunkFate[],
  current: Current,
  turn: TurnContents,
) {
  if (!hunks.some((_, at) => fates[at] === 'goes')) return current.content
  if (isLink(current.mode)) throw new Conflict('is a link now')
  const { file } = change
  const isUntouched = isBlob(change.after?.id, current.content)
  const [whole, conversion] = isUntouched
    ? [current.content]
    : await Promise.all([turn.blob(change.after?.id), turn.conversion(file)])
  const stored = conversion?.isRewritten
    ? await turn.contents.asStored(file, current.content)
    : current.content
  const [now, after] = [linesOf(textOf(stored)), whole && linesOf(textOf(whole))]
  const merged = bytesOf(
    after && fitsFile(hunks, after)
      ? undoHunks(hunks, fates, after, now)
      : undoHunksByContext(hunks, fates, now),
  )
  return conversion?.isRewritten ? turn.contents.asOnDisk(file, merged) : merged
}

/** Undefined for a file that the turn made. */
async function wholeBefore(
  change: FilePatch,
  hunks: Hunk[],
  current: Current | undefined,
  turn: TurnContents,
) {
  const { file, before, after, isBinary } = change
  const isUntouched = current && isBlob(after?.id, current.content)
  const needsGit = before ? !isLink(before.mode) : !isUntouched
  const conversion = needsGit ? await turn.conversion(file) : undefined
  const isRewritten = conversion?.isRewritten && current && !isLink(current.mode)
  const stored = isRewritten ? await turn.contents.asStored(file, current.content) : current?.content

  function isVersion(version: FilePatch['after'], text: string): boolean {
    if (!version || !current || !stored || isLink(version.mode) !== isLink(current.mode)) return false
    return isBlob(version.id, stored) || (!isBinary && withLf(textOf(stored)) === withLf(text))
  }
  const oldText = hunks.flatMap(({ undo }) => undo.flatMap(({ lines }) => lines)).join('')
  if (current && !isVersion(after, hunks.flatMap((hunk) => hunk.after).join(''))) {
    if (isVersion(before, oldText)) return current.content
    if (!after) throw new Conflict('was made again since')
    throw new Conflict(
      before ? 'was changed since, and cannot be merged' : 'was edited since the turn made it',
    )
  }
  if (!before) return undefined

  const patched = after && stored && { path: after.path, content: stored }
  const old = isBinary
    ? ((await turn.blob(before.id)) ??
      (await turn.contents.unpatched(bytesOf(change.text), patched, before.path)))
    : bytesOf(oldText)
  if (!old) throw new Conflict('is not in the patch, and no copy of it from before the turn is left')
  return conversion?.isRewritten || (conversion?.getsCrlf && !isBinary)
    ? turn.contents.asOnDisk(before.path, old)
    : old
}
