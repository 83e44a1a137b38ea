import { z } from 'zod'
import { checkWords, runningChecks, stepsFor, type Step } from '#core/worktrees/steps'
import { fenced } from '#core/chat/fences'
import type { ChatCommand, Command } from '../../../chats/command'
import { jsonArgument } from '../../../chats/commands/json-argument'
import { stopWorking } from '../../../chats/working'
import type { WithWorktrees } from '../worktrees'
import { commentCommands, commentsIn } from './comments'
import { instruct } from '../../../chats/instructing'
import { secondReview } from './second-review'
import { standingOf } from './standing'
import { update } from './updating'

const check: ChatCommand<WithWorktrees> = {
  name: 'worktree-check',
  /** The argument is `stop`, or a JSON list of the commands that the person has seen and accepts. */
  async run(context, argument) {
    const { chat, worktrees, rules } = context
    if (argument === 'stop') return stopWorking(chat)
    if (argument !== '') rules.passes.accept(chat.projectId, jsonArgument(z.array(z.string()), argument))
    const { checks } = await standingOf(context, await worktrees.review(chat), 'unpassed')
    return { message: checks.map(({ command, outcome }) => `${command} ${checkWords[outcome]}.`).join(' ') }
  },
}

const mend: ChatCommand<WithWorktrees> = {
  name: 'worktree-mend',
  async run(context) {
    const { checks, violations } = await standingOf(context, await context.worktrees.review(context.chat))
    const faults = [
      ...checks
        .filter(({ outcome }) => outcome === 'failed')
        .map(
          ({ command, ruleName, output }) =>
            `A check of the rule "${ruleName}" fails:\n${fenced(`$ ${command}\n${output}`)}`,
        ),
      ...violations
        .filter(({ line }) => line > 0)
        .slice(0, 50)
        .map(({ rule, path, line, message }) => `${path}:${line} breaks the rule "${rule}": ${message}`),
    ]
    if (faults.length === 0) return { message: 'No check fails on these files.' }
    await instruct(
      context,
      context.chat,
      ['Mend what keeps this branch from being merged.', ...faults].join('\n\n'),
    )
    return {}
  },
}

/** The review's buttons, for a view that has none. The argument is a step's command and then its own argument. */
const next: ChatCommand<WithWorktrees> = {
  name: 'worktree-next',
  async run(context, argument) {
    const { chat, worktrees, commands } = context
    const [, name, rest] = /^(worktree-\S+|pull-request) ?(.*)/s.exec(argument) ?? []
    if (name) {
      const result = await commands.run(chat, name, rest)
      return { ...result, pick: result.pick && { command: name, ...result.pick } }
    }
    const [review, { length: comments }] = [await worktrees.review(chat), commentsIn(chat)]
    const steps: Step[] = [
      ...(chat.working === runningChecks
        ? [{ label: 'Stop the checks', command: 'worktree-check', argument: 'stop' }]
        : []),
      ...stepsFor(review, await standingOf(context, review), comments),
      ...(comments > 0 ? [{ label: 'Remove a comment…', command: 'worktree-uncomment' }] : []),
      { label: 'Pull request…', command: 'pull-request' },
      { label: 'Merge…', command: 'worktree-merge' },
      { label: 'Discard…', command: 'worktree-discard' },
    ]
    const options = steps.map((step) => ({
      label: step.label,
      argument: `${step.command} ${step.argument ?? ''}`,
    }))
    return { pick: { title: `${review.name} → ${review.base}`, options } }
  },
}

export const reviewCommands: Command<WithWorktrees>[] = [
  ...commentCommands,
  update,
  secondReview,
  check,
  mend,
  next,
]
