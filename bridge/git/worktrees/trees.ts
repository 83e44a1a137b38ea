import { existsSync } from 'node:fs'
import { copyFile, mkdir, stat, utimes } from 'node:fs/promises'
import { join } from 'node:path'
import { withScratchFolder } from '../../base/files'
import type { Environment } from '../../projects/environments'
import { gitFolderOf } from '../../projects/locate'
import { Git, objectsIn, withGitSettings } from '../git'
import { isInnerRepository, type StatusEntry } from './listings'
import { Repository } from './repository'

// Git trees and commits of a folder's files, made without touching its index or its branch.

const scratchSettings = { 'core.splitIndex': 'false', 'core.safecrlf': 'false' }

/** `work` gets a git whose index is thrown away afterwards. A copied one spares it reading unchanged files. */
export function withScratchIndex<Result>(
  repository: Repository,
  folder: string,
  start: 'copied' | 'empty',
  work: (git: Git) => Promise<Result>,
): Promise<Result> {
  return withScratchFolder(async (scratch) => {
    const index = join(scratch, 'index')
    if (start === 'copied') await copyIndex(join(gitFolderOf(folder) ?? folder, 'index'), index)
    const settings = withGitSettings(repository.environment, scratchSettings)
    return work(repository.in(folder, { ...settings, GIT_INDEX_FILE: index }))
  })
}

/** A repository has none until something is staged in it. */
async function copyIndex(from: string, to: string): Promise<void> {
  if (!existsSync(from)) return
  const { atime, mtime } = await stat(from)
  await copyFile(from, to)
  // Git rereads the files that are as new as the index, and so must see its real age.
  await utimes(to, atime, mtime)
}

/** A tree of all but the ignored files and `.vibing/`. Its objects go into a folder of ours, which `git` reads too. */
export async function takeSnapshot(
  root: string,
  objects: string,
  environment: Environment,
): Promise<{ tree: string; git: Git }> {
  await mkdir(objects, { recursive: true, mode: 0o700 })
  const repository = new Repository(root, {
    ...environment,
    ...(await objectsIn(objects, new Git(root, environment))),
  })
  const tree = await withScratchIndex(repository, root, 'copied', async (git) => {
    // Exit 1 means that some file could not be read, or is ignored: the rest was added.
    await git.text(['add', '-A', '--ignore-errors', '--', '.', ':!.vibing'], { okCodes: [1] })
    return writeTree(git)
  })
  return { tree, git: repository.git }
}

/** Also what lies outside a sparse checkout. An inner repository would be staged as a commit that no clone can find. */
export async function stageAll(git: Git, status: StatusEntry[]): Promise<void> {
  const leftOut = status.filter(isInnerRepository).map(({ path }) => `:(exclude,literal)${path}`)
  await git.text(['add', '--all', '--sparse', '--', '.', ...leftOut])
}

export const writeTree = async (git: Git) => (await git.text(['write-tree'])).trim()

const identity = {
  GIT_AUTHOR_NAME: 'Vibeward',
  GIT_AUTHOR_EMAIL: 'vibeward@localhost',
  GIT_COMMITTER_NAME: 'Vibeward',
  GIT_COMMITTER_EMAIL: 'vibeward@localhost',
}

/** On no branch, unsigned, and in Vibeward's own name. */
export async function commitOfTree(git: Git, tree: string, parents: string[], message: string) {
  const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree]
  return (await git.text(args, { input: message, environment: identity })).trim()
}
