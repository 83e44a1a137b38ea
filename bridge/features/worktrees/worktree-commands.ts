import type { z } from 'zod'
import { minuteOf } from '#core/chat/time'
import { contentsOf, lossOf } from '#core/worktrees/words'
import { WorktreeDecision } from '#core/protocol/worktree-calls'
import { discarded, restore } from '../../git/worktrees/removal'
import { jsonArgument } from '../../chats/commands/json-argument'
import { nameOf, repositoryOf, type Worktree } from '../../git/worktrees/repository'
import { worktreesFolder } from '../../projects/vibing-folder'
import { displayPath } from '../../base/paths'
import {
  refuseWhileResponding,
  type ChatCommand,
  type Command,
  type ProjectCommand,
  type InProject,
} from '../../chats/command'
import { moveChat, worktreeNewsOf } from './moving'
import { discardWorktree, mergeWorktree } from './finishing'
import { refuseWhileAtWork } from '../../chats/idle-trees'
import { treeOf, type WithWorktrees } from './worktrees'

function startChatIn({ chats, worktrees, projectId }: InProject<WithWorktrees>, worktree: Worktree): string {
  return chats.create(projectId, { fields: worktrees.fieldsFor(projectId, worktree) }).id
}

const create: ProjectCommand<WithWorktrees> = {
  name: 'worktree-new',
  needsChat: false,
  listMenu: [
    {
      title: 'Chat in a new worktree…',
      input: {
        label: 'Branch',
        hint: 'A new branch, from your last commit, in a folder of its own. Left empty, a name is made up.',
        submit: 'Start chat',
      },
    },
  ],
  async run(context, name) {
    return { openChat: startChatIn(context, await context.worktrees.create(context.projectId, name)) }
  },
}

const attach: ProjectCommand<WithWorktrees> = {
  name: 'worktree-attach',
  needsChat: false,
  menu: [{ title: 'Attach to a worktree…' }],
  listMenu: [{ title: 'Chat in an existing worktree…' }],
  /** Moves the chat that it is run from. With none, starts one. */
  async run(context, name) {
    const { chat, worktrees, projectId } = context
    if (chat) refuseWhileResponding(chat, 'move this chat')
    if (name === '') {
      const repository = await repositoryOf(context, projectId)
      const current = chat ? (chat.worktree ?? chat.cwd) : repository.root
      const options = (await repository.worktrees())
        .filter(({ path }) => path !== current)
        .map((each) => ({
          argument: each.path,
          label: `${nameOf(each)} (${each.isMain ? "the project's own folder" : displayPath(repository.root, each.path)})`,
        }))
      return options.length > 0
        ? { pick: { title: 'Worktrees', options } }
        : { message: 'This project has no worktrees yet.' }
    }
    const worktree = await worktrees.find(projectId, name, 'person')
    if (!chat) return { openChat: startChatIn(context, worktree) }
    moveChat(context.chats, chat, worktree.path)
    return { message: `This chat now works in ${nameOf(worktree)}.` }
  },
}

const diff: ChatCommand<WithWorktrees> = {
  name: 'worktree-diff',
  menu: [{ title: 'Review, merge or discard the worktree…' }],
  run({ chat }) {
    treeOf(chat)
    return { openWorktree: true }
  },
}

const decisionIn = (argument: string) =>
  argument.startsWith('{"seen":') ? jsonArgument(WorktreeDecision, argument) : undefined
const option = (label: string, decision: z.input<typeof WorktreeDecision>) => ({
  label,
  argument: JSON.stringify(decision),
})

const mergeCommand: ChatCommand<WithWorktrees> = {
  name: 'worktree-merge',
  /** The argument is a decision, or else the commit message to ask for one with. */
  async run(context, argument) {
    const decision = decisionIn(argument)
    if (decision) return mergeWorktree(context, decision)
    refuseWhileAtWork(context, context.chat, [context.chat.worktree ?? ''])
    const now = await context.worktrees.review(context.chat)
    const asked = { seen: now.after, message: argument }
    const options = [
      option('Merge, and keep the worktree', asked),
      option(`Merge, and remove the worktree. ${lossOf(now)}`.replace(/\. $/, ''), {
        ...asked,
        removing: now.unkept,
      }),
    ]
    return { pick: { title: `Merge ${now.name} into ${now.base}? ${contentsOf(now)}.`, options } }
  },
}

const discardCommand: ChatCommand<WithWorktrees> = {
  name: 'worktree-discard',
  async run(context, argument) {
    const decision = decisionIn(argument)
    if (decision) return discardWorktree(context, decision)
    refuseWhileAtWork(context, context.chat, [context.chat.worktree ?? ''])
    const now = await context.worktrees.review(context.chat)
    const title = `Discard ${now.name}? ${contentsOf(now)}. These can be restored. ${lossOf(now)}`.trim()
    return { pick: { title, options: [option('Discard', { seen: now.after, removing: now.unkept })] } }
  },
}

const restoreCommand: ProjectCommand<WithWorktrees> = {
  name: 'worktree-restore',
  needsChat: false,
  listMenu: [{ title: 'Restore a discarded worktree…' }],
  /** The argument is its ref, and perhaps the id of a chat to put back in it. */
  run: (context, argument) =>
    context.worktrees.change(context.projectId, async (repository) => {
      const all = await discarded(repository)
      const options = all.map(({ ref, name, at }) => ({
        argument: ref,
        label: `${name} (discarded ${minuteOf(at)})`,
      }))
      if (argument === '')
        return all.length > 0
          ? { pick: { title: 'Restore a worktree', options } }
          : { message: 'No worktree was discarded.' }

      const [ref, chatId = ''] = argument.split(' ')
      const kept = all.find((each) => each.ref === ref)
      if (!kept) throw new Error('That worktree was restored already.')
      const worktree = await restore(repository, kept, worktreesFolder(repository.root))
      await context.worktrees.jobs.setUp({ projectId: context.projectId, repository, tree: worktree.path })
      const message = `Restored ${nameOf(worktree)}.`
      if (!context.chats.library.find(chatId)) return { message, openChat: startChatIn(context, worktree) }
      const chat = context.chats.get(chatId)
      moveChat(context.chats, chat, worktree.path)
      context.chats.emit('restored', chat, kept.ref)
      worktreeNewsOf(chat.stored).save({ worktreeNews: undefined })
      return { message }
    }),
}

export const worktreeCommands: Command<WithWorktrees>[] = [
  create,
  attach,
  diff,
  mergeCommand,
  discardCommand,
  restoreCommand,
]
