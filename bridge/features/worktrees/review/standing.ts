import { once } from 'node:events'
import { runningChecks } from '#core/worktrees/steps'
import type { WorktreeReview, WorktreeStanding } from '#core/protocol/worktree-calls'
import { checksOf, describeCheck } from '#core/rules/checks'
import { pathsOf } from '#core/rules/violations'
import type { Chat } from '../../../chats/chat'
import type { InChat } from '../../../chats/command'
import type { Opened } from '../../../git/worktrees/repository'
import { conflictsOf } from '../../../git/worktrees/updating'
import { changesSince } from '../../../rules/checks/changes-since'
import type { WithWorktrees } from '../worktrees'

type Context = InChat<WithWorktrees>

const running = new WeakMap<Chat, AbortController>()

export const stopChecks = (chat: Chat) => running.get(chat)?.abort()

/** Which checks are run first: none, those with no result for this tree, or all that have not passed. */
type Run = 'none' | 'due' | 'unpassed'

export async function standingOf(
  context: Context,
  review: WorktreeReview,
  run: Run = 'none',
): Promise<WorktreeStanding> {
  const { chat, worktrees, maps } = context
  const opened = await worktrees.open(chat)
  const [conflicts, verdict, checks] = await Promise.all([
    review.behind > 0 ? conflictsOf(opened, review) : [],
    verdictOn(context, opened, review),
    checksOn(context, opened.worktree.path, review, run),
  ])
  const ticket = maps.of(chat.projectId).read(chat.field('ticket') ?? '')
  return {
    conflicts,
    ...verdict,
    checks,
    ticket:
      ticket?.kind === 'ticket' ? { id: ticket.id, name: ticket.name, criteria: ticket.criteria } : undefined,
  }
}

async function verdictOn(
  { chat, maps, rules }: Context,
  { repository, worktree }: Opened,
  review: WorktreeReview,
) {
  const { heads } = maps.of(chat.projectId)
  const index = checksOf(heads)
  const covering = new Set(
    review.files.flatMap(pathsOf).flatMap((path) => index.at(path).map(({ ruleId }) => ruleId)),
  )
  if (covering.size === 0) return { rules: 0, violations: [] }
  const changes = await changesSince(repository.in(worktree.path), review.before, index)
  const { violations, failures } = await rules.checker.judge(worktree.path, index.rules, changes)
  const nameOf = (id: string) => heads.get('node', id)?.name ?? id
  return {
    rules: covering.size,
    violations: [
      ...violations.map(({ ruleId, path, line, check }) => ({
        rule: nameOf(ruleId),
        path,
        line,
        message: describeCheck(check),
      })),
      ...failures.map(({ ruleId, path, reason }) => ({
        rule: nameOf(ruleId),
        path,
        line: 0,
        message: reason,
      })),
    ],
  }
}

async function checksOn(
  { chat, rules, worktrees }: Context,
  tree: string,
  { files }: WorktreeReview,
  run: Run,
) {
  const wanted = { projectId: chat.projectId, tree, changed: files.flatMap(pathsOf) }
  const known = await rules.passes.beforeMerge({ ...wanted, run: false })
  const outcomes = { none: [], due: ['due', 'stopped'], unpassed: ['due', 'stopped', 'failed'] }[run]
  if (!known.some(({ outcome }) => outcomes.some((each) => each === outcome))) return known
  if (chat.working) throw new Error(`Wait a moment: this chat is still ${chat.working.toLowerCase()}.`)
  const stopping = new AbortController()
  running.set(chat, stopping)
  chat.working = runningChecks
  chat.changed()
  try {
    await Promise.race([worktrees.jobs.of(tree)?.setup?.ended, once(stopping.signal, 'abort')])
    return await rules.passes.beforeMerge({ ...wanted, run: true, signal: stopping.signal })
  } finally {
    chat.working = undefined
    chat.changed()
  }
}
