import { copyFile, stat, utimes } from 'node:fs/promises'
import { join } from 'node:path'
import { withScratchFolder } from '../../base/files'
import { gitFolderOf } from '../../projects/locate'
import { withGitSettings, type Git } from '../git'
import { isInnerRepository, type StatusEntry } from './listings'
import type { Repository } from './repository'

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
    if (start === 'copied') {
      const theirs = join(gitFolderOf(folder) ?? folder, 'index')
      const { atime, mtime } = await stat(theirs)
      await copyFile(theirs, index)
      // Git rereads the files that are as new as the index, and so must see its real age.
      await utimes(index, atime, mtime)
    }
    const settings = withGitSettings(repository.environment, scratchSettings)
    return work(repository.in(folder, { ...settings, GIT_INDEX_FILE: index }))
  })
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
