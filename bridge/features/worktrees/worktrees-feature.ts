import { limits, refuseOver } from '#core/protocol/limits'
import type { Chat } from '../../chats/chat'
import { bindCommands } from '../../chats/command'
import type { Feature } from '../../chats/feature'
import { toolsFor } from '../../mcp/tool'
import type { BranchNeeds } from '../../rules/branch-verdict'
import { worktreeNewsOf } from './moving'
import { commentsIn } from './review/comments'
import { commitMessageFor } from './review/commit-message'
import { reviewCommands } from './review/review-commands'
import { handOverFindings } from './review/second-review'
import { standingOf } from './review/standing'
import { finishResolving } from './review/updating'
import { jobCommands } from './running/job-commands'
import { waitForSetUp } from './running/waiting'
import { worktreeCommands } from './worktree-commands'
import { removeFinished, wentOn, worktreeTool } from './worktree-tool'
import { Worktrees } from './worktrees'

/** Chats that work on a branch in a folder of its own, and the review, merge or discarding of that work. */
export function worktreesFeature(given: BranchNeeds): Feature {
  const [{ chats }, worktrees] = [given, new Worktrees(given)]
  const needs = { ...given, worktrees }
  return {
    commands: bindCommands(needs, [...worktreeCommands, ...jobCommands, ...reviewCommands]),
    tools: toolsFor([worktreeTool], (chat: Chat) => ({ chat, needs })),
    handlers: {
      'chat.worktree': ({ id, recent }) => worktrees.review(chats.get(id), { recent }),
      'chat.worktreeStanding': async ({ id, run, ...trees }) => {
        const chat = chats.get(id)
        return standingOf({ ...needs, chat }, await worktrees.reviewOf(chat, trees), run ? 'due' : 'none')
      },
      'chat.worktreeMessage': ({ id, after }) => commitMessageFor({ ...needs, chat: chats.get(id) }, after),
      'chat.worktreeDiff': ({ id, ...file }) => worktrees.diff(chats.get(id), file),
      'tickets.createChat': async ({ projectId, ticketId, draft, worktreeFor }) => {
        refuseOver(limits.messageBytes, Buffer.byteLength(draft), 'This ticket')
        const folder =
          worktreeFor !== undefined &&
          worktrees.fieldsFor(projectId, await worktrees.createFor(projectId, worktreeFor))
        const chat = chats.create(projectId, { fields: { ticket: ticketId, ...folder } })
        chat.editDraft('', draft)
        // The draft counts as typed: its CLI starts while the person reads it.
        given.turns.warm(chat)
        await chat.file.save()
        return chats.summarize(chat.stored)
      },
    },
    launch: {
      options: (chat) => ({
        environment: worktrees.jobs.environmentOf(chat.project.path, chat.worktree ?? ''),
      }),
    },
    // A `guard` runs before changes are recorded, so what the set-up writes is not taken for the agent's.
    tool: { guard: (chat, use) => waitForSetUp(worktrees.jobs, chat, use) },
    turn: {
      context(chat, { message }) {
        if (message?.typed) wentOn.delete(chat)
        return worktreeNewsOf(chat.stored).data.worktreeNews
      },
      async afterTurn(chat, turn, { outcome }) {
        const stored = worktreeNewsOf(chat.stored)
        if (turn.hasOutput && stored.data.worktreeNews) stored.saveOrHold({ worktreeNews: undefined })
        await removeFinished(needs, chat, turn)
        if (outcome !== 'done') return
        await handOverFindings(needs, chat, turn)
        return finishResolving(needs, chat, turn)
      },
      ended(chat) {
        // So that the review opens at once.
        if (chat.worktree) worktrees.review(chat).catch(() => {})
      },
    },
    view: {
      state(chat) {
        const tree = chat.worktree
        return tree
          ? { inWorktree: true, worktreeJobs: worktrees.jobs.shown(tree), branchComments: commentsIn(chat) }
          : {}
      },
    },
    stop: () => worktrees.jobs.endAll(),
  }
}
