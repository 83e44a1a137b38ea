import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { WorktreeReview } from '#core/protocol/worktree-calls'
import { gitFolderOf } from '../../projects/locate'
import type { Git } from '../git'
import { asInput, changesBetween, isIgnored, isInnerRepository, statusOf, type StatusEntry } from './listings'
import { nameOf, refOf, type Opened } from './repository'
import { isCheckedOut, submodulesIn } from './submodules'
import { withScratchIndex, writeTree } from './trees'

export const isUnkept = (entry: StatusEntry) => isIgnored(entry) || isInnerRepository(entry)

export const isMerging = (tree: string) => existsSync(join(gitFolderOf(tree) ?? tree, 'MERGE_HEAD'))

export async function review(opened: Opened): Promise<WorktreeReview> {
  const git = opened.repository.in(opened.worktree.path)
  const [fork, { status, after }, unkeptInside] = await Promise.all([
    forkOf(opened),
    filesOf(opened),
    unkeptInSubmodules(git),
  ])
  const dirty = new Set(status.filter((entry) => !isUnkept(entry)).map(({ path }) => path))
  const changes = await changesBetween(git, fork.before, after)
  return {
    name: nameOf(opened.worktree),
    ...fork,
    after,
    files: changes.map((file) => ({ ...file, uncommitted: dirty.has(file.path) })),
    isDirty: dirty.size > 0,
    unkept: [...status.filter(isUnkept).map(({ path }) => path), ...unkeptInside],
  }
}

/** One file of a review, as a unified diff. */
export function diffOf(
  git: Git,
  { before, after, path, from = path }: { before: string; after: string; path: string; from?: string },
): Promise<Buffer> {
  const paths = [path, from].map((each) => `:(literal)${each}`)
  return git.bytes(['diff-tree', '-r', '-p', '-M', '--ignore-submodules=none', before, after, '--', ...paths])
}

/** Where it left its base, and how many commits each has made since. An open merge counts as made. */
async function forkOf({ repository, worktree }: Opened) {
  const git = repository.in(worktree.path)
  const [base, merging] = [await repository.baseOf(worktree), isMerging(worktree.path)]
  const [fork, counts] = await Promise.all([
    git.text(['merge-base', refOf(base), 'HEAD', ...(merging ? ['MERGE_HEAD'] : [])], { okCodes: [1] }),
    git.text(['rev-list', '--left-right', '--count', `${refOf(base)}...HEAD`, '--']),
  ])
  if (!fork) throw new Error(`${nameOf(worktree)} and ${base} have no commit in common.`)
  const [behind = 0, commits = 0] = counts.split('\t').map(Number)
  return { base, before: fork.trim(), commits, behind, isMerging: merging }
}

/** `after` is the tree that committing everything would give. */
export function filesOf({ repository, worktree }: Opened) {
  return withScratchIndex(repository, worktree.path, 'copied', async (git) => {
    const status = await statusOf(git, '--ignored=matching')
    // By name, since `git add` would look at every file a second time.
    const unstaged = status
      .filter((entry) => !isUnkept(entry) && entry.code[1] !== ' ')
      .map(({ path }) => path)
    if (unstaged.length > 0)
      await git.text(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], asInput(unstaged))
    return { status, after: await writeTree(git) }
  })
}

async function unkeptInSubmodules(git: Git): Promise<string[]> {
  if (!existsSync(join(git.folder, '.gitmodules'))) return []
  const checkedOut = (await submodulesIn(git)).filter((each) => isCheckedOut(git.folder, each))
  const lists = checkedOut.map(async ({ path }) => {
    const status = await statusOf(git.in(join(git.folder, path)), '--ignored=matching')
    return status.filter(isUnkept).map((entry) => `${path}/${entry.path}`)
  })
  return (await Promise.all(lists)).flat()
}
