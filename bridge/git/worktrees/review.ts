import { join } from 'node:path'
import type { WorktreeReview } from '#core/protocol/worktree-calls'
import type { Git } from '../git'
import { changesBetween, isIgnored, isInnerRepository, statusOf, type StatusEntry } from './listings'
import { nameOf, refOf, type Opened } from './repository'
import { isCheckedOut, submodulesIn } from './submodules'
import { stageAll, withScratchIndex, writeTree } from './trees'

const isUnkept = (entry: StatusEntry) => isIgnored(entry) || isInnerRepository(entry)

export async function review(opened: Opened): Promise<WorktreeReview> {
  const git = opened.repository.in(opened.worktree.path)
  const [{ base, before, commits }, { status, after }, unkeptInside] = await Promise.all([
    forkOf(opened),
    filesOf(opened),
    unkeptInSubmodules(git),
  ])
  const dirty = new Set(status.filter((entry) => !isUnkept(entry)).map(({ path }) => path))
  const changes = await changesBetween(git, before, after)
  return {
    name: nameOf(opened.worktree),
    base,
    before,
    after,
    files: changes.map((file) => ({ ...file, uncommitted: dirty.has(file.path) })),
    commits,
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

/** Where it left its base, and how many commits it has made since. */
async function forkOf({ repository, worktree }: Opened) {
  const git = repository.in(worktree.path)
  const base = await repository.baseOf(worktree)
  const [fork, commits] = await Promise.all([
    git.text(['merge-base', refOf(base), 'HEAD'], { okCodes: [1] }),
    git.text(['rev-list', '--count', `${refOf(base)}..HEAD`, '--']),
  ])
  if (!fork) throw new Error(`${nameOf(worktree)} and ${base} have no commit in common.`)
  return { base, before: fork.trim(), commits: Number(commits) }
}

/** `after` is the tree that committing everything would give. */
function filesOf({ repository, worktree }: Opened) {
  return withScratchIndex(repository, worktree.path, 'copied', async (git) => {
    const status = await statusOf(git, '--ignored=matching')
    if (!status.every(isUnkept)) await stageAll(git, status)
    return { status, after: await writeTree(git) }
  })
}

async function unkeptInSubmodules(git: Git): Promise<string[]> {
  const checkedOut = (await submodulesIn(git)).filter((each) => isCheckedOut(git.folder, each))
  const lists = checkedOut.map(async ({ path }) => {
    const status = await statusOf(git.in(join(git.folder, path)), '--ignored=matching')
    return status.filter(isUnkept).map((entry) => `${path}/${entry.path}`)
  })
  return (await Promise.all(lists)).flat()
}
