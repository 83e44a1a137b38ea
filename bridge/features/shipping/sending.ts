import type { CommandResult } from '#core/protocol/chat-calls'
import { PullRequest, type PullRequestDecision } from '#core/protocol/shipping-calls'
import { isGitHub, linkToOpen } from '#core/worktrees/forges'
import { pushingBranch } from '#core/worktrees/steps'
import { inBackground } from '../../base/log'
import type { InChat } from '../../chats/command'
import { whileIdle } from '../../chats/idle-trees'
import { working } from '../../chats/working'
import { commitAll } from '../../git/worktrees/merge'
import { secondStep } from '../../rules/branch-verdict'
import type { WithBranches } from './branches'
import { judge } from './changes'
import { objectionsTo, outgoingOf, unsentWords, type Outgoing } from './drafting'
import { refresh } from './following'
import { createRequest, GhFailure } from './gh'
import { measure } from './measuring'
import { push } from './remotes'

type Context = InChat<WithBranches>

/** GitHub's, in characters. */
const [longestTitle, longestBody] = [256, 65_536]

/** Commits, pushes and opens the pull request. Over an objection, it asks once more. */
export function send(context: Context, decision: PullRequestDecision): Promise<CommandResult> {
  const { chat, branches } = context
  return working(chat, pushingBranch, async (stopped) => {
    const outgoing = await outgoingOf(context)
    const { opened, destination, changes, existing } = outgoing
    const words = { ...decision, title: decision.title.replace(/\s+/g, ' ').trim() }
    unsentWords.set(chat, { title: words.title, body: words.body, branch: destination.branch })
    if (words.title === '' && (!existing || changes.uncommitted.length > 0))
      throw new Error('Give it a title.')
    if (words.title.length > longestTitle || words.body.length > longestBody)
      throw new Error(
        `A title may have ${longestTitle} characters, and a description ${longestBody.toLocaleString('en')}.`,
      )
    refuseChanged(outgoing, decision.seen)
    const objections = objectionsTo(outgoing, await judge(context, chat.projectId, changes))
    const question = secondStep(decision, objections, 'Push anyway', 'Nothing was pushed')
    if (question) return question

    const [commit = '', tree = ''] = await whileIdle(context, chat, [opened.worktree.path], async () => {
      refuseChanged(await outgoingOf(context), decision.seen)
      if (changes.uncommitted.length > 0) await commitAll(opened, words.title, 'pushed', stopped)
      return (await changes.git.text(['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n')
    })
    await push(opened, destination, commit, stopped)
    branches.follow(chat, opened.worktree.path)
    branches.noteTicket(chat)
    const pushed = { tree, ref: `refs/remotes/${destination.from.name}/${destination.branch}` }
    branches.change(chat.stored, { pushed, remoteBase: destination.baseRef }, { base: destination.base })
    await measure(context, chat.stored)
    const message = await open(context, outgoing, words)
    unsentWords.delete(chat)
    return { message }
  })
}

function refuseChanged({ seen, destination }: Outgoing, shown: string): void {
  if (seen !== shown)
    throw new Error(`${destination.branch} has changed since the draft was made. Look again.`)
}

/** Gives what to tell the person. */
async function open(
  context: Context,
  { opened, destination, existing }: Outgoing,
  words: PullRequestDecision,
) {
  const { chat, branches } = context
  const { branch, base, from, into } = destination
  const pushed = `Pushed ${branch} to ${from.name}.`
  const follow = (url: string) => {
    const number = Number(url.split('/').at(-1))
    const pullRequest = PullRequest.parse({ number, url, state: 'open', failedChecks: 0, comments: 0 })
    branches.change(chat.stored, {}, { pullRequest, link: undefined })
    inBackground('Looking at a pull request', refresh(context, chat.stored))
    return number
  }
  if (existing) return `Pushed ${branch} to pull request #${follow(existing.url)}.`
  if (!from.forge) return `${pushed} That remote has no pages, so there is no pull request to open.`
  try {
    const { url, isNew } = await createRequest(opened.repository, destination, words)
    return isNew
      ? `Opened pull request #${follow(url)}: ${url}`
      : `${pushed} It has pull request #${follow(url)} already, whose title and description were left alone: ${url}`
  } catch (error) {
    if (!(error instanceof GhFailure)) throw error
    const link = linkToOpen(from.forge, into.forge ?? from.forge, branch, base)
    branches.change(chat.stored, {}, { link })
    if (error.kind === 'failed')
      throw new Error(`${pushed} No pull request was opened. ${error.message}`, { cause: error })
    const why = error.kind === 'other forge' ? `gh is not logged in to ${from.forge.host}.` : error.message
    return [pushed, isGitHub(from.forge) && why, `Open the pull request at ${link}`].filter(Boolean).join(' ')
  }
}
