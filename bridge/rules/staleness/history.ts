import type { Commit } from '#core/rules/staleness'
import type { Git } from '../../git/git'
import { commitFormat, readCommit } from '../checks/blame'

export interface ChangeSet extends Commit {
  /** A renamed file is there under both its names, with its changed lines under the new one. */
  files: { path: string; lines: number }[]
}

const mostCommits = 1000

/** The checked-out branch's own commits. Each is read from git once. */
export class CommitHistory {
  #known = new Map<string, ChangeSet>()

  /** The newest first. A merge stands for all that it brought, at the time that it did. */
  async since(git: Git, time: number): Promise<ChangeSet[]> {
    const range = [`--max-count=${mostCommits}`, `--max-age=${Math.floor(time / 1000)}`, 'HEAD', '--']
    const listed = await git.text(['rev-list', '--first-parent', ...range], { okCodes: [128] })
    const hashes = listed.split('\n').filter(Boolean)
    const unknown = hashes.filter((hash) => !this.#known.has(hash))
    if (unknown.length > 0) {
      const options = ['--no-walk', '--stdin', '--first-parent', '-m', '-M', '--numstat', '-z', commitFormat]
      const log = await git.text(['log', ...options], { input: unknown.join('\n') })
      for (const commit of readLog(log)) this.#known.set(commit.hash, commit)
    }
    const commits = hashes.flatMap((hash) => this.#known.get(hash) ?? [])
    this.#known = new Map(commits.map((commit) => [commit.hash, commit]))
    return commits
  }
}

function readLog(log: string): ChangeSet[] {
  const commits: ChangeSet[] = []
  const fields = log.split('\0').reverse()
  for (let field; (field = fields.pop()) !== undefined;) {
    const [, added, removed, named] = /^\n?([\d-]+)\t([\d-]+)\t(.*)/s.exec(field) ?? []
    const commit = named === undefined && readCommit(field)
    if (commit) commits.push({ ...commit, files: [] })
    if (named === undefined) continue
    const files = commits.at(-1)?.files
    if (named === '') files?.push({ path: fields.pop() ?? '', lines: 0 })
    files?.push({ path: named || (fields.pop() ?? ''), lines: Number(added) + Number(removed) || 0 })
  }
  return commits
}
