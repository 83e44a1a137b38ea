import { headOf, isBranch, nameOfHead } from '../../../git/calls/head'
import { revision, type Git } from '../../../git/git'

/** A tree goes from having one thing checked out to another. Both are as `headOf` gives them. */
export interface Switch {
  root: string
  from: string
  to: string
}

/** Throws if `moveHead` would fail, as far as that can be told. */
export async function refuseUnlessFree(git: Git, { from, to }: Switch): Promise<void> {
  const name = nameOfHead(to)
  if (headOf(git.folder) !== from) throw new Error(`${nameOfHead(from)} is no longer checked out.`)
  if (!(await git.text(['rev-parse', '-q', '--verify', `${revision(to)}^{commit}`], { okCodes: [1] })))
    throw new Error(`There is no ${name} to go back to any more.`)
  if ((await git.text(['worktree', 'list', '--porcelain'])).split('\n').includes(`branch ${to}`))
    throw new Error(`${name} is checked out in another worktree.`)
  await git.text(['read-tree', '-n', '-m', '-i', 'HEAD', to])
}

/** Moves HEAD and the index, keeping what is staged. The files are left to the revert, which merges and can be undone. */
export async function moveHead(git: Git, { from, to }: Switch): Promise<void> {
  const reason = ['-m', `checkout: moving from ${nameOfHead(from)} to ${nameOfHead(to)}`]
  await git.text(['read-tree', '-m', '-i', 'HEAD', revision(to)])
  await git.text(
    isBranch(to)
      ? ['symbolic-ref', ...reason, 'HEAD', to]
      : ['update-ref', ...reason, '--no-deref', 'HEAD', to],
  )
  await git.text(['update-index', '-q', '--refresh'], { okCodes: [1] })
}
