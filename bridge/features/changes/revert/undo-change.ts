import { constants } from 'node:fs'
import { fitsFile, undoHunks, undoHunksByContext, type Hunk, type HunkFate } from '#core/chat/diffs/hunks'
import { Conflict, editsBetween, linesOf, mergeEdits, withLf } from '#core/chat/diffs/line-edits'
import { isBlob, type Contents, type Conversion } from '../../../git/contents'
import { hunksOf, type FileChange } from '../patches'
import { isLink, isSameEntry, pathIn, type Entry, type Move, type WorkTree } from './work-tree'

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
const isText = ({ mode, content }: Entry) => !isLink(mode) && !content.subarray(0, 8000).includes(0)

function isAllOrNothing({ before, after, isBinary }: FileChange): boolean {
  return !before || !after || isBinary || isLink(before.mode) || isLink(after.mode)
}

/** See `FileVerdicts`. */
export function partCountOf(change: FileChange): number {
  if (isAllOrNothing(change)) return 1
  const { before, after, text } = change
  const hunks = text.split('\n@@ ').length - 1
  return hunks + Number(hunks === 0 || before?.path !== after?.path || before?.mode !== after?.mode)
}

/** The move that takes back the parts of a change whose fate is `goes`. Throws a `Conflict` if there is none. */
export async function undoChange(
  change: FileChange,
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
  const current = tree.read(root, pathNow)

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
  if (!content) return { from: current }
  const wanted = before?.mode ?? constants.S_IFREG
  let mode =
    current && isLink(current.mode) === isLink(wanted)
      ? current.mode
      : (wanted & (constants.S_IFMT | 0o100)) | permissions
  // Whoever may read it may run it, as git has it.
  if (lastPart === 'goes' && wanted !== (after?.mode ?? wanted) && mode & 0o444)
    mode = wanted & 0o100 ? mode | ((mode & 0o444) >> 2) : mode & ~0o111
  const to = { path, mode, content }
  return path === pathNow && isSameEntry(current, to) ? {} : { from: current, to }
}

async function withoutHunks(
  change: FileChange,
  hunks: Hunk[],
  fates: HunkFate[],
  current: Entry,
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
  change: FileChange,
  hunks: Hunk[],
  current: Entry | undefined,
  turn: TurnContents,
) {
  const { file, before, after, isBinary } = change
  const isUntouched = current && isBlob(after?.id, current.content)
  const needsGit = before ? !isLink(before.mode) : !isUntouched
  const conversion = needsGit ? await turn.conversion(file) : undefined
  const isRewritten = conversion?.isRewritten && current && !isLink(current.mode)
  const stored = isRewritten ? await turn.contents.asStored(file, current.content) : current?.content

  function isVersion(version: FileChange['after'], text: string): boolean {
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
  if (!old) throw new Conflict('is binary, and no copy of it from before the turn is left')
  return conversion?.isRewritten || (conversion?.getsCrlf && !isBinary)
    ? turn.contents.asOnDisk(before.path, old)
    : old
}

/** The move that takes back an earlier one, with what was edited since merged in. */
export function undoMove({ from: target, to: base }: Move, root: string, tree: WorkTree): Move {
  const path = (base ?? target)?.path
  const current = path === undefined ? undefined : tree.read(root, path)
  if (!current) {
    // A rename that was cut off halfway has left the file under neither name.
    const isLost = target && (!base || (target.path !== path && !tree.read(root, target.path)))
    if (target && !isLost) throw new Conflict('was deleted or moved since')
    return { to: target }
  }
  if (target && target.path !== path && tree.read(root, target.path, path))
    throw new Conflict('cannot get its name back: a new file has it')
  if (target?.path === path && isSameEntry(current, target)) return {}
  if (isSameEntry(current, base)) return { from: current, to: target }
  if (!base) throw new Conflict('was made again since')
  if (!target || ![base, target, current].every(isText)) throw new Conflict('was edited since')

  const linesIn = ({ content }: Entry) => linesOf(textOf(content))
  const merged = mergeEdits(linesIn(base), editsBetween(linesIn(base), linesIn(target)), linesIn(current))
  const mode = base.mode === target.mode ? current.mode : target.mode
  return { from: current, to: { path: target.path, mode, content: bytesOf(merged) } }
}
