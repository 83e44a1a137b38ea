import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { z } from 'zod'
import { refuseNewerFormat } from '../../base/stored-file'
import { keepFiles, putFilesBack, type KeptFiles } from './kept-files'
import { nameOf, refOf, type Opened, type Repository, type Worktree } from './repository'
import { checkOutSubmodule, copyCommits, isCheckedOut, staysInside, submodulesIn } from './submodules'

// A discarded worktree is a commit of its files on top of its branch, under a ref that keeps it from `git gc`.
// The commit's message holds a note of where it was.
export const discardedRefs = 'refs/vibeward/discarded/'
const format = 1
const InnerPath = z.string().refine(staysInside)
export const CommitId = z.string().regex(/^[\da-f]{40,64}$/)
export const KeptSubmodule = z.object({ path: InnerPath, module: InnerPath, commit: CommitId })
const Note = z.object({
  format: z.number(),
  name: z.string(),
  path: z.string(),
  base: z.string().optional(),
  /** Those that were checked out. The project's repository for each holds its commit. */
  submodules: z.array(KeptSubmodule).default([]),
})
type Note = z.infer<typeof Note>

export interface Discarded extends Note {
  ref: string
  at: number
}

export function refuseLocked(worktree: Worktree): void {
  if (worktree.isLocked)
    throw new Error(`${nameOf(worktree)} is locked. Unlock it first, with: git worktree unlock`)
}

/** Copies all of a worktree, but for what its review lists as `unkept`, to where it outlives the folder. */
export async function keepWork({ repository, worktree }: Opened): Promise<KeptFiles & Note> {
  const { path } = worktree
  const name = nameOf(worktree)
  const message = `Discarded work of ${name}`
  const submodules: Note['submodules'] = []
  let holdsMore = false
  for (const submodule of await submodulesIn(repository.in(path))) {
    const kept = isCheckedOut(path, submodule)
      ? await keepFiles(repository, join(path, submodule.path), message)
      : undefined
    await copyCommits(repository, submodule, { from: path, to: repository.root }, kept && [kept.commit])
    if (kept) submodules.push({ ...submodule, commit: kept.commit })
    holdsMore ||= kept?.holdsMore ?? false
  }
  const note: Note = { format, name, path, base: await repository.recordedBase(worktree.branch), submodules }
  const kept = await keepFiles(repository, path, `${message}\n\n${JSON.stringify(note)}\n`)
  return { ...note, commit: kept.commit, holdsMore: holdsMore || kept.holdsMore }
}

async function listAsDiscarded({ git }: Repository, commit: string): Promise<string> {
  const ref = `${discardedRefs}${Date.now()}`
  await git.text(['update-ref', ref, commit, ''])
  return ref
}

/**
 * For a worktree whose work is committed; its branch stays. If its files held more than git shows,
 * it can be restored as if it had been discarded, and this gives true.
 */
export async function removeFolder(opened: Opened): Promise<boolean> {
  const { commit, holdsMore } = await keepWork(opened)
  if (holdsMore) await listAsDiscarded(opened.repository, commit)
  await opened.repository.removeFolder(opened.worktree)
  return holdsMore
}

/** Deletes a branch that Vibeward made. One that the person made stays, since it may be `main` or the like. */
export async function removeBranch({ repository, worktree: { branch } }: Opened): Promise<void> {
  if (branch && (await repository.recordedBase(branch)))
    await repository.git.text(['branch', '--quiet', '-D', '--', branch])
}

/** Gives the ref to restore it from. */
export async function discard(opened: Opened): Promise<string> {
  const ref = await listAsDiscarded(opened.repository, (await keepWork(opened)).commit)
  await opened.repository.removeFolder(opened.worktree)
  await removeBranch(opened)
  return ref
}

/** The latest first. */
export async function discarded({ git }: Repository): Promise<Discarded[]> {
  const form = ['--sort=-refname', '--format=%(refname) %(body)']
  const listed = await git.text(['for-each-ref', ...form, discardedRefs])
  return [...listed.matchAll(/^(refs\S+\/(\d+)) (\{.*)/gm)].map(([, ref = '', at, note = '']) => ({
    ...Note.parse(JSON.parse(note)),
    ref,
    at: Number(at),
  }))
}

/** Its old folder, also in a project that has moved since. */
const folderOf = ({ path }: Pick<Note, 'path'>, parent: string) =>
  dirname(path).endsWith('/.vibing/worktrees') ? join(parent, basename(path)) : path

/** Under its old name and in its old folder, if those are free. */
export async function restore(repository: Repository, kept: Discarded, parent: string): Promise<Worktree> {
  const { ref, name, base } = kept
  refuseNewerFormat(ref, kept.format, format)
  const tip = (await repository.git.text(['rev-parse', `${ref}^`])).trim()
  const isUsed = (await repository.worktrees()).some(({ branch }) => branch === name)
  const isStillThere = !isUsed && (await repository.commitOf(refOf(name))) === tip
  const branch = isStillThere ? name : await repository.freeBranch(name.replace(/\s+/g, '-'))
  const old = folderOf(kept, parent)
  const folder = existsSync(old) ? await repository.unusedFolder(parent, branch) : old
  const worktree = await repository.add(branch, folder, isStillThere ? undefined : tip)
  if (base) await repository.recordBase(branch, base)
  await putFilesBack(repository, folder, ref)
  for (const { commit, ...submodule } of kept.submodules) {
    await checkOutSubmodule(repository, folder, submodule, `${commit}^`)
    await putFilesBack(repository, join(folder, submodule.path), commit)
  }
  await repository.git.text(['update-ref', '-d', ref])
  return worktree
}
