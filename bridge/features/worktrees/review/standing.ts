import { once } from 'node:events'
import type { WorktreeReview, WorktreeStanding } from '#core/protocol/worktree-calls'
import { pathsOf } from '#core/rules/violations'
import type { InChat } from '../../../chats/command'
import { whileChecking } from '../../../chats/working'
import { conflictsOf } from '../../../git/worktrees/updating'
import { verdictOn } from '../../../rules/branch-verdict'
import type { WithWorktrees } from '../worktrees'

type Context = InChat<WithWorktrees>

/** Which checks are run first: none, those with no result for this tree, or all that have not passed. */
type ChecksToRun = 'none' | 'due' | 'unpassed'

export async function standingOf(
  context: Context,
  review: WorktreeReview,
  run: ChecksToRun = 'none',
): Promise<WorktreeStanding> {
  const { chat, worktrees, maps } = context
  const opened = await worktrees.open(chat)
  const [conflicts, verdict, checks] = await Promise.all([
    review.behind > 0 ? conflictsOf(opened, review) : [],
    verdictOn(context, chat.projectId, opened.repository.in(opened.worktree.path), review),
    checksOn(context, opened.worktree.path, review, run),
  ])
  const ticket = maps.of(chat.projectId).ticket(chat.field('ticket'))
  return {
    conflicts,
    ...verdict,
    checks,
    ticket: ticket && { id: ticket.id, name: ticket.name, criteria: ticket.criteria },
  }
}

async function checksOn(
  { chat, rules, worktrees }: Context,
  tree: string,
  { files }: WorktreeReview,
  run: ChecksToRun,
) {
  const wanted = { projectId: chat.projectId, tree, changed: files.flatMap(pathsOf) }
  const known = await rules.passes.beforeMerge({ ...wanted, run: false })
  const outcomes = { none: [], due: ['due', 'stopped'], unpassed: ['due', 'stopped', 'failed'] }[run]
  if (!known.some(({ outcome }) => outcomes.some((each) => each === outcome))) return known
  return whileChecking(chat, async (signal) => {
    await Promise.race([worktrees.jobs.of(tree)?.setup?.ended, once(signal, 'abort')])
    return rules.passes.beforeMerge({ ...wanted, run: true, signal })
  })
}
