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
  if (!(await git.idOf(`${revision(to)}^{commit}`)))
    throw new Error(`There is no ${name} to go back to any more.`)
  if ((await git.text(['worktree', 'list', '--porcelain'])).split('\n').includes(`branch ${to}`))
    throw new Error(`${name} is checked out in another worktree.`)
  await git.text(['read-tree', '-n', '-m', '-i', 'HEAD', to])
}

/** Moves HEAD and the index, keeping what is staged. The files are left to the revert, which merges and can be undone. */
export async function moveHead(git: Git, { from, to }: Switch): Promise<void> {
  const reason = ['-m', `checkout: moving from ${nameOfHead(from)} to ${nameOfHead(to)}`]
  const isSparse = await git.text(['config', '--bool', 'core.sparseCheckout'], { okCodes: [1] })
  const missing = async () =>
    isSparse.startsWith('true') ? (await git.text(['ls-files', '-z', '--deleted'])).split('\0') : []
  const missedBefore = new Set(await missing())
  await git.text(['read-tree', '-m', '-i', 'HEAD', revision(to)])
  // Entries that came in outside a sparse cone would show as deleted files.
  const outside = (await missing()).filter((path) => !missedBefore.has(path))
  if (outside.length > 0)
    await git.text(['update-index', '--skip-worktree', '-z', '--stdin'], { input: outside.join('\0') })
  await git.text(
    isBranch(to)
      ? ['symbolic-ref', ...reason, 'HEAD', to]
      : ['update-ref', ...reason, '--no-deref', 'HEAD', to],
  )
  await git.text(['update-index', '-q', '--refresh'], { okCodes: [1] })
}
