import which from 'which'
import { constants, existsSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import { join } from 'node:path'
import { entryAt } from '../../base/files'
import { isInside, realPath } from '../../base/paths'
import { ignoredAmong } from '../ignored'
import { hooksFolderOf } from './hooked-step'
import { entriesIn } from './listings'
import type { Repository } from './repository'
import { checkOutSubmodule, isCheckedOut, submodulesIn, type Submodule } from './submodules'

// What a checkout lacks that the project's own tree has. Each step leaves alone what is there, so it can be repeated.

const includeFile = '.worktreeinclude'

/** The ignored files that `.worktreeinclude` names. One that the branch does not ignore would be committed there. */
export async function copyIncluded(repository: Repository, tree: string) {
  const { root, git } = repository
  if (!existsSync(join(root, includeFile))) return { copied: [], leftOut: [] }
  const named = entriesIn(
    await git.text(['ls-files', '-z', '--others', '--ignored', `--exclude-from=${includeFile}`]),
  )
  // Git names only the folder of an inner repository, such as another worktree.
  const files = named.filter((path) => !path.endsWith('/') && !path.startsWith('.vibing/'))
  const wanted = [...(await ignoredAmong(git, files))].filter((path) => !entryAt(join(tree, path)))
  const isDirect = (path: string) => realPath(join(tree, path)) === join(tree, path)
  const copied = await ignoredAmong(repository.in(tree), wanted.filter(isDirect))
  for (const path of copied)
    await cp(join(root, path), join(tree, path), { verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE })
  return { copied: [...copied], leftOut: wanted.filter((path) => !copied.has(path)) }
}

/** Those that the project has checked out, from its copy of them. Only a commit that it lacks is fetched. */
export async function bringSubmodules(
  repository: Repository,
  tree: string,
  outer?: Submodule,
): Promise<string[]> {
  const git = repository.in(join(tree, outer?.path ?? ''))
  if (!existsSync(join(git.folder, '.gitmodules'))) return []
  const brought: string[] = []
  const all = await submodulesIn(git)
  for (const own of all.filter(({ path }) => !all.some((each) => path.startsWith(`${each.path}/`)))) {
    const submodule = {
      path: join(outer?.path ?? '', own.path),
      module: join(outer?.module ?? '', own.module),
    }
    if (!isCheckedOut(repository.root, submodule) || !isInside(tree, join(tree, submodule.path))) continue
    if (!isCheckedOut(tree, submodule)) {
      const commit = (await git.text(['rev-parse', `:0:${own.path}`])).trim()
      const theirs = repository.in(join(repository.root, submodule.path))
      if (await theirs.idOf(`${commit}^{commit}`))
        await checkOutSubmodule(repository, tree, submodule, commit)
      else await git.text(['submodule', 'update', '--init', '--', `:(literal)${own.path}`])
      brought.push(submodule.path)
    }
    brought.push(...(await bringSubmodules(repository, tree, submodule)))
  }
  return brought
}

/** The project's `post-checkout` hook, with the arguments that `git worktree add` gives it. */
export async function postCheckoutOf(repository: Repository, tree: string): Promise<string[] | undefined> {
  const hook = join(await hooksFolderOf(repository), 'post-checkout')
  if (!which.sync(hook, { nothrow: true })) return undefined
  const head = (await repository.in(tree).text(['rev-parse', 'HEAD'])).trim()
  return [hook, '0'.repeat(head.length), head, '1']
}
