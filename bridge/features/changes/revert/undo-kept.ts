import { existsSync } from 'node:fs'
import { basename, dirname, isAbsolute, resolve } from 'node:path'
import { fitsFile, undoHunks, type HunkFate } from '#core/chat/diffs/hunks'
import { Conflict, editsBetween, mergeEdits } from '#core/chat/diffs/line-edits'
import { limits } from '#core/protocol/limits'
import { isInside } from '../../../base/paths'
import { linesIn } from '../../../git/calls/net-changes'
import { isFolder, isLink } from '../../../git/calls/version'
import type { KeptFile } from '../kept-turns'
import { hunksOf, isAllOrNothing, type FilePatch } from '../patches'
import { isSameEntry, type FileOrLink, type Move, type WorkTree } from './work-tree'

// Takes back changes of which both sides are in the store. Git plays no part, so the bytes are exact.

/**
 * The folder that a revert treats as the file's root: no link below it is followed, and emptied folders are removed up
 * to it.
 */
export function rootFor(path: string, tree: string, project: string): string {
  if (!isAbsolute(path)) return tree
  return isInside(project, path) ? project : dirname(path)
}

function entryOf(root: string, side: KeptFile['before']): FileOrLink | undefined {
  if (!side) return undefined
  if (side.id) return { ...side, id: side.id, path: resolve(root, side.path) }
  if (isFolder(side.mode)) throw new Conflict('is a folder of which no copy was kept')
  const isLarge = side.size > limits.keptFileBytes
  throw new Conflict(
    isLarge
      ? `is over ${limits.keptFileBytes / 1024 / 1024} MB, so no copy was kept`
      : 'has no copy to go back to',
  )
}

/** With a submodule's `.git` file that leads nowhere, `git status` fails in the repository around it. */
function refuseDeadPointer({ path, id }: FileOrLink, { store }: WorkTree): void {
  if (basename(path) !== '.git') return
  const history = /^gitdir: (.+)/.exec(store.read(id).toString())?.[1]
  if (history && !existsSync(resolve(dirname(path), history)))
    throw new Conflict("points to the submodule's history, which is gone")
}

/** The move that takes back the parts of a change whose fate is `goes`. Throws a `Conflict` if there is none. */
export function undoKept(
  change: FilePatch,
  kept: KeptFile,
  fates: HunkFate[],
  root: string,
  tree: WorkTree,
): Move {
  const [before, after] = [entryOf(root, kept.before), entryOf(root, kept.after)]
  if (before) refuseDeadPointer(before, tree)
  if (!before && after && !tree.read(root, after.path)) return {}
  if (!before || !after || isAllOrNothing(change)) return undoMove({ from: before, to: after }, root, tree)

  const hunks = hunksOf(change)
  const lastPart = fates[hunks.length]
  const pathNow = (lastPart === 'isGone' ? before : after).path
  const path = lastPart === 'goes' ? before.path : pathNow
  const current = tree.read(root, pathNow)
  if (!current) throw new Conflict('was deleted or moved since')
  if (isLink(current.mode)) throw new Conflict('is a link now')
  if (path !== pathNow && tree.read(root, path, pathNow))
    throw new Conflict(`cannot get its old name back: there is a new ${kept.before?.path}`)

  // A patch does not show read permissions, so they are no part of their own. They go back when the last part does.
  const takesMode = lastPart === 'goes' || !fates.includes('stays')
  const mode = takesMode && current.mode === after.mode ? before.mode : current.mode
  let to: FileOrLink = { ...current, path, mode, folderMode: before.folderMode }
  if (hunks.some((_, at) => fates[at] === 'goes')) {
    const [left, now] = [linesIn(tree.store, after), linesIn(tree.store, current)]
    if (!left || !fitsFile(hunks, left)) throw new Conflict("no longer fits the turn's patch")
    if (!now) throw new Conflict('was changed since, and cannot be merged')
    to = tree.withContent(to, Buffer.from(undoHunks(hunks, fates, left, now), 'latin1'))
  }
  return path === pathNow && isSameEntry(current, to) ? {} : { from: current, to }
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
  if (!base) throw new Conflict('was made again since')
  const mode = base.mode === current.mode || isLink(target?.mode) ? target?.mode : current.mode
  if (current.id === base.id && isLink(current.mode) === isLink(base.mode))
    return { from: current, to: target && { ...target, mode: mode ?? target.mode } }
  if (!target) throw new Conflict('was edited since it was made')

  const [old, wanted, now] = [base, target, current].map((entry) => linesIn(tree.store, entry))
  if (!old || !wanted || !now) throw new Conflict('was changed since, and cannot be merged')
  const merged = Buffer.from(mergeEdits(old, editsBetween(old, wanted), now), 'latin1')
  return { from: current, to: tree.withContent({ ...target, mode: mode ?? target.mode }, merged) }
}
