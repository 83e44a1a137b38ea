import { fenced } from '#core/chat/fences'
import type { CommandResult } from '#core/protocol/chat-calls'
import { OfferAnswer, type CommandOffer, type JobKind } from '#core/protocol/worktree-jobs'
import { visible } from '#core/text/visible'
import type { ChatCommand, InChat } from '../../../chats/command'
import { jsonArgument } from '../../../chats/commands/json-argument'
import { treeOf, type WithWorktrees } from '../worktrees'

type Context = InChat<WithWorktrees>

async function begin({ chat, worktrees, settings }: Context, kind: JobKind): Promise<CommandResult | void> {
  const { projectId } = chat
  const { repository, worktree } = await worktrees.open(chat)
  const place = { projectId, repository, tree: worktree.path }
  if (kind === 'setup') return worktrees.jobs.setUp(place)
  const command = settings.get('worktrees.run', projectId)?.trim()
  if (!command)
    throw new Error('Nothing says how to run this project. Set worktrees.run in Settings, under Project.')
  return worktrees.jobs.start(place, command)
}

function ask({ kind, command, source }: CommandOffer): CommandResult {
  const option = (label: string, accept: boolean) => ({
    label,
    argument: JSON.stringify({ kind, command, accept }),
  })
  const what = kind === 'setup' ? 'set worktrees up' : 'run a worktree'
  return {
    pick: {
      title: `Use this command, from ${source}, to ${what}?`,
      command: 'worktree-offer',
      options: [option(`Yes: ${visible(command).replaceAll('\n', ' ⏎ ')}`, true), option('No', false)],
    },
  }
}

/** With `stop`, it stops the job or dismisses what is left of it. With `log`, it shows all of its output. */
function jobCommand(kind: JobKind, title: string): ChatCommand<WithWorktrees> {
  return {
    name: `worktree-${kind}`,
    menu: [{ title }],
    run(context, argument) {
      const { chat, worktrees } = context
      const [tree, { jobs }] = [treeOf(chat), worktrees]
      if (argument === 'stop') return jobs.dismiss(tree, kind)
      if (argument === 'log') {
        const output = jobs.of(tree)?.[kind]?.output ?? jobs.shown(tree)[kind]?.output
        return output
          ? { markdown: `# Output\n\n${fenced(output.trimEnd())}` }
          : { message: 'It has no output.' }
      }
      if (argument !== '') throw new Error(`"${argument}" is not understood. Give stop, log or nothing.`)
      const offer = jobs.offerFor(chat.projectId, kind, { again: true })
      return offer ? ask(offer) : begin(context, kind)
    },
  }
}

const answerOffer: ChatCommand<WithWorktrees> = {
  name: 'worktree-offer',
  async run(context, argument) {
    const { chat, worktrees, settings } = context
    const { accept, ...offer } = jsonArgument(OfferAnswer, argument)
    worktrees.jobs.answer(chat.projectId, offer, accept)
    if (!accept && (offer.kind === 'setup' || !settings.get('worktrees.run', chat.projectId))) return
    if (offer.kind === 'setup') await worktrees.jobs.of(treeOf(chat))?.setup?.stop()
    await begin(context, offer.kind)
  },
}

export const jobCommands = [
  jobCommand('setup', 'Set the worktree up again'),
  jobCommand('run', 'Run the worktree'),
  answerOffer,
]
