import type { ChangedFile } from '#core/protocol/chat-calls'
import type { Git } from '../git'

/** The entries of what git prints with `-z`. */
export const entriesIn = (listed: string) => listed.split('\0').filter(Boolean)
/** What git reads with `-z --stdin`. */
export const asInput = (entries: string[]) => ({ input: entries.map((entry) => `${entry}\0`).join('') })

export interface StatusEntry {
  /** Git's two letters: for the index, then for the working tree. */
  code: string
  path: string
}

/** Each path that differs from HEAD or that git does not follow. */
export async function statusOf(git: Git, ...options: string[]): Promise<StatusEntry[]> {
  const form = ['--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=none']
  const listed = await git.text(['status', ...form, ...options])
  return entriesIn(listed).map((entry) => ({ code: entry.slice(0, 2), path: entry.slice(3) }))
}

export const isIgnored = ({ code }: StatusEntry) => code === '!!'
/** Of a repository that is no submodule, git names only the folder. */
export const isInnerRepository = ({ code, path }: StatusEntry) => code === '??' && path.endsWith('/')

export interface RawChange {
  path: string
  /** `000000` where the path is absent. */
  modes: [before: string, after: string]
  ids: [before: string, after: string]
}

export const absentMode = '000000'
export const submoduleMode = '160000'
export const isFileMode = (mode: string) => mode.startsWith('100')

/** Path by path, with no renames. */
export async function rawChangesBetween(git: Git, before: string, after: string): Promise<RawChange[]> {
  const listed = await git.text(['diff-tree', '-r', '-z', '--ignore-submodules=none', before, after, '--'])
  return [...listed.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g)].map(
    ([, modeBefore = '', modeAfter = '', idBefore = '', idAfter = '', path = '']) => ({
      path,
      modes: [modeBefore, modeAfter],
      ids: [idBefore, idAfter],
    }),
  )
}

/** As a person reviews them: with renames, and the lines added and removed. */
export async function changesBetween(git: Git, before: string, after: string): Promise<ChangedFile[]> {
  const form = ['-r', '-z', '-M', '--raw', '--numstat', '--ignore-submodules=none']
  const entries = entriesIn(await git.text(['diff-tree', ...form, before, after, '--']))
  let at = 0
  const next = () => entries[at++] ?? ''
  const files: ChangedFile[] = []
  while (entries[at]?.startsWith(':')) {
    const status = next().split(' ')[4] ?? ''
    const from = status.startsWith('R') ? next() : undefined
    const change = from ? 'renamed' : status === 'A' ? 'added' : status === 'D' ? 'deleted' : 'modified'
    files.push({ path: next(), from, change })
  }
  // The counts follow in the same order. After a rename's come its two names.
  for (const file of files) {
    const [added, removed] = next().split('\t')
    if (file.from) at += 2
    if (added !== '-') file.lines = { added: Number(added), removed: Number(removed) }
  }
  return files
}
