import { statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { pathsOf } from '#core/rules/violations'
import type { Git } from '../../git/git'
import { changesBetween } from '../../git/worktrees/listings'
import { trialMerge } from '../../git/worktrees/merge'
import type { Opened } from '../../git/worktrees/repository'
import { filesOf, isMerging, isUnkept } from '../../git/worktrees/review'
import { commitOfTree } from '../../git/worktrees/trees'
import { gitFolderOf } from '../../projects/locate'
import { verdictOn, type BranchNeeds } from '../../rules/branch-verdict'
import type { Branch } from './stored'

export type BranchChanges = Awaited<ReturnType<typeof branchChangesOf>>

/** All that a tree holds beyond a ref, committed or not. */
export async function branchChangesOf(opened: Opened, baseRef: string) {
  const git = opened.repository.in(opened.worktree.path)
  const tips = ['HEAD', ...(isMerging(git.folder) ? ['MERGE_HEAD'] : [])]
  const [fork, head, { status, after }] = await Promise.all([
    git.text(['merge-base', baseRef, ...tips], { okCodes: [1] }),
    git.text(['rev-parse', 'HEAD']),
    filesOf(opened),
  ])
  if (!fork) throw new Error(`This branch and ${baseRef} have no commit in common.`)
  const before = fork.trim()
  const uncommitted = status.filter((entry) => !isUnkept(entry)).map(({ path }) => path)
  return {
    git,
    before,
    head: head.trim(),
    after,
    uncommitted,
    files: await changesBetween(git, before, after),
  }
}

/** The rules' verdict on the changes. With a signal, the commands that have not passed on these files are run. */
export async function judge(
  needs: BranchNeeds,
  projectId: string,
  changes: BranchChanges,
  signal?: AbortSignal,
) {
  const request = { projectId, tree: changes.git.folder, changed: changes.files.flatMap(pathsOf) }
  const [verdict, checks] = await Promise.all([
    verdictOn(needs, projectId, changes.git, changes),
    needs.rules.passes.beforeMerge({ ...request, run: signal !== undefined, signal }),
  ])
  return { ...verdict, checks }
}

/** Whether a ref contains all of a branch's work, whether by a merge, a squash or a rebase. */
export async function containsWork(
  git: Git,
  ref: string,
  { before, head, after }: NonNullable<Branch['seen']>,
) {
  const trees = await git.text(['rev-parse', ...[ref, head, before].map((each) => `${each}^{tree}`)])
  const [theirs, committed, start] = trees.split('\n')
  if (after === start) return false
  if (after === committed && (await git.text(['rev-list', '-1', head, '--not', ref, '--'])) === '')
    return true
  const { tree, conflicts } = await trialMerge(git, ref, await commitOfTree(git, after, [before], 'Trial'))
  return conflicts.length === 0 && tree === theirs
}

/** Changes when the branch, its base or its worktree moves. Runs no git. */
export function refsStamp(root: string, { name, tree, work, remoteBase, pushed }: Branch): string {
  const own = gitFolderOf(root) ?? root
  const shared = basename(dirname(own)) === 'worktrees' ? dirname(dirname(own)) : own
  const refs = [
    `refs/heads/${name}`,
    `refs/heads/${work.base ?? name}`,
    remoteBase ?? [],
    pushed?.ref ?? [],
    'packed-refs',
    'reftable/tables.list',
  ]
  const files = [
    ...refs.flat().map((ref) => join(shared, ref)),
    ...(tree === '.' ? [] : [resolve(root, tree, '.git')]),
  ]
  return files.map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0).join()
}
