import type { WorktreeReview, WorktreeStanding } from '../protocol/worktree-calls'
import type { PassResult } from '../rules/passes'
import { counted } from '../text/numbers'

// What a branch's review says and offers, in the same words in every view.

/** What the chat shows as `working` meanwhile. */
export const runningChecks = 'Running the checks'
export const pushingBranch = 'Pushing the branch'

export const checkWords: Record<PassResult['outcome'], string> = {
  passed: 'passed',
  failed: 'failed',
  stopped: 'was stopped',
  unaccepted: 'is not accepted',
  due: 'has not run',
}

export const distanceOf = ({ commits, behind, base }: WorktreeReview) =>
  `${counted(commits, 'commit')} ahead of ${base}, ${behind} behind`

export function conflictWords({ base, isMerging }: WorktreeReview, { conflicts }: WorktreeStanding): string {
  const files = counted(conflicts.length, 'file')
  if (isMerging)
    return `The merge of ${base} is open${conflicts.length > 0 ? `, with markers in ${files}` : ''}`
  return conflicts.length > 0 ? `Conflicts with ${base} in ${files}` : 'No conflicts'
}

export function verdictOf({ rules, violations }: Pick<WorktreeStanding, 'rules' | 'violations'>): string {
  if (violations.length > 0) return counted(violations.length, 'violation')
  return rules === 0 ? 'No rule checks these files' : `Keeps the ${counted(rules, 'rule')} with checks`
}

/** What a merge has to be confirmed over. */
export function objectionsOf({
  checks,
  violations,
}: Pick<WorktreeStanding, 'checks' | 'violations'>): string[] {
  return [
    ...checks
      .filter(({ outcome }) => outcome !== 'passed')
      .map((each) => `${each.command} ${checkWords[each.outcome]}`),
    ...new Set(
      violations.map(({ rule, line }) => `"${rule}" ${line === 0 ? 'could not be checked' : 'is broken'}`),
    ),
  ]
}

export interface Step {
  label: string
  command: string
  argument?: string
}

/** The next steps short of merging and discarding, the most pressing first. */
export function stepsFor(review: WorktreeReview, standing: WorktreeStanding, comments: number): Step[] {
  const { conflicts, checks, violations } = standing
  const has = (outcome: PassResult['outcome']) => checks.some((each) => each.outcome === outcome)
  const unaccepted = checks.filter(({ outcome }) => outcome === 'unaccepted').map(({ command }) => command)
  const steps: (Step | false)[] = [
    comments > 0 && {
      label: `Send ${counted(comments, 'comment')} to the agent`,
      command: 'worktree-send-comments',
    },
    conflicts.length > 0 && {
      label: 'Resolve with the agent',
      command: 'worktree-update',
      argument: 'resolve',
    },
    conflicts.length === 0 &&
      (review.isMerging || review.behind > 0) && {
        label: review.isMerging ? 'Finish the update' : 'Update from base',
        command: 'worktree-update',
      },
    (has('failed') || violations.some(({ line }) => line > 0)) && {
      label: 'Mend with the agent',
      command: 'worktree-mend',
    },
    (has('due') || has('stopped') || has('failed')) && { label: 'Run the checks', command: 'worktree-check' },
    unaccepted.length > 0 && {
      label: `Accept and run: ${unaccepted.join(', ')}`,
      command: 'worktree-check',
      argument: JSON.stringify(unaccepted),
    },
    review.files.length > 0 && { label: 'Review with another agent', command: 'worktree-second-review' },
  ]
  return steps.filter((step) => step !== false)
}
