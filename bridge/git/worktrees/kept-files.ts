import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { entryAt, withScratchFolder } from '../../base/files'
import type { Git } from '../git'
import {
  absentMode,
  asInput,
  entriesIn,
  isFileMode,
  rawChangesBetween,
  statusOf,
  submoduleMode,
} from './listings'
import type { Repository } from './repository'
import { commitOfTree, stageAll, withScratchIndex, writeTree } from './trees'

// A folder's files are kept as a commit on its HEAD. Where checking that out would not give the same bytes again,
// as after a filter that strips a notebook's outputs, a second parent holds those files as they were.

export interface KeptFiles {
  commit: string
  /** Whether it holds anything that HEAD does not. */
  holdsMore: boolean
}

/** All but ignored files and inner repositories. */
export function keepFiles(repository: Repository, folder: string, message: string): Promise<KeptFiles> {
  return withScratchIndex(repository, folder, 'copied', async (git) => {
    await revealHiddenFiles(git)
    await stageAll(git, await statusOf(git))
    const tree = await writeTree(git)
    const [changes, filtered] = await Promise.all([rawChangesBetween(git, 'HEAD', tree), filteredFiles(git)])
    const changed = changes.filter(({ modes }) => isFileMode(modes[1])).map(({ path }) => path)
    const altered = await alteredByCheckout(git, [...new Set([...changed, ...filtered])])
    const parents = [
      'HEAD',
      ...(altered.length > 0 ? [await commitOfBytes(repository, folder, altered)] : []),
    ]
    const commit = await commitOfTree(git, tree, parents, message)
    return { commit, holdsMore: changes.length + altered.length > 0 }
  })
}

/** Into a fresh checkout of the commit's first parent. What was uncommitted is so again. */
export async function putFilesBack(repository: Repository, folder: string, commit: string): Promise<void> {
  await withScratchIndex(repository, folder, 'empty', async (git) => {
    const all = await rawChangesBetween(git, `${commit}^`, commit)
    const changes = all.filter(({ modes }) => !modes.includes(submoduleMode))
    for (const { path, modes } of changes)
      if (modes[1] === absentMode) await rm(join(folder, path), { force: true })
    await git.text(['read-tree', commit])
    const written = changes.filter(({ modes }) => modes[1] !== absentMode).map(({ path }) => path)
    await git.text(['checkout-index', '--force', '-z', '--stdin'], asInput(written))

    const exact = await git.idOf(`${commit}^2`)
    for (const path of exact ? entriesIn(await git.text(['ls-tree', '-r', '-z', '--name-only', exact])) : [])
      await writeFile(join(folder, path), await git.bytes(['cat-file', 'blob', `${exact}:${path}`]))
  })
}

/** Git does not look at files marked skip-worktree or assume-unchanged, though they may have been edited. */
async function revealHiddenFiles(git: Git): Promise<void> {
  const hidden = entriesIn(await git.text(['ls-files', '-v', '-z']))
    .filter((entry) => /^[Ssh]/.test(entry))
    .map((entry) => entry.slice(2))
    .filter((path) => entryAt(join(git.folder, path)))
  if (hidden.length === 0) return
  // Git takes one of these at a time.
  for (const flag of ['--no-skip-worktree', '--no-assume-unchanged'])
    await git.text(['update-index', flag, '-z', '--stdin'], asInput(hidden))
}

/** Those that may look unchanged only because a filter drops what changed. Git LFS drops nothing. */
async function filteredFiles(git: Git): Promise<string[]> {
  const query = ['config', '--name-only', '--get-regexp', String.raw`^filter\..*\.(clean|process)$`]
  const keys = (await git.text(query, { okCodes: [1] })).split('\n')
  const filters = new Set(keys.map((key) => key.split('.').slice(1, -1).join('.')))
  for (const harmless of ['', 'lfs']) filters.delete(harmless)
  if (filters.size === 0) return []
  const input = await git.text(['ls-files', '-z'])
  const listed = await git.text(['check-attr', '-z', '--stdin', 'filter'], { input })
  return [...listed.matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)].flatMap(([, path = '', filter = '']) =>
    filters.has(filter) && entryAt(join(git.folder, path))?.isFile() ? [path] : [],
  )
}

async function alteredByCheckout(git: Git, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return []
  return withScratchFolder(async (scratch) => {
    await git.text(['checkout-index', `--prefix=${scratch}/`, '-z', '--stdin'], asInput(paths))
    const copies = paths.map((path) => join(scratch, path))
    const [onDisk, checkedOut] = await Promise.all([idsOfBytes(git, paths), idsOfBytes(git, copies)])
    return paths.filter((_, at) => onDisk[at] !== checkedOut[at])
  })
}

async function idsOfBytes(git: Git, paths: string[], ...options: string[]): Promise<string[]> {
  const input = paths.map((path) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`).join('')
  return (await git.text(['hash-object', '--no-filters', '--stdin-paths', ...options], { input })).split('\n')
}

function commitOfBytes(repository: Repository, folder: string, paths: string[]): Promise<string> {
  return withScratchIndex(repository, folder, 'empty', async (git) => {
    const ids = await idsOfBytes(git, paths, '-w')
    const entries = paths.map((path, at) => `100644 ${ids[at]}\t${path}`)
    await git.text(['update-index', '-z', '--index-info'], asInput(entries))
    return commitOfTree(git, await writeTree(git), [], 'Files as they were, before any filter')
  })
}
