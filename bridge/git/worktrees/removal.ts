import { existsSync } from 'node:fs'
import { z } from 'zod'
import { refuseNewerFormat } from '../../base/stored-file'
import { freeFolder, nameOf, refOf, type Repository, type Worktree } from './repository'
import { commitOfTree, type Opened } from './review'

// A discarded worktree is a commit of its files on top of its branch, under a ref that keeps it from `git gc`.
const discardedRefs = 'refs/vibeward/discarded/'
const Note = z.object({ format: z.number(), name: z.string(), path: z.string(), base: z.string().optional() })

export interface Discarded extends z.infer<typeof Note> {
  ref: string
  at: number
}

export function refuseLocked(worktree: Worktree): void {
  if (worktree.isLocked)
    throw new Error(`${nameOf(worktree)} is locked. Unlock it first, with: git worktree unlock`)
}

/** Removes the folder with all that is in it, and keeps the branch. The caller has seen to what would be lost. */
export async function removeFolder({ repository, worktree }: Opened): Promise<void> {
  await repository.git.text(['worktree', 'remove', '--force', '--', worktree.path])
}

/** Also deletes the branch, unless the person made it: it may be one that they keep, such as `main`. */
export async function remove(opened: Opened): Promise<void> {
  const { repository, worktree } = opened
  await removeFolder(opened)
  if (worktree.branch && (await repository.recordedBase(worktree.branch)))
    await repository.git.text(['branch', '--quiet', '-D', '--', worktree.branch])
}

/** Keeps its commits and `tree`, its files, and gives the ref that holds them. */
export async function discard(opened: Opened, tree: string): Promise<string> {
  const { repository, worktree, snapshots } = opened
  const base = await repository.recordedBase(worktree.branch)
  const note: z.infer<typeof Note> = { format: 1, name: nameOf(worktree), path: worktree.path, base }
  const commit = await commitOfTree(
    opened,
    tree,
    `Discarded work of ${note.name}\n\n${JSON.stringify(note)}\n`,
  )
  const ours = await snapshots.git()
  const pack = await ours.bytes(['pack-objects', '-q', '--revs', '--stdout'], { input: `${commit}\n^HEAD\n` })
  await repository.git.text(['unpack-objects', '-q'], { input: pack })
  const ref = `${discardedRefs}${Date.now()}`
  await repository.git.text(['update-ref', ref, commit, ''])
  await remove(opened)
  return ref
}

/** The latest first. */
export async function discarded({ git }: Repository): Promise<Discarded[]> {
  const listed = await git.text([
    'for-each-ref',
    '--sort=-refname',
    '--format=%(refname) %(body)',
    discardedRefs,
  ])
  return [...listed.matchAll(/^(refs\S+\/(\d+)) (\{.*)/gm)].map(([, ref = '', at, note = '']) => ({
    ...Note.parse(JSON.parse(note)),
    ref,
    at: Number(at),
  }))
}

/** Under its old name and in its old folder, if those are free. What was uncommitted is so again. */
export async function restore(repository: Repository, kept: Discarded, parent: string): Promise<Worktree> {
  const { ref, name, path, base } = kept
  refuseNewerFormat(ref, kept.format, 1)
  const tip = (await repository.git.text(['rev-parse', `${ref}^`])).trim()
  const isUsed = (await repository.worktrees()).some(({ branch }) => branch === name)
  const isStillThere = !isUsed && (await repository.commitOf(refOf(name))) === tip
  const branch = isStillThere ? name : await repository.freeBranch(name.replace(/\s+/g, '-'))
  const folder = existsSync(path) ? freeFolder(parent, branch) : path
  const worktree = await repository.add(branch, folder, isStillThere ? undefined : tip)
  if (base) await repository.recordBase(branch, base)
  await repository.in(folder).text(['read-tree', '-u', '--reset', ref])
  await repository.in(folder).text(['reset', '--quiet'])
  await repository.git.text(['update-ref', '-d', ref])
  return worktree
}
