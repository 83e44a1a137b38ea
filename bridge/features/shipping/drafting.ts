import { hash } from 'node:crypto'
import { isSecretFile } from '#core/permissions/secret-files'
import type { PullRequestDraft } from '#core/protocol/shipping-calls'
import { someOf } from '#core/text/lists'
import { objectionsOf } from '#core/worktrees/steps'
import { isOpenRequest } from '#core/worktrees/work'
import type { Chat } from '../../chats/chat'
import type { InChat } from '../../chats/command'
import { refuseWhileAtWork } from '../../chats/idle-trees'
import { whileChecking } from '../../chats/working'
import { headOf, isBranch, nameOfHead } from '../../git/calls/head'
import { entriesIn } from '../../git/worktrees/listings'
import { refuseUncommittedIn, refuseUnfinished } from '../../git/worktrees/merge'
import { repositoryOf } from '../../git/worktrees/repository'
import { submodulesIn } from '../../git/worktrees/submodules'
import { branchOf, type WithBranches } from './branches'
import { branchChangesOf, judge } from './changes'
import { destinationOf } from './remotes'
import { draftWords, factsOf, type Words } from './wording'

type Context = InChat<WithBranches>
export type Outgoing = Awaited<ReturnType<typeof outgoingOf>>

/** The words of an attempt that failed, so that the person's edits are not lost. */
export const unsentWords = new WeakMap<Chat, Words & { branch: string }>()

/** What a push of the chat's branch would send, and where. */
export async function outgoingOf(context: Context) {
  const { chat } = context
  const tree = chat.repository
  if (!tree) throw new Error(`A pull request needs git, and ${chat.project.name} is no repository.`)
  const repository = await repositoryOf(context, chat.projectId)
  const head = headOf(tree) ?? ''
  if (!isBranch(head)) throw new Error('This chat is on no branch. Check one out first.')
  const [branch, git] = [nameOfHead(head), repository.in(tree)]
  refuseWhileAtWork(context, chat, [tree])
  await refuseUnfinished(git, branch)
  await refuseUncommittedIn(git, await submodulesIn(git))
  const destination = await destinationOf(repository, branch)
  if (branch === destination.base)
    throw new Error(
      `A pull request needs a branch of its own, and this chat is on ${branch}. Run "git switch -c NAME" first.`,
    )

  const opened = {
    repository,
    worktree: { path: tree, branch, isMain: tree === repository.root, isLocked: false },
  }
  const changes = await branchChangesOf(opened, destination.baseRef)
  if (changes.files.length === 0) throw new Error(`${branch} has nothing that ${destination.base} lacks.`)
  const remotes = [destination.from, destination.into].map(({ name }) => `--remotes=${name}`)
  const unsent = ['HEAD', '--not', ...remotes, '--']
  const [subjects, added] = await Promise.all([
    git.text(['log', '-z', '--reverse', '--format=%s', ...unsent]),
    // A file that a later commit deleted would still be published.
    git.text(['log', '-z', '--format=', '--name-only', '--no-renames', '--diff-filter=A', ...unsent]),
  ])
  const fresh = changes.files.filter(
    ({ change, path }) => change !== 'deleted' && changes.uncommitted.includes(path),
  )
  const secrets = [...new Set([...entriesIn(added), ...fresh.map(({ path }) => path)])].filter(isSecretFile)
  const known = branchOf(chat.stored)
  const request = known?.name === branch ? known.work.pullRequest : undefined
  return {
    opened,
    destination,
    changes,
    secrets,
    commits: entriesIn(subjects),
    existing: isOpenRequest(request) ? request : undefined,
    seen: hash(
      'sha1',
      JSON.stringify([changes.head, changes.after, destination.from, destination.base, branch]),
    ),
  }
}

export const objectionsTo = ({ secrets }: Outgoing, standing: Parameters<typeof objectionsOf>[0]) => [
  ...(secrets.length > 0 ? [`${someOf(secrets)} may hold secrets`] : []),
  ...objectionsOf(standing),
]

export async function draftOf(context: Context): Promise<PullRequestDraft> {
  const outgoing = await outgoingOf(context)
  const { changes, commits, existing, seen, destination } = outgoing
  const { branch, base, from } = destination
  const unsent = unsentWords.get(context.chat)
  const kept = unsent?.branch === branch ? unsent : undefined
  // When pushing to an open pull request, a title is needed only as the message for uncommitted work.
  const needsNone = existing && changes.uncommitted.length === 0 ? { title: '', body: '' } : undefined
  const [standing, words] = await Promise.all([
    whileChecking(context.chat, (stopped) => judge(context, context.chat.projectId, changes, stopped)),
    kept ?? needsNone ?? draftWords(context, changes, existing ? changes.head : changes.before, commits),
  ])
  const body = kept?.body ?? [words.body, factsOf(context, changes, standing)].filter(Boolean).join('\n\n')
  return {
    branch,
    base,
    destination: `${from.name} (${from.address})`,
    seen,
    title: words.title,
    body: existing ? '' : body,
    commits,
    uncommitted: changes.uncommitted,
    objections: objectionsTo(outgoing, standing),
    existing: existing?.number,
  }
}
