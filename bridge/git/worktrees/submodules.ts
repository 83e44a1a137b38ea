import { existsSync } from 'node:fs'
import { cp, mkdir, rename, rm, writeFile } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import type { Git } from '../git'
import { entriesIn, rawChangesBetween, submoduleMode } from './listings'
import { gitFolderOf, type Repository } from './repository'

// Git gives each worktree repositories of its own for its submodules, and deletes them with it.
// So what was committed there is first copied to the project's repository for that submodule.

const keptRefs = 'refs/vibeward/submodule-work/'

export interface Submodule {
  /** From the root of the tree, also for one inside another. */
  path: string
  /** Where git keeps its repository, from the tree's git folder. */
  module: string
}

export const isCheckedOut = (tree: string, { path }: Pick<Submodule, 'path'>) =>
  existsSync(join(tree, path, '.git'))
export const staysInside = (path: string) => !path.split(/[/\\]/).includes('..')

/** Each before those inside it. */
export async function submodulesIn(git: Git): Promise<Submodule[]> {
  const staged = entriesIn(await git.text(['ls-files', '--stage', '-z']))
  const links = staged.filter((entry) => entry.startsWith(submoduleMode))
  if (links.length === 0) return []
  const names = await namesByPath(git)
  const found = [...new Set(links.map((entry) => entry.slice(entry.indexOf('\t') + 1)))].map(async (path) => {
    const module = join('modules', names.get(path) ?? path)
    const inner = isCheckedOut(git.folder, { path }) ? await submodulesIn(git.in(join(git.folder, path))) : []
    return [
      { path, module },
      ...inner.map((each) => ({ path: `${path}/${each.path}`, module: join(module, each.module) })),
    ]
  })
  return (await Promise.all(found)).flat()
}

async function namesByPath(git: Git): Promise<Map<string, string>> {
  const query = ['config', '--file=.gitmodules', '-z', '--get-regexp', String.raw`^submodule\..*\.path$`]
  const listed = await git.text(query, { okCodes: [1] })
  const pairs = [...listed.matchAll(/submodule\.([^\0]*)\.path\n([^\0]*)\0/g)]
  return new Map(pairs.flatMap(([, name = '', path = '']) => (staysInside(name) ? [[path, name]] : [])))
}

/** A tree's repository for a submodule, checked out or not. Its `folder` may not exist. */
export async function moduleOf(repository: Repository, tree: string, submodule: Submodule): Promise<Git> {
  const folder = isCheckedOut(tree, submodule)
    ? await gitFolderOf(repository.in(join(tree, submodule.path)))
    : join(await gitFolderOf(repository.in(tree)), submodule.module)
  return repository.in(folder, { GIT_DIR: folder, GIT_WORK_TREE: folder })
}

/** Gives `to`'s repository for the submodule all that `from`'s has and no remote has, out of reach of `git gc`. */
export async function copyCommits(
  repository: Repository,
  submodule: Submodule,
  { from, to }: { from: string; to: string },
  also: string[] = [],
): Promise<void> {
  const source = await moduleOf(repository, from, submodule)
  if (!existsSync(source.folder)) return
  const target = await moduleOf(repository, to, submodule)
  if (!existsSync(target.folder)) await copyRepository(source, target)
  // With the reflog, since an earlier commit of the worktree may name one that has since been amended.
  const unpushed = await source.text(['rev-list', '--parents', '--all', '--reflog', '--not', '--remotes'])
  const lines = unpushed.split('\n').flatMap((line) => (line ? [line.split(' ')] : []))
  const parents = new Set(lines.flatMap((line) => line.slice(1)))
  const tips = lines.map(([commit = '']) => commit).filter((commit) => !parents.has(commit))
  const head = (await source.text(['rev-parse', 'HEAD'])).trim()
  const hasHead = await target.idOf(`${head}^{commit}`)
  const wanted = [...new Set([...tips, ...also, ...(hasHead ? [] : [head])])]
  if (wanted.length > 0) await keepCommits(target, source.folder, wanted)
}

export async function keepCommits(module: Git, source: string, commits: string[]): Promise<void> {
  const refspecs = commits.map((commit) => `${commit}:${keptRefs}${commit}`)
  await fetchLocally(module, source, refspecs)
}

async function fetchLocally(git: Git, source: string, refspecs: string[]): Promise<void> {
  const only = ['--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--no-auto-gc']
  await git.text(['fetch', '--quiet', '--update-shallow', ...only, '--', source, ...refspecs])
}

/** As git leaves a submodule that is not checked out. */
async function copyRepository(source: Git, { folder }: Git): Promise<void> {
  const unfinished = `${folder}.copying`
  const leftOut = new Set(['index', 'modules', 'worktrees'].map((name) => join(source.folder, name)))
  await rm(unfinished, { recursive: true, force: true })
  await mkdir(dirname(folder), { recursive: true })
  await cp(source.folder, unfinished, { recursive: true, filter: (path) => !leftOut.has(path) })
  const unset = ['config', '--file', join(unfinished, 'config'), '--unset', 'core.worktree']
  await source.text(unset, { okCodes: [5] })
  await rename(unfinished, folder)
}

/** In a new worktree, from the project's repository for it, with no network. */
export async function checkOutSubmodule(
  repository: Repository,
  tree: string,
  submodule: Submodule,
  commit: string,
): Promise<void> {
  const module = await moduleOf(repository, tree, submodule)
  const folder = join(tree, submodule.path)
  await copyRepository(await moduleOf(repository, repository.root, submodule), module)
  await mkdir(folder, { recursive: true })
  await writeFile(join(folder, '.git'), `gitdir: ${relative(folder, module.folder)}\n`)
  await module.text(['config', 'core.worktree', relative(module.folder, folder)])
  await repository.in(folder).text(['checkout', '--quiet', '--detach', commit])
}

const moveTo = ['checkout', '--quiet', '--detach', '--no-overwrite-ignore']

/** The git commands that do what `followSubmodules` does, for a merge's shell, which may outlive the bridge. */
export async function submoduleMoves(git: Git, before: string, after: string): Promise<string[][]> {
  const moves: string[][] = []
  for (const { path, modes, ids } of await rawChangesBetween(git, before, after)) {
    if (modes[1] !== submoduleMode || !isCheckedOut(git.folder, { path })) continue
    const inner = git.in(join(git.folder, path))
    moves.push(['-C', inner.folder, '-c', 'core.hooksPath=/dev/null', ...moveTo, ids[1]])
    moves.push(...(await submoduleMoves(inner, ids[0], ids[1]).catch(() => [])))
  }
  return moves
}

/**
 * Moves the checked-out submodules along with their tree, or its next `git commit -a` would take the move back.
 * Gives what the person has to know.
 */
export async function followSubmodules(git: Git, before: string, after: string): Promise<string[]> {
  const notes: string[] = []
  for (const { path, modes, ids } of await rawChangesBetween(git, before, after)) {
    if (modes[1] !== submoduleMode) continue
    const inner = git.in(join(git.folder, path))
    const byHand = `Run "git submodule update --init" to check out ${path}.`
    if (!isCheckedOut(git.folder, { path })) {
      notes.push(byHand)
      continue
    }
    try {
      await inner.text([...moveTo, ids[1]])
      notes.push(...(await followSubmodules(inner, ids[0], ids[1])))
      if (await inner.text(['rev-list', '-1', ids[1], '--not', '--remotes']))
        notes.push(`The new commits in ${path} are only on this machine: push them first.`)
    } catch {
      notes.push(byHand)
    }
  }
  return notes
}
