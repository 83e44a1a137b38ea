import { createEffect, createMemo, createSignal, on } from 'solid-js'
import type { CommandResult } from '#core/protocol/chat-calls'
import type { WorktreeReview, WorktreeStanding } from '#core/protocol/worktree-calls'
import { messageOf } from '#core/text/message-of'
import type { ChatWithRunner } from '../command-runner'

export type Branch = ReturnType<typeof createBranch>

/** The chat's branch as the bridge last saw it: first its files, then what speaks for or against merging them. */
export function createBranch(chat: ChatWithRunner) {
  const [review, setReview] = createSignal<WorktreeReview>()
  const [standing, setStanding] = createSignal<WorktreeStanding>()
  const [problem, setProblem] = createSignal<string>()
  const [question, setQuestion] = createSignal<CommandResult['pick'] & { command: string }>()
  let looks = 0

  async function look(): Promise<void> {
    const turn = ++looks
    try {
      if (!review()) setReview(await chat.call('chat.worktree', { recent: true }))
      const now = await chat.call('chat.worktree', {})
      if (turn !== looks) return
      if (now.after !== review()?.after) setStanding()
      setReview(now)
      const found = await chat.call('chat.worktreeStanding', { before: now.before, after: now.after })
      if (turn === looks) setStanding(found)
    } catch (error) {
      if (turn === looks) setProblem(messageOf(error))
    }
  }

  /** A refusal or a question is shown in the review, which then looks at the branch again. */
  async function run(name: string, argument = ''): Promise<void> {
    setProblem()
    setQuestion()
    try {
      const { pick, ...result } = await chat.command(name, argument)
      setQuestion(pick && { ...pick, command: pick.command ?? name })
      chat.follow(result, name)
    } catch (error) {
      setProblem(messageOf(error))
    }
    if (chat.state()?.inWorktree) void look()
  }

  const activity = createMemo(() => chat.isLive() && (chat.isResponding() ? 'responding' : 'idle'))
  createEffect(on(activity, (now) => now && void look()))

  return {
    chat,
    review,
    standing,
    problem,
    question,
    dropQuestion: () => setQuestion(),
    comments: () => chat.state()?.branchComments ?? [],
    look,
    run,
  }
}
