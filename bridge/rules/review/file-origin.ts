import type { FileOrigin } from '#core/protocol/review-calls'
import type { Git } from '../../git/git'

/** The commit that last changed or deleted a file, unless it has changed since. */
export async function originOf(git: Git, path: string): Promise<FileOrigin | null> {
  const only = ['--', `:(literal)${path}`]
  if (await git.text(['status', '--porcelain', '--untracked-files=all', ...only])) return 'uncommitted'
  // Git fails with 128 in a repository that has no commit yet.
  const line = await git.text(['log', '-1', '--format=%h%x00%aN%x00%at%x00%s', ...only], {
    okCodes: [128],
  })
  const [commit, author = '', seconds, subject = ''] = line.trim().split('\0')
  return commit ? { commit, author, time: 1000 * Number(seconds), subject } : null
}
