import { deleted, type Drift } from '#core/rules/drift'
import type { Commit } from '#core/rules/staleness'
import type { Violation } from '#core/rules/violations'
import type { Git } from '../../git/git'

const notInGit = { okCodes: [128] }
const mostRanges = 100

export const commitFormat = '--format=%H %ct %s'

export function readCommit(line: string): Commit | undefined {
  const [, hash, seconds, subject = ''] = /^([\da-f]+) (\d+) (.*)/.exec(line) ?? []
  return hash ? { hash, at: Number(seconds) * 1000, subject: subject.slice(0, 200) } : undefined
}

export async function lastCommitOf(git: Git, path: string): Promise<Commit | undefined> {
  return readCommit(await git.text(['log', '-1', commitFormat, '--', `:(literal)${path}`], notInGit))
}

/** The commit that wrote each line, or `old` if the file already had it at `base`. Uncommitted lines are left out. */
export async function blameLines(git: Git, path: string, lines: number[], base: string | undefined) {
  const ranges = lines.length > mostRanges ? [] : lines.map((line) => `-L${line},${line}`)
  const options = ['--line-porcelain', '--root', '--no-textconv', '-w', ...ranges]
  const output = await git.text(['blame', ...options, ...(base ? [`^${base}`] : []), '--', path], notInGit)
  const blamed = new Map<number, Commit | 'old'>()
  for (const entry of output.split(/^\t.*\n/m)) {
    const [, hash = '', line] = /^([\da-f]+) \d+ (\d+)/.exec(entry) ?? []
    const field = (name: string) => new RegExp(`^${name} ?(.*)`, 'm').exec(entry)?.[1]
    if (/^0*$/.test(hash)) continue
    // An old line in a file that was moved under the rule is new to the rule.
    const isOld = field('boundary') !== undefined
    const commit = isOld
      ? field('filename') === path
        ? 'old'
        : await lastCommitOf(git, path)
      : readCommit(`${hash} ${field('committer-time')} ${field('summary')}`)
    if (commit) blamed.set(Number(line), commit)
  }
  return blamed
}

/** Where a frozen file first differs from `base`, and the commit that left it so, if one did. */
export async function blameFrozen(git: Git, { path, found }: Violation, base = 'HEAD') {
  const only = ['--', `:(literal)${path}`]
  const [uncommitted, diff] = await Promise.all([
    git.text(['status', '--porcelain', ...only], notInGit),
    found === deleted ? '' : git.text(['diff', '-U0', base, ...only], notInGit),
  ])
  const [, line, text = ''] = /^@@ \S+ \+(\d+).*\n(?:[-\\].*\n)*(?:\+(.*))?/m.exec(diff) ?? []
  return {
    commit: uncommitted === '' ? await lastCommitOf(git, path) : undefined,
    firstChange: line ? { line: Math.max(1, Number(line)), text: text.trim().slice(0, 200) } : undefined,
  } satisfies Partial<Drift>
}
