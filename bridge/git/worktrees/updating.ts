import type { WorktreeReview } from '#core/protocol/worktree-calls'
import { runHookedStep } from './hooked-step'
import { entriesIn, statusOf } from './listings'
import { commitAll, refuseUnfinished, trialMerge } from './merge'
import { refOf, type Opened } from './repository'
import { isMerging } from './review'
import { copyCommits, followSubmodules, isCheckedOut, submoduleMoves, submodulesIn } from './submodules'
import { commitOfTree, stageAll } from './trees'

// Brings what the base has gained into a worktree's branch, by a merge, so that no commit is rewritten.

/** The files that a merge with the base would not settle. During that merge, those that still hold markers. */
export async function conflictsOf(
  { repository, worktree }: Opened,
  { base, after }: Pick<WorktreeReview, 'base' | 'after'>,
): Promise<string[]> {
  const git = repository.in(worktree.path)
  if (!isMerging(worktree.path))
    return (await trialMerge(git, refOf(base), await commitOfTree(git, after, ['HEAD'], 'Trial'))).conflicts
  const disputed = new Set((await trialMerge(git, 'MERGE_HEAD', 'HEAD')).conflicts)
  const marked = await git.text(['grep', '-lzIE', '^(<{7}|>{7}) '], { okCodes: [1] })
  return entriesIn(marked).filter((path) => disputed.has(path))
}

/** Commits what is uncommitted first. With `conflicts`, the merge is left open for someone to resolve. */
export async function updateFromBase(
  opened: Opened,
  { name, base, isDirty }: WorktreeReview,
  { message, conflicts }: { message: string; conflicts: string[] },
): Promise<string[]> {
  const { repository, worktree } = opened
  const git = repository.in(worktree.path)
  await refuseUnfinished(git, name)
  if (isDirty) await commitAll(opened, message)
  for (const submodule of await submodulesIn(git))
    if (isCheckedOut(worktree.path, submodule))
      await copyCommits(repository, submodule, { from: repository.root, to: worktree.path })

  const before = (await git.text(['rev-parse', 'HEAD'])).trim()
  const options = ['--quiet', '--no-autostash', '--no-squash', '--no-overwrite-ignore', '--ff']
  const merging = ['merge', ...options, '-m', `Merge branch '${base}' into ${name}`]
  const { tree } = await trialMerge(git, before, refOf(base))
  if (conflicts.length > 0) await git.text([...merging, '--no-commit', refOf(base)], { okCodes: [1] })
  else
    await runHookedStep(repository, worktree.path, {
      command: [...merging, '--no-edit', '--commit', refOf(base)],
      undo: [['reset', '--quiet', '--merge']],
      finish: await submoduleMoves(git, before, tree),
    })
  if (conflicts.length === 0) return followSubmodules(git, before, 'HEAD')
  // Submodules follow now. Otherwise staging the resolution would undo the base's move of a submodule.
  return followSubmodules(git, before, tree)
}

/** Commits an open merge with the files as they are. If a hook refuses, it stays open. */
export async function finishUpdate({ repository, worktree }: Opened): Promise<void> {
  const git = repository.in(worktree.path)
  await stageAll(git, await statusOf(git))
  await runHookedStep(repository, worktree.path, {
    command: ['commit', '--quiet', '--no-edit', '--cleanup=strip'],
    undo: [],
  })
}
