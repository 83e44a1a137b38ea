import type { ChatSummary } from '../protocol/chat-calls'
import type { BranchWork, CheckState, PullRequest } from '../protocol/shipping-calls'
import { counted, figure } from '../text/numbers'
import type { Step } from './steps'

// What lists say of a chat's branch, in the same words in every view.

export interface WorkFact {
  text: string
  tone?: 'success' | 'danger' | 'warning' | 'violet'
}

const tones = { passed: 'success', failed: 'danger', pending: undefined } as const

export const isOpenRequest = (request: PullRequest | undefined): request is PullRequest =>
  request?.state === 'open' || request?.state === 'draft'

export const worstOf = (states: CheckState[]) =>
  (['failed', 'pending', 'passed'] as const).find((state) => states.includes(state))

export function requestFacts(request: PullRequest): WorkFact[] {
  const { number, state, ci, decision, comments } = request
  if (!isOpenRequest({ ...request }))
    return [{ text: `#${number} ${state}`, tone: state === 'merged' ? 'violet' : undefined }]
  const facts: (WorkFact | false | undefined)[] = [
    { text: `#${number} ${state}` },
    ci && { text: `CI ${ci === 'pending' ? 'running' : ci}`, tone: tones[ci] },
    decision && { text: decision, tone: decision === 'approved' ? 'success' : 'warning' },
    comments > 0 && { text: counted(comments, 'new comment'), tone: 'warning' },
  ]
  return facts.filter((fact) => !!fact)
}

export function workFacts({ files, added, removed, checks, pullRequest, merge }: BranchWork): WorkFact[] {
  const facts: (WorkFact | false | undefined)[] = [
    files > 0 && { text: `+${figure(added)} −${figure(removed)}` },
    !merge && checks && { text: `checks ${checks === 'pending' ? 'not run' : checks}`, tone: tones[checks] },
    ...(pullRequest ? requestFacts(pullRequest) : []),
    merge && pullRequest?.state !== 'merged' && { text: 'merged', tone: 'violet' },
  ]
  return facts.filter((fact) => !!fact)
}

/** One line, for a view without colours. */
export const workWords = ({ branch, work }: Pick<ChatSummary, 'branch' | 'work'>) =>
  [branch, ...(work ? workFacts(work) : []).map(({ text }) => text)].filter(Boolean).join(' · ')

export const overlapWords = ({ overlaps = [] }: BranchWork) =>
  overlaps.map(({ branch, paths, count }) => {
    const more = count > paths.length ? ` and ${count - paths.length} more` : ''
    return `${branch} also changes ${paths.join(', ')}${more}.`
  })

/** One that was pushed waits for others, until they answer. */
function needsPerson({ files, merge, pullRequest, link, isUnpushed }: BranchWork): boolean {
  if (files === 0 || merge) return false
  if (isUnpushed) return true
  if (!pullRequest) return !link
  const { comments, failedChecks, decision } = pullRequest
  return isOpenRequest(pullRequest) && (comments + failedChecks > 0 || decision === 'approved')
}

/** The latest chat of each branch on which no agent is at work, and whose next step is the person's. Oldest first. */
export function readyForReview(chats: ChatSummary[]): ChatSummary[] {
  const keyOf = ({ projectId, branch }: ChatSummary) => `${projectId} ${branch}`
  const onBranches = chats.filter(({ work }) => work && !work.merge).sort((a, b) => a.updatedAt - b.updatedAt)
  const busy = new Set(onBranches.filter(({ status }) => status !== 'idle' && status !== 'error').map(keyOf))
  const latest = new Map(onBranches.map((chat) => [keyOf(chat), chat]))
  return [...latest.values()].filter((chat) => !busy.has(keyOf(chat)) && chat.work && needsPerson(chat.work))
}

/** What can be done next about an open pull request. */
export function requestSteps({ pullRequest, isUnpushed }: BranchWork): Step[] {
  if (!isOpenRequest(pullRequest)) return []
  const { failedChecks, comments } = pullRequest
  const news = [
    failedChecks > 0 && counted(failedChecks, 'failed check'),
    comments > 0 && counted(comments, 'comment'),
  ].filter(Boolean)
  const steps: (Step | false | undefined)[] = [
    news.length > 0 && { label: `Send ${news.join(' and ')} to the agent`, command: 'pull-request-feedback' },
    isUnpushed && { label: 'Push the new work…', command: 'pull-request' },
  ]
  return steps.filter((step) => !!step)
}
