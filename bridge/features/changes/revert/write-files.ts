import { lstatSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from 'node:fs'
import { chmod, open, symlink } from 'node:fs/promises'
import { dirname, join, relative, resolve, sep } from 'node:path'
import { messageOf } from '#core/text/message-of'
import type { ContentStore } from '../../../git/calls/content-store'
import { isLink } from '../../../git/calls/version'
import type { Journal, RevertStep } from './journal'
import { isSameEntry, pathsOf, WorkTree, type FileOrLink } from './work-tree'

interface Write {
  root: string
  path: string
  from?: FileOrLink
  to?: FileOrLink
  /** Where the new content waits to be renamed into place. */
  staged?: string
}

const writtenAtOnce = 16

/** The net effect of all steps on each path. Removals come first: a file may take a folder's place, or the reverse. */
function writesOf(steps: RevertStep[]): Write[] {
  const writes = new Map<string, Write>()
  for (const { root, from, to } of steps) {
    // The first step at a path knows what is on disk, which may be nothing. The last says what is wanted.
    const first = (path: string) =>
      writes.get(path) ?? { root, path, from: path === from?.path ? from : undefined }
    if (from) writes.set(from.path, { ...first(from.path), to: undefined })
    if (to) writes.set(to.path, { ...first(to.path), to })
  }
  return [...writes.values()].sort((a, b) => Number(!!a.to) - Number(!!b.to))
}

/**
 * Carries out a journal, or what a crash left undone of it, and gives the steps that are done.
 * A file that is neither as the journal found it nor as it wants it was edited meanwhile, and is left alone.
 */
export async function writeFiles(
  store: ContentStore,
  { id, steps }: Journal,
): Promise<{ done: RevertStep[]; failure?: string }> {
  const writes = writesOf(steps)
  const touched = new Set<string>()
  try {
    // All that can fail for lack of room or rights should fail here, before anything has changed.
    for (let at = 0; at < writes.length; at += writtenAtOnce) {
      const staging = writes
        .slice(at, at + writtenAtOnce)
        .map((write, index) => stage(store, write, `.vibeward-${id}-${at + index}`))
      const failure = (await Promise.allSettled(staging)).find((result) => result.status === 'rejected')
      if (failure) throw failure.reason
    }

    // Nothing is awaited from the last look at the files to the last rename.
    const { due, edited } = compare(store, writes)
    const isLeft = (step: RevertStep) =>
      pathsOf(step).some((path) => edited.has(path)) ||
      (!!step.holds && edited.has(resolve(step.root, step.holds)))
    for (let count = 0; count < edited.size;) {
      count = edited.size
      for (const path of steps.filter(isLeft).flatMap(pathsOf)) edited.add(path)
    }
    for (const write of due.filter(({ path }) => !edited.has(path))) {
      commit(write)
      touched.add(write.path)
    }
    for (const { root, path, to } of writes)
      if (!to && !edited.has(path)) removeEmptyFolders(root, dirname(path))
    return { done: steps.filter((step) => !isLeft(step)) }
  } catch (error) {
    // A step that was begun counts as done, so that it can be undone.
    return {
      done: steps.filter((step) => pathsOf(step).some((path) => touched.has(path))),
      failure: messageOf(error),
    }
  } finally {
    for (const { staged } of writes) if (staged) rmSync(staged, { force: true })
  }
}

async function stage(store: ContentStore, write: Write, name: string): Promise<void> {
  const { root, path, to } = write
  if (!to) return
  let folder = root
  for (const part of relative(root, dirname(path)).split(sep)) {
    // A crash may have left it at any of these levels.
    rmSync(join(folder, name), { force: true })
    if (!lstatSync(join(folder, part), { throwIfNoEntry: false })?.isDirectory()) break
    folder = join(folder, part)
  }
  const staged = (write.staged = join(folder, name))
  rmSync(staged, { force: true })
  if (isLink(to.mode)) return symlink(store.read(to.id), staged)
  const isNew = (to.mode & 0o444) === 0
  const mode = !isNew ? 0o600 : to.mode & 0o100 ? 0o777 : 0o666
  const file = await open(staged, 'wx', mode)
  try {
    for (const piece of store.pieces(to.id)) await file.appendFile(piece)
    await file.sync()
  } finally {
    await file.close()
  }
  if (!isNew) await chmod(staged, to.mode & 0o7777)
}

function compare(store: ContentStore, writes: Write[]): { due: Write[]; edited: Set<string> } {
  const [due, edited, tree] = [[] as Write[], new Set<string>(), new WorkTree(store)]
  for (const write of writes) {
    const { root, path, from, to } = write
    try {
      const current = tree.read(root, path)
      if (isSameEntry(current, to)) continue
      if (!isSameEntry(current, from)) edited.add(path)
      else {
        due.push(write)
        tree.plan(write)
      }
    } catch {
      // Something else is at this path. For a removal that is expected: the revert has put a file or folder there.
      if (to) edited.add(path)
    }
  }
  return { due, edited }
}

function commit({ path, staged, to }: Write): void {
  if (!staged) return rmSync(path)
  mkdirSync(dirname(dirname(path)), { recursive: true })
  mkdirSync(dirname(path), { recursive: true, mode: to?.folderMode })
  if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) removeEmptyTree(path)
  renameSync(staged, path)
}

function removeEmptyTree(folder: string): void {
  for (const name of readdirSync(folder)) removeEmptyTree(join(folder, name))
  rmdirSync(folder)
}

function removeEmptyFolders(root: string, from: string): void {
  try {
    for (let folder = from; folder !== root; folder = dirname(folder)) rmdirSync(folder)
  } catch {
    // The folder is not empty, so it stays.
  }
}
