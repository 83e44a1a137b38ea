import { someOf } from '#core/text/lists'
import { messageOf } from '#core/text/message-of'
import type { Chat } from '../../../chats/chat'
import type { ChatCommand, InChat } from '../../../chats/command'
import type { Turn } from '../../../chats/turn'
import { isMerging } from '../../../git/worktrees/review'
import { conflictsOf, finishUpdate, updateFromBase } from '../../../git/worktrees/updating'
import { whileIdle } from '../../../chats/idle-trees'
import { worktreeNewsOf } from '../moving'
import { treeOf, type WithWorktrees } from '../worktrees'
import { commitMessageFor } from './commit-message'
import { instruct } from '../../../chats/instructing'
import { branchReviewOf } from './stored'

async function takeInBase(context: InChat<WithWorktrees>, mayConflict: boolean) {
  const { chat, worktrees } = context
  const seen = await worktrees.review(chat)
  if (seen.behind === 0 && !seen.isMerging) throw new Error(`${seen.name} has all of ${seen.base} already.`)
  const message = seen.isDirty && !seen.isMerging ? await commitMessageFor(context, seen.after) : ''
  return worktrees.change(chat.projectId, () =>
    whileIdle(context, chat, [treeOf(chat)], async () => {
      const [opened, now] = await Promise.all([worktrees.open(chat), worktrees.review(chat)])
      if (now.after !== seen.after) throw new Error(`${now.name} has changed meanwhile. Try again.`)
      const conflicts = await conflictsOf(opened, now)
      if (conflicts.length > 0 && !mayConflict)
        throw new Error(
          `${now.name} conflicts with ${now.base} in ${someOf(conflicts)}. Resolve that with the agent.`,
        )
      if (now.isMerging && conflicts.length === 0) await finishUpdate(opened)
      const notes = now.isMerging ? [] : await updateFromBase(opened, now, { message, conflicts })
      context.chats.emit('filesChanged')
      worktrees.forgetReviews()
      return { ...now, conflicts, notes }
    }),
  )
}

/** With `resolve`, conflicts are left in the files for the agent. */
export const update: ChatCommand<WithWorktrees> = {
  name: 'worktree-update',
  async run(context, argument) {
    const { chat } = context
    const { name, base, conflicts, notes } = await takeInBase(context, argument === 'resolve')
    if (conflicts.length === 0) {
      worktreeNewsOf(chat.stored).save({
        worktreeNews: `The user merged ${base} into this branch. Read files again before you edit them.`,
      })
      return { message: [`Updated ${name} from ${base}.`, ...notes].join(' ') }
    }
    branchReviewOf(chat.stored).save({ isResolving: true })
    const request = [
      `${base} is being merged into this branch, and these files conflict:`,
      conflicts.map((path) => `- ${path}`).join('\n'),
      'Edit them so that the intent of both sides is kept and no conflict marker is left. Do not commit or abort: the merge is committed when you are done.',
    ]
    await instruct(context, chat, request.join('\n\n'))
    return { message: notes.join(' ') || undefined }
  },
}

/** After a turn that went through. Gives text for the agent if markers are left. */
export async function finishResolving(
  { worktrees }: WithWorktrees,
  chat: Chat,
  turn: Turn,
): Promise<string | void> {
  const stored = branchReviewOf(chat.stored)
  if (!stored.data.isResolving) return
  try {
    if (chat.worktree && isMerging(chat.worktree)) {
      const [opened, now] = await Promise.all([worktrees.open(chat), worktrees.review(chat)])
      const left = await conflictsOf(opened, now)
      if (left.length > 0) {
        turn.note(`Conflict markers are left in ${someOf(left)}, so the merge stays open.`)
        return turn.timesSentBack === 0
          ? `Conflict markers are left in ${someOf(left, 50)}. Resolve them.`
          : undefined
      }
      await finishUpdate(opened)
      turn.note(`The merge of ${now.base} is committed.`)
    }
    stored.saveOrHold({ isResolving: undefined })
  } catch (error) {
    turn.note(`The merge stays open. ${messageOf(error)}`)
  }
}
