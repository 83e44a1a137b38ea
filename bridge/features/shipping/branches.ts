import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import type { TicketNews } from '#core/map/review/ticket-status'
import { displayPath } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import type { StoredChat } from '../../chats/storage/stored-chat'
import { headOf, isBranch, nameOfHead } from '../../git/calls/head'
import type { BranchNeeds } from '../../rules/branch-verdict'
import { shippingOf, type Branch } from './stored'

export type WithBranches = BranchNeeds & { branches: Branches }

export const branchOf = (stored: StoredChat) => shippingOf(stored).data.branch

const keyOf = (stored: StoredChat) =>
  [stored.data.projectId, branchOf(stored)?.tree, branchOf(stored)?.name].join('\n')
const isUnmerged = (stored: StoredChat) => !!branchOf(stored) && !branchOf(stored)?.work.merge

/** What is known of the chats' branches. Each chat on a branch stores the same, so lists need no git. */
export class Branches {
  /** Branches are measured one at a time, so that an older result cannot overwrite a newer one. */
  readonly inOrder = oneAtATime()
  readonly #chats = new Set<StoredChat>()

  constructor(
    private readonly needs: BranchNeeds,
    private readonly ticketsChanged: (projectId: string) => void,
  ) {}

  /** Adds a chat that already has a stored branch. */
  keep(stored: StoredChat): void {
    this.#chats.add(stored)
  }

  /** One chat for each branch. */
  get all(): StoredChat[] {
    return [...new Map([...this.#chats].map((stored) => [keyOf(stored), stored])).values()]
  }

  treeOf(stored: StoredChat): string {
    return resolve(this.needs.projects.linked(stored.data.projectId).path, branchOf(stored)?.tree ?? '.')
  }

  /** Gives a chat the branch that a tree has checked out. Runs no git. */
  follow(chat: Chat, folder: string): void {
    const head = headOf(folder)
    if (!head || !isBranch(head)) return
    const [name, tree] = [nameOfHead(head), displayPath(chat.project.path, folder)]
    const isIt = (branch?: Branch) => branch?.name === name && branch.tree === tree
    if (isIt(branchOf(chat.stored))) return
    const known = this.#inProject(chat.projectId).map(branchOf).find(isIt)
    const work = { files: 0, added: 0, removed: 0 }
    shippingOf(chat.stored).saveOrHold({ branch: known ?? { name, tree, work, paths: [], given: [] } })
    this.#chats.add(chat.stored)
  }

  change(
    stored: StoredChat,
    changes: Partial<Omit<Branch, 'work'>>,
    work: Partial<Branch['work']> = {},
  ): void {
    const branch = branchOf(stored)
    const next = branch && { ...branch, ...changes, work: { ...branch.work, ...work } }
    if (!next || !this.#chats.has(stored) || isDeepStrictEqual(branch, next)) return
    const [key, { projectId }] = [keyOf(stored), stored.data]
    const sharing = this.#inProject(projectId).filter((each) => keyOf(each) === key)
    for (const each of sharing) shippingOf(each).saveOrHold({ branch: next })
    this.#announce(projectId, sharing)
    if (next.work.merge?.commit !== branch.work.merge?.commit) this.ticketsChanged(projectId)
  }

  /** Forgets a chat's branch, once that is deleted unmerged or the chat has left it. */
  drop(stored: StoredChat): void {
    shippingOf(stored).saveOrHold({ branch: undefined })
    this.#chats.delete(stored)
    this.#announce(stored.data.projectId, [stored])
  }

  forget(id: string): void {
    const stored = [...this.#chats].find((each) => each.id === id)
    if (stored && this.#chats.delete(stored)) this.#announce(stored.data.projectId, [])
  }

  noteTicket(chat: Chat): void {
    const workedOn = chat.field('ticket')
    if (shippingOf(chat.stored).data.workedOn === workedOn) return
    shippingOf(chat.stored).saveOrHold({ workedOn })
    this.ticketsChanged(chat.projectId)
  }

  summaryOf(stored: StoredChat): Partial<ChatSummary> {
    const [branch, ticketNews] = [branchOf(stored), ticketNewsOf(stored)]
    return {
      ...(branch && {
        branch: branch.name,
        work: { ...branch.work, overlaps: this.#overlapsOf(stored, branch) },
      }),
      ...(ticketNews && { ticketNews }),
    }
  }

  #overlapsOf(stored: StoredChat, { name, paths, work }: Branch) {
    if (work.merge || paths.length === 0) return []
    const own = new Set(paths)
    const others = this.#inProject(stored.data.projectId)
      .filter(isUnmerged)
      .flatMap((each) => branchOf(each) ?? [])
    return [...new Map(others.map((other) => [other.name, other.paths]))].flatMap(([branch, theirs]) => {
      const both = branch === name ? [] : theirs.filter((path) => own.has(path))
      return both.length > 0 ? { branch, paths: both.slice(0, 3), count: both.length } : []
    })
  }

  #inProject(projectId: string): StoredChat[] {
    return [...this.#chats].filter(({ data }) => data.projectId === projectId)
  }

  /** Also announces the project's other unmerged chats, since their overlaps may have changed. */
  #announce(projectId: string, changed: StoredChat[]): void {
    const { chats } = this.needs
    for (const stored of new Set([...changed, ...this.#inProject(projectId).filter(isUnmerged)]))
      if (chats.library.isThere(stored)) chats.announce(stored)
  }
}

function ticketNewsOf(stored: StoredChat): TicketNews | undefined {
  const { workedOn: ticketId, branch } = shippingOf(stored).data
  if (!ticketId) return undefined
  const about = { ticketId, chatId: stored.id }
  if (!branch?.work.merge)
    return { ...about, status: 'in_progress', evidence: stored.id, cause: 'A chat is working on it.' }
  const { merge, base, pullRequest } = branch.work
  const how = pullRequest?.state === 'merged' ? `, as pull request #${pullRequest.number}` : ''
  return {
    ...about,
    status: 'done',
    evidence: merge.commit,
    cause: `${branch.name} was merged into ${base}${how}.`,
  }
}
