import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { WorktreeReview } from '#core/protocol/worktree-calls'
import { someOf } from '#core/text/lists'
import { messageOf } from '#core/text/message-of'
import { entryAt } from '../../base/files'
import type { Git } from '../git'
import { runHookedStep } from './hooked-step'
import { changesBetween, entriesIn, statusOf } from './listings'
import { gitFolderOf, nameOf, refOf, type Opened, type Worktree } from './repository'
import {
  copyCommits,
  followSubmodules,
  isCheckedOut,
  submoduleMoves,
  submodulesIn,
  type Submodule,
} from './submodules'
import { commitOfTree, stageAll, writeTree } from './trees'

const unchanged = 'Nothing was changed.'
const operations = {
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
}

/**
 * Commits what is uncommitted, then merges into `target`, where the base is checked out. All checks come first.
 * Gives what the person has to know about submodules.
 */
export async function merge(
  opened: Opened,
  seen: WorktreeReview,
  target: Worktree,
  message: string,
): Promise<string[]> {
  const { repository, worktree } = opened
  const { name, base } = seen
  const [own, theirs] = [repository.in(worktree.path), repository.in(target.path)]
  const [submodules] = await Promise.all([
    submodulesIn(own),
    refuseUnfinished(own, name),
    refuseUnfinished(theirs, base),
  ])
  await refuseUncommittedIn(own, submodules)
  let merged = await mergedTree(own, seen, await commitOfTree(own, seen.after, ['HEAD'], 'Trial'))
  await refuseOverwriting(theirs, merged, base)

  if (seen.isDirty) await commitAll(opened, message)
  const [commit = '', tree, before = ''] = (
    await own.text(['rev-parse', 'HEAD', 'HEAD^{tree}', refOf(base)])
  ).split('\n')
  // A hook may have formatted what it committed.
  if (tree !== seen.after) merged = await mergedTree(own, seen, commit)
  for (const submodule of submodules)
    await copyCommits(repository, submodule, { from: worktree.path, to: target.path })

  const options = ['--no-edit', '--no-autostash', '--no-squash', '--commit', '--no-overwrite-ignore']
  try {
    await runHookedStep(repository, target.path, {
      command: ['merge', '--quiet', ...options, '-m', `Merge branch '${name}'`, commit],
      // Unlike `merge --abort`, this works when git was killed in a hook, and keeps what was staged meanwhile.
      undo: [
        ['update-index', '-q', '--refresh'],
        ['read-tree', '-m', '-u', merged, 'HEAD'],
        ['merge', '--quit'],
      ],
      finish: submodules.length > 0 ? await submoduleMoves(theirs, before, merged) : [],
    })
  } catch (error) {
    const state = (await operationIn(theirs))
      ? 'changed during the merge, so it was not put back: run "git merge --abort" there'
      : 'is as it was'
    const committed = seen.isDirty ? ` The work is now committed in ${name}.` : ''
    throw new Error(`${base} ${state}.${committed} ${messageOf(error)}`, { cause: error })
  }
  return submodules.length > 0 ? followSubmodules(theirs, before, 'HEAD') : []
}

async function operationIn(git: Git): Promise<string | undefined> {
  const folder = await gitFolderOf(git)
  return Object.entries(operations).find(([mark]) => existsSync(join(folder, mark)))?.[1]
}

export async function refuseUnfinished(git: Git, name: string): Promise<void> {
  const [operation, unmerged] = await Promise.all([operationIn(git), git.text(['ls-files', '--unmerged'])])
  if (operation || unmerged)
    throw new Error(`${name} is in the middle of a ${operation ?? 'conflict'}. Finish or abort that first.`)
}

/** A merge takes only a submodule's commit along, so the rest of the work would be left behind. */
export async function refuseUncommittedIn(git: Git, submodules: Submodule[]): Promise<void> {
  for (const { path } of submodules.filter((each) => isCheckedOut(git.folder, each))) {
    const files = (await statusOf(git.in(join(git.folder, path)))).map((entry) => entry.path)
    if (files.length > 0)
      throw new Error(
        `The submodule ${path} has uncommitted work, in ${someOf(files)}. Ask the agent to commit it there first. ${unchanged}`,
      )
  }
}

/** Worked out apart from both trees, so that a conflict touches neither. */
export async function trialMerge(git: Git, ours: string, theirs: string) {
  const trial = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, theirs]
  const [tree, ...conflicts] = entriesIn(await git.text(trial, { okCodes: [1, 129] }))
  if (!tree) throw new Error('Merging needs git 2.38 or newer. Update it, or merge by hand.')
  return { tree, conflicts }
}

async function mergedTree(git: Git, { name, base }: WorktreeReview, work: string): Promise<string> {
  const { tree, conflicts } = await trialMerge(git, refOf(base), work)
  if (conflicts.length === 0) return tree
  throw new Error(
    `${name} conflicts with ${base} in ${someOf(conflicts, 30)}. ${unchanged} Resolve that with the agent, in the branch's review.`,
  )
}

/** Git itself would overwrite an ignored file, and finds the rest only after the worktree's commit. */
async function refuseOverwriting(theirs: Git, merged: string, base: string): Promise<void> {
  const [changes, status] = await Promise.all([
    changesBetween(theirs, refOf(base), merged),
    statusOf(theirs, '--ignore-submodules=dirty'),
  ])
  const staged = status.filter(({ code }) => /^[^ ?]/.test(code)).map(({ path }) => path)
  if (staged.length > 0)
    throw new Error(
      `${base} has staged changes, in ${someOf(staged)}. Commit or unstage them first. ${unchanged}`,
    )

  const dirty = new Set(status.map(({ path }) => path))
  const leaving = new Set(
    changes.flatMap(({ change, path, from }) => from ?? (change === 'deleted' ? path : [])),
  )
  const inTheWay = new Set(
    changes.flatMap(({ path, from }) => [path, from ?? path]).filter((path) => dirty.has(path)),
  )
  for (const { path } of changes.filter(({ change }) => change === 'added' || change === 'renamed')) {
    for (const obstacle of await obstaclesTo(theirs, path)) if (!leaving.has(obstacle)) inTheWay.add(obstacle)
  }
  if (inTheWay.size === 0) return
  throw new Error(
    `The merge would overwrite uncommitted work on ${base}, in ${someOf([...inTheWay], 30)}. Commit or move that first. ${unchanged}`,
  )
}

/** What lies where a new file would go, or where one of its folders would. */
async function obstaclesTo(git: Git, path: string): Promise<string[]> {
  for (let place = path; place !== '.'; place = dirname(place)) {
    const found = entryAt(join(git.folder, place))
    if (!found) continue
    if (!found.isDirectory()) return [place]
    return place === path
      ? entriesIn(await git.text(['ls-files', '-z', '--others', '--', `:(literal)${path}`]))
      : []
  }
  return []
}

export async function commitAll(
  { repository, worktree }: Opened,
  message: string,
  purpose: 'merged' | 'pushed' = 'merged',
  stopped?: AbortSignal,
): Promise<void> {
  const git = repository.in(worktree.path)
  const [staged, status] = await Promise.all([writeTree(git), statusOf(git)])
  try {
    await stageAll(git, status)
    if ((await git.text(['diff', '--cached', '--name-only', '--ignore-submodules=none'])) === '') return
    await runHookedStep(repository, worktree.path, {
      command: ['commit', '--quiet', '--message', message],
      undo: [['read-tree', '--reset', staged]],
      stopped,
    })
  } catch (error) {
    const what = `The work in ${nameOf(worktree)} could not be committed, so nothing was ${purpose}.`
    throw new Error(`${what} ${messageOf(error)}`, { cause: error })
  }
}
