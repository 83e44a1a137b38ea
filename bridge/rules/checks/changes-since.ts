import { join } from 'node:path'
import type { CheckIndex } from '#core/rules/checks'
import { Git, revision, withGitSettings } from '../../git/git'
import type { Environment } from '../../projects/environments'
import type { FileChange } from './checker'
import { blobTexts, textToCheck } from './file-text'

/** A partial clone fetches what it lacks, and these name the programs that it would start for that. */
const fetchPrograms = String.raw`^(credential|protocol)\.|^core\.(sshcommand|askpass|gitproxy)$|^remote\..*\.(uploadpack|vcs)$`

/** CI has no record of trust, so the programs that a repository's own config names are switched off. */
export async function gitWithoutLocalPrograms(root: string, environment: Environment): Promise<Git> {
  const listing = [
    'config',
    '-z',
    '--show-scope',
    '--name-only',
    '--get-regexp',
    `^filter\\.|${fetchPrograms}`,
  ]
  const fields = (await new Git(root, environment).text(listing, { okCodes: [1] })).split('\0')
  const keys = fields.filter((_, at) => at % 2 === 1 && /^(local|worktree)$/.test(fields[at - 1] ?? ''))
  const filters = keys.filter((key) => key.startsWith('filter.'))
  const git = new Git(root, {
    ...withGitSettings(environment, Object.fromEntries(filters.map((key) => [key, '']))),
    ...(keys.length > filters.length && { GIT_ALLOW_PROTOCOL: '' }),
  })
  if (filters[0] && (await git.text(['config', '--get', filters[0]])).trim() !== '')
    throw new Error("This git cannot switch the repository's filters off. Update it to 2.31 or newer.")
  return git
}

/** Where the checked-out branch left `ref`, so that what was done there since does not count here. */
export async function forkPoint(git: Git, ref: string): Promise<string> {
  const base = (await git.text(['merge-base', revision(ref), 'HEAD'], { okCodes: [1, 128] })).trim()
  if (base) return base
  throw new Error(
    `"${ref}" names no commit that shares history with HEAD. In a shallow clone, fetch more: git fetch --unshallow`,
  )
}

/**
 * How the working tree, or a `snapshot` just taken of it, differs from a commit or tree. Only the files that a check
 * applies to have their texts, and none does if there are more than `most` of those.
 */
export async function changesSince(
  git: Git,
  base: string,
  index: CheckIndex,
  { snapshot = '', most = Infinity } = {},
): Promise<FileChange[]> {
  const options = ['--raw', '-z', '-M', '--no-abbrev', '--relative', '--ignore-submodules']
  const [raw, untracked] = await Promise.all([
    git.text(['diff', ...options, base, ...(snapshot ? [snapshot] : []), '--']),
    snapshot ? '' : git.text(['ls-files', '-z', '--others', '--exclude-standard']),
  ])
  const changes = new Map<string, { from?: string; blob?: string }>()
  const fields = raw.split('\0').reverse()
  for (let header; (header = fields.pop());) {
    const [, , blob, , status = ''] = header.split(' ')
    const from = status.startsWith('R') ? fields.pop() : undefined
    changes.set(fields.pop() ?? '', { from, blob })
  }
  for (const path of untracked.split('\0')) if (path && !changes.has(path)) changes.set(path, {})
  const governed = [...changes].filter(
    ([path, { from = path }]) => index.at(path).length + index.at(from).length > 0,
  )
  const checked = new Map(governed.length > most ? [] : governed)
  const blobs = [...checked.values()].flatMap(({ blob }) => blob ?? [])
  const texts = await blobTexts(git, blobs)
  return [...changes].map(([path, { from, blob = '' }]) =>
    checked.has(path)
      ? { path, from, before: texts.get(blob), after: textToCheck(join(git.folder, path)) }
      : { path, from },
  )
}
