import type { Git } from './git'

/** Of paths from the tree's root. A tracked file is never ignored. */
export async function ignoredAmong(git: Git, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set()
  // With the index, one path inside a submodule would fail them all.
  const input = paths.map((path) => `./${path}\0`).join('')
  const matched = await git.text(['check-ignore', '--no-index', '-z', '--stdin'], {
    input,
    okCodes: [1, 128],
  })
  const ignored = new Set(matched.split('\0').flatMap((path) => path.slice('./'.length) || []))
  if (ignored.size === 0) return ignored
  const tracked = await git.text(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'])
  for (const path of tracked.split('\0')) ignored.delete(path)
  return ignored
}
