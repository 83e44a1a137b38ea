import { existsSync, lstatSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { someOf } from '#core/chat/commands/worktree-words'
import type { WorktreeReview } from '#core/protocol/worktree-calls'
import { messageOf } from '#core/text/message-of'
import type { Git } from '../git'
import { refOf, type Worktree } from './repository'
import { commitOfTree, namesIn, statusOf, type Opened } from './review'

const unchanged = 'Nothing was changed.'
const operations = {
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
}

/** Commits what is uncommitted, then merges into `target`, where the base is checked out. All checks come first. */
export async function merge(
  opened: Opened,
  seen: WorktreeReview,
  target: Worktree,
  message: string,
): Promise<void> {
  const { repository, worktree } = opened
  const { name, base } = seen
  const [own, theirs] = [repository.in(worktree.path), repository.in(target.path)]
  await Promise.all([refuseUnfinished(own, name), refuseUnfinished(theirs, base)])
  const merged = await mergedTree(opened, seen)
  await refuseOverwriting(opened, theirs, merged, base)

  if (seen.isDirty) await commitAll(own, message.trim() || `Work on ${name}`, name)
  const commit = (await own.text(['rev-parse', 'HEAD'])).trim()
  const options = ['--no-edit', '--no-autostash', '--no-squash', '--commit', '--no-overwrite-ignore']
  try {
    await theirs.text(['merge', '--quiet', ...options, '-m', `Merge branch '${name}'`, commit], {
      hooks: true,
    })
  } catch (error) {
    if (await operationIn(theirs)) await theirs.text(['merge', '--abort'])
    const committed = seen.isDirty ? `, and the work is now committed in ${name}` : ''
    throw new Error(`${base} is as it was${committed}. ${messageOf(error)}`, { cause: error })
  }
}

async function operationIn(git: Git): Promise<string | undefined> {
  const folder = resolve(git.folder, (await git.text(['rev-parse', '--git-dir'])).trim())
  return Object.entries(operations).find(([mark]) => existsSync(join(folder, mark)))?.[1]
}

async function refuseUnfinished(git: Git, name: string): Promise<void> {
  const [operation, unmerged] = await Promise.all([operationIn(git), git.text(['ls-files', '--unmerged'])])
  if (operation || unmerged)
    throw new Error(`${name} is in the middle of a ${operation ?? 'conflict'}. Finish or abort that first.`)
}

/** Worked out among the snapshots' objects, so that a conflict touches neither tree. */
async function mergedTree(opened: Opened, { name, base, after }: WorktreeReview): Promise<string> {
  const git = await opened.snapshots.git()
  const work = await commitOfTree(opened, after, 'Trial')
  const trial = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', refOf(base), work]
  const [tree, ...conflicts] = namesIn(await git.text(trial, { okCodes: [1, 129] }))
  if (!tree) throw new Error('Merging needs git 2.38 or newer. Update it, or merge by hand.')
  if (conflicts.length === 0) return tree
  throw new Error(
    `${name} conflicts with ${base} in ${someOf(conflicts, 30)}. ${unchanged} Ask the agent to merge ${base} into ${name} and resolve that.`,
  )
}

/** Git itself would overwrite an ignored file, and finds the rest only after the worktree's commit. */
async function refuseOverwriting(opened: Opened, theirs: Git, merged: string, base: string): Promise<void> {
  const [changes, status] = await Promise.all([
    opened.snapshots.changes(refOf(base), merged),
    statusOf(theirs),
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
    const found = existing(join(git.folder, place))
    if (!found) continue
    if (!found.isDirectory()) return [place]
    return place === path
      ? namesIn(await git.text(['ls-files', '-z', '--others', '--', `:(literal)${path}`]))
      : []
  }
  return []
}

function existing(path: string) {
  try {
    return lstatSync(path)
  } catch {
    return undefined
  }
}

async function commitAll(git: Git, message: string, name: string): Promise<void> {
  const staged = (await git.text(['write-tree'])).trim()
  try {
    await git.text(['add', '--all'])
    if ((await git.text(['diff', '--cached', '--name-only'])) === '') return
    await git.text(['commit', '--quiet', '--file=-'], { input: message, hooks: true })
  } catch (error) {
    await git.text(['read-tree', staged])
    throw new Error(
      `The work in ${name} could not be committed, so nothing was merged. ${messageOf(error)}`,
      {
        cause: error,
      },
    )
  }
}
