import type { ExecFileException } from 'node:child_process'
import { z } from 'zod'
import type { CheckState, PullRequest } from '#core/protocol/shipping-calls'
import { outputOf } from '../../base/output-of'
import { withGitSettings } from '../../git/git'
import type { Repository } from '../../git/worktrees/repository'
import type { Destination } from './remotes'

export class GhFailure extends Error {
  constructor(
    readonly kind: 'missing' | 'no login' | 'other forge' | 'failed',
    message: string,
  ) {
    super(message)
  }
}

/** The person's own `gh`, with their login. It never prompts. */
function gh({ root, environment }: Repository, args: string[], input = ''): Promise<string> {
  // These would colour the JSON, log the token's requests, or point `gh` at another repository.
  const unset = { CLICOLOR_FORCE: '0', GH_FORCE_TTY: '', GH_DEBUG: '0', GH_REPO: '' }
  const quiet = { GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1' }
  const env = { ...withGitSettings(environment, { 'core.fsmonitor': 'false' }), ...unset, ...quiet }
  const options = { cwd: root, env, timeout: 60_000, maxBuffer: 64 * 1024 * 1024 }
  return outputOf('gh', args, options, input).catch((error: ExecFileException) =>
    Promise.reject(failureOf(error)),
  )
}

function failureOf({ code, killed, message, stderr = '' }: ExecFileException) {
  const said = String(stderr).trim()
  if (code === 'ENOENT') return new GhFailure('missing', "GitHub's gh was not found on PATH.")
  if (/none of the git remotes/.test(said)) return new GhFailure('other forge', said)
  if (code === 4 || /HTTP 401/.test(said))
    return new GhFailure('no login', 'gh is not logged in. Run "gh auth login".')
  return new GhFailure(
    'failed',
    killed ? 'gh got no answer within a minute.' : `gh failed: ${said || message}`,
  )
}

/** Gives its address, or that of the one which the branch has already. With `--head`, `gh` neither pushes nor forks. */
export async function createRequest(
  repository: Repository,
  { branch, base, from, into }: Destination,
  { title, body, isDraft }: { title: string; body: string; isDraft?: boolean },
): Promise<{ url: string; isNew: boolean }> {
  const head = from.forge && from.forge.page !== into.forge?.page ? `${from.forge.owner}:${branch}` : branch
  const args = [
    `--head=${head}`,
    `--base=${base}`,
    `--title=${title}`,
    '--body-file=-',
    ...(isDraft ? ['--draft'] : []),
  ]
  try {
    const printed = await gh(repository, ['pr', 'create', ...args], body)
    return { url: printed.trim().split('\n').at(-1) ?? '', isNew: true }
  } catch (error) {
    const url = error instanceof GhFailure && /already exists:\s+(http\S+)/.exec(error.message)?.[1]
    if (!url) throw error
    return { url, isNew: false }
  }
}

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '')
const Comment = z.object({
  id: z.string(),
  author: z.object({ login: text }).nullish(),
  authorAssociation: text,
  body: text,
  isMinimized: z.boolean().optional(),
})
/** A check run has the first five fields, and a commit status the rest. */
const Check = z.object({
  name: text,
  workflowName: text,
  conclusion: text,
  detailsUrl: text,
  startedAt: text,
  context: text,
  state: text,
  targetUrl: text,
})
const Viewed = z.object({
  number: z.number(),
  state: z.enum(['OPEN', 'MERGED', 'CLOSED']),
  isDraft: z.boolean(),
  reviewDecision: text,
  headRefOid: text,
  mergeCommit: z.object({ oid: z.string() }).nullish(),
  statusCheckRollup: z.array(Check).nullish(),
  reviews: z.array(Comment.extend({ state: text })).nullish(),
  comments: z.array(Comment).nullish(),
})
const Threads = z.array(
  z.object({
    isResolved: z.boolean(),
    path: z.string(),
    line: z.number().nullish(),
    comments: z.object({ nodes: z.array(Comment) }),
  }),
)
const threadsQuery = `query ReviewThreads($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(last: 100) { nodes {
    isResolved path line comments(last: 30) { nodes { id author { login } authorAssociation body isMinimized } }
  } } } }
}`

export interface RequestNews {
  request: Pick<PullRequest, 'number' | 'url' | 'state' | 'decision'>
  mergeCommit?: string
  checks: { id: string; name: string; url: string; state: CheckState }[]
  /** Less those that were resolved or hidden. */
  comments: (z.output<typeof Comment> & { place?: string })[]
}

function apiOf(url: string) {
  const { hostname, pathname } = new URL(url)
  const [, owner = '', name = ''] = pathname.split('/')
  return { api: ['api', `--hostname=${hostname}`], owner, name }
}

export async function viewRequest(repository: Repository, url: string): Promise<RequestNews> {
  const printed = await gh(repository, [
    'pr',
    'view',
    `--json=${Object.keys(Viewed.shape).join()}`,
    '--',
    url,
  ])
  const { number, state, isDraft, reviewDecision, ...viewed } = Viewed.parse(JSON.parse(printed))
  const reviews = (viewed.reviews ?? []).filter((review) => !['PENDING', 'DISMISSED'].includes(review.state))
  // Every comment on a line belongs to a review.
  const onLines = state === 'OPEN' && reviews.length > 0 ? await lineComments(repository, url, number) : []
  return {
    request: {
      number,
      url,
      state: state === 'OPEN' ? (isDraft ? 'draft' : 'open') : state === 'MERGED' ? 'merged' : 'closed',
      decision:
        reviewDecision === 'APPROVED'
          ? 'approved'
          : reviewDecision === 'CHANGES_REQUESTED'
            ? 'changes requested'
            : undefined,
    },
    mergeCommit: viewed.mergeCommit?.oid,
    checks: latestOf(viewed.statusCheckRollup ?? [], viewed.headRefOid),
    comments: [...reviews, ...(viewed.comments ?? []), ...onLines].filter(
      ({ body, isMinimized }) => body.trim() && !isMinimized,
    ),
  }
}

/** A check that was run again is listed once for each run. */
function latestOf(checks: z.output<typeof Check>[], commit: string): RequestNews['checks'] {
  const runs = checks
    .toSorted((a, b) => a.startedAt.localeCompare(b.startedAt))
    .map((check) => {
      const name = [check.workflowName, check.name || check.context].filter(Boolean).join(' / ')
      const [url, word] = [check.detailsUrl || check.targetUrl, check.conclusion || check.state]
      const state: CheckState = /^(SUCCESS|SKIPPED|NEUTRAL)$/.test(word)
        ? 'passed'
        : /^(|PENDING|EXPECTED|STALE)$/.test(word)
          ? 'pending'
          : 'failed'
      return { id: `${commit} ${name} ${url}`, name, url, state }
    })
  return [...new Map(runs.map((run) => [run.name, run])).values()]
}

async function lineComments(repository: Repository, url: string, number: number) {
  const { api, owner, name } = apiOf(url)
  const input = JSON.stringify({ query: threadsQuery, variables: { owner, name, number } })
  const nodes = '--jq=.data.repository.pullRequest.reviewThreads.nodes'
  const threads = Threads.parse(
    JSON.parse(await gh(repository, [...api, 'graphql', '--input=-', nodes], input)),
  )
  return threads
    .filter(({ isResolved }) => !isResolved)
    .flatMap(({ path, line, comments }) =>
      comments.nodes.map((comment) => ({ ...comment, place: line ? `${path}:${line}` : path })),
    )
}

/** Only GitHub Actions keeps its logs where `gh` can read them. */
export async function jobLog(
  repository: Repository,
  requestUrl: string,
  checkUrl: string,
): Promise<string | undefined> {
  const job = /\/actions\/runs\/\d+\/job\/(\d+)/.exec(checkUrl)?.[1]
  if (!job) return undefined
  const { api, owner, name } = apiOf(requestUrl)
  const args = [...api, `repos/${owner}/${name}/actions/jobs/${job}/logs`]
  // A recent gh prints a log with colours only with this flag, which an older one does not know.
  const flag = '--allow-escape-sequences'
  return gh(repository, args).catch((error: GhFailure) => {
    if (!error.message.includes(flag)) throw error
    return gh(repository, [...args, flag])
  })
}
