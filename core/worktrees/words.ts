import type { JobKind, JobState } from '../protocol/worktree-jobs'
import { someOf } from '../text/lists'
import { counted } from '../text/numbers'

export const jobWords: Record<JobKind, Record<JobState, string>> = {
  setup: {
    waiting: 'Not set up',
    running: 'Setting up…',
    done: 'Set up',
    failed: 'Set-up failed',
    stopped: 'Set-up stopped',
  },
  run: {
    waiting: 'Not running',
    running: 'Running',
    done: 'The run ended',
    failed: 'The run failed',
    stopped: 'The run was stopped',
  },
}

export function contentsOf({
  files,
  commits,
}: {
  files: { uncommitted: boolean }[]
  commits: number
}): string {
  const uncommitted = files.filter((file) => file.uncommitted).length
  return `${counted(files.length, 'changed file')}, ${counted(commits, 'commit')}${uncommitted > 0 ? `, ${uncommitted} uncommitted` : ''}`
}

export function lossOf({ unkept }: { unkept: string[] }): string {
  // A lone file such as `.env` is more often missed than a folder of build output.
  const filesFirst = unkept.toSorted((a, b) => Number(a.endsWith('/')) - Number(b.endsWith('/')))
  return unkept.length > 0
    ? `Removing it deletes for good what git does not follow: ${someOf(filesFirst, 20)}.`
    : ''
}
