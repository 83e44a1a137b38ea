import { findingsIn } from '#core/chat/diffs/branch-comments'
import { fenced } from '#core/chat/fences'
import { paragraphs } from '#core/text/lists'
import { counted } from '#core/text/numbers'
import { backendNamed, installedBackends } from '../../../agents/backends'
import type { Chat } from '../../../chats/chat'
import { refuseWhileResponding, type ChatCommand, type InChat } from '../../../chats/command'
import { createOffshoot } from '../../../chats/offshoots'
import { lastReplyIn, transcriptOf } from '../../../chats/transcript'
import type { Turn } from '../../../chats/turn'
import { repositoryOf } from '../../../git/worktrees/repository'
import { treeOf, type WithWorktrees } from '../worktrees'
import { addComments, commentsIn } from './comments'
import { diffForModel } from '../../../chats/diff-for-model'
import { instruct } from '../../../chats/instructing'
import { standingOf } from './standing'
import { branchReviewOf } from './stored'

const task = `Look for bugs, unmet criteria and missing tests; leave style alone. Read whatever files you need, and change none.
End with your findings, one to a line, as \`path:line: what is wrong\`, with the path from the root and the line as it is now. If you have none, say so.`

async function installedAgents({ chat, environments, settings }: InChat<WithWorktrees>) {
  const environment = await environments.of(chat.project.path)
  return installedBackends(settings, environment)
}

/** A new chat in the same worktree, which knows nothing of the work, may not edit, and never asks. */
export const secondReview: ChatCommand<WithWorktrees> = {
  name: 'worktree-second-review',
  async run(context, agent) {
    const { chat, chats, worktrees } = context
    refuseWhileResponding(chat, 'have its work reviewed')
    if (agent === '') {
      const options = (await installedAgents(context))
        .toSorted((a, b) => Number(a === chat.backend) - Number(b === chat.backend))
        .map(({ id, name }) => ({
          argument: id,
          label: id === chat.backend.id ? `${name}, in a new chat` : name,
        }))
      return { pick: { title: 'Review with', options } }
    }
    const backend = backendNamed(agent)
    if (!backend) throw new Error(`There is no agent named ${agent}.`)
    const review = await worktrees.review(chat)
    const git = (await repositoryOf(context, chat.projectId)).in(treeOf(chat))
    const [{ ticket }, diff] = await Promise.all([
      standingOf(context, review),
      diffForModel(context, git, review.before, review.after, 100_000),
    ])
    const { current } = chat.permissions
    const reviewer = createOffshoot(chats, chat, {
      isSeparate: true,
      fields: {
        ...chat.permissions.fieldsFor({
          ...current,
          mode: 'dontAsk',
          deny: [...new Set([...current.deny, 'Edit'])],
        }),
        ...(backend !== chat.backend && { agent, model: undefined, effort: undefined }),
      },
    })
    branchReviewOf(reviewer.stored).save({ reviews: chat.id })
    const criteria = ticket?.criteria.map(({ text }) => `\n- ${text}`).join('')
    const text = paragraphs(
      `Review the branch ${review.name} against ${review.base}.`,
      ticket && `Ticket: ${ticket.name}${criteria}`,
      task,
    )
    await instruct(context, reviewer, text, `${text}\n\nIts changes, large ones left out:\n${fenced(diff)}`)
    return { message: `${backend.name} is reviewing ${review.name}. Its findings will arrive as comments.` }
  },
}

/** After a reviewer's turn, gives its findings to the chat whose branch it reviewed. */
export async function handOverFindings(
  { chats, worktrees }: WithWorktrees,
  reviewer: Chat,
  turn: Turn,
): Promise<void> {
  const id = branchReviewOf(reviewer.stored).data.reviews
  if (!id || !chats.library.find(id)) return
  const [author, { document }] = [chats.get(id), reviewer.file]
  if (!author.worktree || author.worktree !== reviewer.worktree) return
  const reply = [lastReplyIn(document) ?? []].flat()
  const { files } = await worktrees.review(author, { recent: true })
  const had = new Set(commentsIn(author).map(({ message }) => message))
  const found = findingsIn(
    transcriptOf(document, Infinity, reply),
    files.map(({ path }) => path),
  )
    .map((each) => ({
      ...each,
      by: reviewer.backend.name,
      message: fenced(`${each.file}:${each.line}: ${each.text}`),
    }))
    .filter(({ message }) => !had.has(message))
  if (found.length === 0) return
  addComments(author, found)
  author.stored.saveOrHold({ unread: true })
  turn.note(`${counted(found.length, 'finding')} went to the branch's review.`)
}
