import { z } from 'zod'
import { commentOn } from '#core/chat/diffs/diff-lines'
import type { CommandResult } from '#core/protocol/chat-calls'
import { limits, refuseOver } from '#core/protocol/limits'
import { Comment, Keep, Revert, Rewind, Unrevert } from '#core/protocol/undo-calls'
import { inBackground } from '../../base/log'
import { jsonArgument } from '../../chats/commands/json-argument'
import { namesIn } from '../../base/paths'
import { refuseWhileResponding, type ChatCommand, type ProjectCommand } from '../../chats/command'
import type { WithVerdicts } from './needs'
import { foldersIn } from './folders'
import { pickFor } from './revert/question'
import type { RevertOutcome } from './revert/reverting'
import { backOn, filesIn, reportOf } from './wording'

const reverting = () => import('./revert/reverting')

function resultOf({ id, left, checkedOut }: RevertOutcome, done: string, nothingToDo: string): CommandResult {
  if (id) return reportOf(done + backOn(checkedOut), left)
  const { message, markdown } = reportOf('Nothing was changed.', left)
  if (markdown) return { message, markdown }
  throw new Error(left.length > 0 ? `Nothing was changed: ${left.join(' ')}` : nothingToDo)
}

export const revert: ChatCommand<WithVerdicts> = {
  name: 'revert',
  run: ({ chat, ...needs }, argument) =>
    chat.inOrder(async () => {
      const changes = jsonArgument(Revert, argument)
      refuseWhileResponding(chat, 'revert')
      const outcome = await (await reverting()).revert(needs, chat, changes)
      if (outcome.question) return pickFor(outcome.question, 'revert', changes)
      const done = `Reverted ${changes.hunk === undefined ? '' : 'a hunk of '}${filesIn(outcome.files)}.`
      const undo = outcome.id
        ? { name: 'unrevert', argument: JSON.stringify({ revert: outcome.id }) }
        : undefined
      return { ...resultOf(outcome, done, 'All of that was kept or reverted already.'), undo }
    }),
}

export const unrevert: ProjectCommand<WithVerdicts> = {
  name: 'unrevert',
  needsChat: false,
  async run(context, argument) {
    const outcome = await (
      await reverting()
    ).unrevert(context, context.projectId, jsonArgument(Unrevert, argument))
    return resultOf(outcome, `Put ${filesIn(outcome.files)} back.`, 'Nothing of that is reverted.')
  },
}

export const keep: ChatCommand<WithVerdicts> = {
  name: 'keep',
  async run({ chat, ...needs }, argument) {
    const { isKept, ...changes } = jsonArgument(Keep, argument)
    await (await reverting()).keep(needs, chat, changes, isKept)
  },
}

export const comment: ChatCommand<WithVerdicts> = {
  name: 'comment',
  run({ chat }, argument) {
    const { file, lines, text } = jsonArgument(Comment, argument)
    const draft = [chat.draft, commentOn(file, lines, text)].filter(Boolean).join('\n\n')
    refuseOver(limits.messageBytes, Buffer.byteLength(draft), 'With this comment, the message')
    chat.editDraft(chat.draft, draft)
    return chat.file.save()
  },
}

export const rewind: ChatCommand<WithVerdicts> = {
  name: 'rewind',
  slash: { usage: '', about: 'Go back to before a message: code, conversation or both' },
  menu: [{ title: 'Rewind to an earlier message…' }],
  async run({ chat, ...needs }, argument) {
    const rewinding = await import('./rewind/rewinding')
    if (argument === '') return rewinding.pickMessage(chat)
    if (!argument.startsWith('{')) throw new Error('Send /rewind on its own, then choose a message.')
    return chat.inOrder(() => rewinding.rewind(needs, chat, jsonArgument(Rewind, argument)))
  },
}

export const unrewind: ProjectCommand<WithVerdicts> = {
  name: 'unrewind',
  needsChat: false,
  menu: [{ title: 'Get back rewound turns…' }],
  async run(context, argument) {
    const restoring = await import('./rewind/restoring')
    if (argument === '' && context.chat) return restoring.pickRewind(context.chat)
    const { chatId, id } = jsonArgument(z.object({ chatId: z.string(), id: z.uuid() }), argument)
    const chat = context.chats.get(chatId)
    return chat.inOrder(() => restoring.restore(context, chat, id))
  },
}

export function finishInterruptedReverts(needs: WithVerdicts): void {
  if (!namesIn(foldersIn(needs.dataFolder).unfinishedReverts)?.length) return
  inBackground(
    'Finishing a revert',
    reverting().then(({ finishReverts }) => finishReverts(needs)),
  )
}
