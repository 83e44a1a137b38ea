import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { Git } from '../../bridge/git/git'
import { scanProject } from '../../bridge/map/import/scan-project'
import { pastCommits } from '../../bridge/rules/staleness/document-history'
import type { PastCommit } from '../../core/map/document-history'
import { isNode, type OfferedItem } from '../../core/map/importers/offer'

/** A repository as it was at one commit, and the work that came next. */
export interface Cut {
  items: OfferedItem[]
  /** Up to that commit. */
  commits: PastCommit[]
  /** The later commits that changed exactly one of its documents. */
  tasks: { subject: string; changed: string }[]
}

const cutsInARepository = 4
const mostCommitsInACut = 200

/** The last two fifths of the branch, or its last 800 commits, in four stretches. A merge counts as one. */
export async function* cutsOf(repository: string): AsyncGenerator<Cut> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'vibeward-bench-')))
  const git = new Git(folder, { PATH: process.env.PATH!, GIT_CONFIG_GLOBAL: '/dev/null' })
  try {
    await git.text(['clone', '-q', '--shared', '--no-checkout', resolve(repository), '.'])
    await git.text(['sparse-checkout', 'set', '--no-cone', '*.md', '*.mdx', '*.mdc'])
    const line = (await git.text(['rev-list', '--first-parent', 'HEAD'])).trim().split('\n')
    const stretch = Math.min(mostCommitsInACut, Math.floor(line.length / 10))
    for (let cut = 1; cut <= cutsInARepository; cut++) {
      const [head, end] = [line[cut * stretch], line[(cut - 1) * stretch]]
      await git.text(['checkout', '-qf', head])
      const { items } = await scanProject(folder)
      const documents = new Set(items.flatMap((item) => (isNode(item) && !item.field ? item.source : [])))
      const tasks = (await pastCommits(git, `${head}..${end}`)).flatMap(({ subject, paths }) => {
        const changed = paths.filter((path) => documents.has(path))
        return changed.length === 1 ? { subject, changed: changed[0] } : []
      })
      yield { items, tasks, commits: await pastCommits(git, head) }
    }
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}
