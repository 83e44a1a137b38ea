import { objectionsOf } from '#core/worktrees/steps'
import { lossOf } from '#core/worktrees/words'
import type { WorktreeDecision, WorktreeReview } from '#core/protocol/worktree-calls'
import { messageOf } from '#core/text/message-of'
import type { CommandResult } from '#core/protocol/chat-calls'
import { merge } from '../../git/worktrees/merge'
import { discard, refuseLocked, removeBranch, removeFolder } from '../../git/worktrees/removal'
import { refOf, type Opened } from '../../git/worktrees/repository'
import { review } from '../../git/worktrees/review'
import { isInside } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import type { InChat } from '../../chats/command'
import { refuseWhileAtWork, whileIdle } from '../../chats/idle-trees'
import { secondStep } from '../../rules/branch-verdict'
import { moveChat, worktreeNewsOf } from './moving'
import type { Chats } from '../../chats/chats'
import { commitMessageFor } from './review/commit-message'
import { standingOf } from './review/standing'
import { branchReviewOf } from './review/stored'
import { treeOf, type WithWorktrees } from './worktrees'

export const keptHiddenEdits =
  'Some of its files held more than git shows, so it can be restored like a discarded one.'

/**
 * Ends the worktree's jobs and CLIs, so that nothing writes there, and reviews it again. Throws if removing it would
 * lose files that were not `shown`.
 */
export async function reviewBeforeRemoval(
  { sessions, worktrees }: WithWorktrees,
  opened: Opened,
  shown: string[],
): Promise<WorktreeReview> {
  refuseLocked(opened.worktree)
  await worktrees.jobs.end(opened.worktree.path)
  await sessions.end(({ launch }) => isInside(opened.worktree.path, launch.cwd))
  const now = await review(opened)
  const unseen = now.unkept.filter((path) => !shown.includes(path))
  if (unseen.length > 0) throw new Error(`${lossOf({ unkept: unseen })} Look at it again.`)
  return now
}

function refuseChanged({ name, after }: WorktreeReview, seen: string): void {
  if (after !== seen) throw new Error(`${name} has changed since you looked at it. Look again.`)
}

/**
 * Moves this chat back to the project's folder. Other chats in the worktree are not moved: they should not start
 * editing the project's own tree unasked.
 */
function leave(chats: Chats, chat: Chat, { repository, worktree }: Opened, news: string): void {
  moveChat(chats, chat, repository.root, worktree.path)
  branchReviewOf(chat.stored).save({ branchComments: undefined, isResolving: undefined })
  worktreeNewsOf(chat.stored).save({ worktreeNews: `${news} You now work in ${repository.root}.` })
}

/** Runs the checks that are due. Over any that does not pass, or a broken rule, it asks once more. */
export async function mergeWorktree(
  context: InChat<WithWorktrees>,
  decision: WorktreeDecision,
): Promise<CommandResult> {
  const { chat, worktrees } = context
  refuseWhileAtWork(context, chat, [treeOf(chat)])
  const now = await worktrees.review(chat)
  refuseChanged(now, decision.seen)
  const objections = objectionsOf(await standingOf(context, now, 'due'))
  const question = secondStep(decision, objections, 'Merge anyway', 'Nothing was merged')
  if (question) return question
  const message = decision.message.trim() || (now.isDirty ? await commitMessageFor(context, now.after) : '')
  return mergeNow(context, { ...decision, message })
}

function mergeNow(
  context: InChat<WithWorktrees>,
  { seen, removing, message }: WorktreeDecision,
): Promise<CommandResult> {
  const { chat, worktrees, chats } = context
  return worktrees.change(chat.projectId, async (repository) => {
    const opened = await worktrees.open(chat)
    const base = await repository.baseOf(opened.worktree)
    const target = (await repository.worktrees()).find(({ branch }) => branch === base)
    if (!target) throw new Error(`${base} is not checked out. Switch the project to it, then merge.`)

    return whileIdle(context, chat, [opened.worktree.path, target.path], async () => {
      const now = await review(opened)
      refuseChanged(now, seen)
      if (now.commits === 0 && !now.isDirty) throw new Error(`${now.name} has nothing that ${base} lacks.`)
      const notes = await merge(opened, now, target, message)
      chats.emit('filesChanged')
      worktrees.forgetReviews()
      const commit = (await repository.commitOf(refOf(base))) ?? ''
      chats.emit('merged', chat, { branch: now.name, base, commit })
      const merged = (ending: string) => ({
        isMerged: true,
        message: [`Merged ${now.name} into ${base}${ending}`, ...notes].join(' '),
      })
      if (!removing) return merged('.')
      try {
        const left = await reviewBeforeRemoval(context, opened, removing)
        if (left.isDirty || left.commits > 0) throw new Error('It holds work that is not merged.')
        if (await removeFolder(opened)) notes.push(keptHiddenEdits)
        await removeBranch(opened)
      } catch (error) {
        return merged(`, and kept the worktree. ${messageOf(error)}`)
      }
      leave(context.chats, chat, opened, `The user merged your work into ${base} and removed the worktree.`)
      return merged(', and removed the worktree.')
    })
  })
}

export function discardWorktree(
  context: InChat<WithWorktrees>,
  { seen, removing = [] }: WorktreeDecision,
): Promise<CommandResult> {
  const { chat, worktrees } = context
  return worktrees.change(chat.projectId, async () => {
    const opened = await worktrees.open(chat)
    return whileIdle(context, chat, [opened.worktree.path], async () => {
      const now = await reviewBeforeRemoval(context, opened, removing)
      refuseChanged(now, seen)
      const ref = await discard(opened)
      context.chats.emit('discarded', chat, ref)
      leave(
        context.chats,
        chat,
        opened,
        `The user discarded the worktree ${now.name}, with all that you changed in it.`,
      )
      return {
        message: `Discarded ${now.name}. It can be restored at any time.`,
        undo: { name: 'worktree-restore', argument: `${ref} ${chat.id}` },
      }
    })
  })
}
