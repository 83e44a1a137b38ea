import { PullRequestDecision } from '#core/protocol/shipping-calls'
import { requestFacts, requestSteps } from '#core/worktrees/work'
import type { ChatCommand } from '../../chats/command'
import { jsonArgument } from '../../chats/commands/json-argument'
import { stopWorking, working } from '../../chats/working'
import { branchOf, type WithBranches } from './branches'
import { refresh, sendFeedback } from './following'
import { measure } from './measuring'
import { send } from './sending'

const pullRequest: ChatCommand<WithBranches> = {
  name: 'pull-request',
  menu: [{ title: 'Pull request…' }],
  /** The argument is a decision, or else the title to draft one with. */
  run: (context, argument) =>
    argument.startsWith('{"seen":')
      ? send(context, jsonArgument(PullRequestDecision, argument))
      : { openPullRequest: { title: argument || undefined } },
}

const stop: ChatCommand<WithBranches> = { name: 'pull-request-stop', run: ({ chat }) => stopWorking(chat) }

const feedback: ChatCommand<WithBranches> = {
  name: 'pull-request-feedback',
  async run(context) {
    const isSent = await working(context.chat, 'Reading the pull request', () => sendFeedback(context))
    return isSent ? {} : { message: 'There is no new comment or failed check.' }
  },
}

const status: ChatCommand<WithBranches> = {
  name: 'pull-request-status',
  /** With `steps`, it offers them, for a view that has no buttons. Any other argument is a step's command. */
  async run(context, argument) {
    const { chat, commands } = context
    if (argument.startsWith('pull-request')) return commands.run(chat, argument)
    await Promise.all([refresh(context, chat.stored), measure(context, chat.stored)])
    const work = branchOf(chat.stored)?.work
    if (argument !== 'steps' || !work?.pullRequest) return {}
    const facts = [...requestFacts(work.pullRequest).map(({ text }) => text), work.pullRequest.url].join(
      ' · ',
    )
    const options = requestSteps(work).map(({ label, command }) => ({ label, argument: command }))
    return options.length > 0 ? { pick: { title: facts, options } } : { message: facts }
  },
}

export const shippingCommands = [pullRequest, stop, feedback, status]
