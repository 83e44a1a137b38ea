import { once } from 'node:events'
import { runningChecks } from '#core/worktrees/steps'
import type { WorktreeReview, WorktreeStanding } from '#core/protocol/worktree-calls'
import { pathsOf } from '#core/rules/violations'
import type { Chat } from '../../../chats/chat'
import type { InChat } from '../../../chats/command'
import { conflictsOf } from '../../../git/worktrees/updating'
import { verdictOn } from '../../../rules/branch-verdict'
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
    verdictOn(
      context.rules.checker,
      maps.of(chat.projectId).heads,
      opened.repository.in(opened.worktree.path),
      review,
    ),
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
