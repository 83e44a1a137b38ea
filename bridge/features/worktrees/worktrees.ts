import { join, resolve } from 'node:path'
import type { Fields } from '#core/chat/chat-fields'
import { limits, refuseOver } from '#core/protocol/limits'
import type { WorktreeReview } from '#core/protocol/worktree-calls'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import {
  nameOf,
  refOf,
  Repository,
  repositoryOf,
  type Opened,
  type Worktree,
} from '../../git/worktrees/repository'
import { diffOf, review } from '../../git/worktrees/review'
import { displayPath, realPath } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import { worktreesFolder } from '../../projects/vibing-folder'
import type { BranchNeeds } from '../../rules/branch-verdict'
import { Jobs } from './running/jobs'

export type WithWorktrees = BranchNeeds & { worktrees: Worktrees }

const inNoWorktree = 'This chat is in no worktree. Start one in a worktree, or attach it to one.'

export function treeOf({ worktree }: Chat): string {
  if (!worktree) throw new Error(inNoWorktree)
  return worktree
}

/** The projects' worktrees, as chats use them. */
export class Worktrees {
  readonly #queues = new Map<string, ReturnType<typeof oneAtATime>>()

  /** By folder. */
  readonly #reviews = new Map<string, WorktreeReview>()
  readonly jobs: Jobs

  constructor(private readonly needs: BranchNeeds) {
    this.jobs = new Jobs(needs)
  }

  /** One change to a repository at a time. */
  change<Result>(projectId: string, step: (repository: Repository) => Promise<Result>): Promise<Result> {
    const inOrder = this.#queues.get(projectId) ?? oneAtATime()
    this.#queues.set(projectId, inOrder)
    return inOrder(async () => step(await repositoryOf(this.needs, projectId)))
  }

  /** `name` may be worked out from the repository, so that no other change comes between. */
  create(projectId: string, name: string | ((repository: Repository) => Promise<string>)): Promise<Worktree> {
    return this.change(projectId, async (repository) => {
      const branch = typeof name === 'string' ? name : await name(repository)
      const made = await repository.create(branch, worktreesFolder(repository.root))
      await this.jobs.setUp({ projectId, repository, tree: made.path })
      return made
    })
  }

  /** Named after the first words of a title, with a number if that name is taken. */
  createFor(projectId: string, title: string): Promise<Worktree> {
    const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['work']
    const name = Array.from(words.slice(0, 5).join('-')).slice(0, 40).join('')
    return this.create(projectId, (repository) => repository.freeBranch(name))
  }

  /** By branch or folder. A branch that is checked out nowhere gets a worktree, which only the person may set up. */
  find(projectId: string, name: string, by: 'person' | 'agent' = 'agent'): Promise<Worktree> {
    return this.change(projectId, async (repository) => {
      const { root } = repository
      const all = await repository.worktrees()
      const found =
        all.find(({ branch }) => branch === name) ??
        all.find(({ path }) =>
          [root, join(root, '.vibing/worktrees')].some((from) => realPath(resolve(from, name)) === path),
        )
      if (found) return found
      if (await repository.commitOf(refOf(name))) {
        const made = await repository.add(name, await repository.unusedFolder(worktreesFolder(root), name))
        await this.jobs[by === 'person' ? 'setUp' : 'awaitPerson']({ projectId, repository, tree: made.path })
        return made
      }
      throw new Error(
        `There is no worktree or branch named ${name}. Choose from: ${all.map(nameOf).join(', ')}.`,
      )
    })
  }

  /** For a new chat that runs there. */
  fieldsFor(projectId: string, { path }: Worktree): Fields {
    return { working_dir: displayPath(this.needs.projects.linked(projectId).path, path) }
  }

  /** With `recent`, the last review of this worktree is given if there is one. */
  async review(chat: Chat, { recent = false } = {}): Promise<WorktreeReview> {
    const tree = treeOf(chat)
    const known = recent && this.#reviews.get(tree)
    if (known) return known
    const now = await review(await this.open(chat))
    this.#reviews.set(tree, now)
    this.needs.chats.emit('reviewed', chat, now.after)
    return now
  }

  /** The review that a view shows, if it is still the last one. */
  async reviewOf(chat: Chat, { before, after }: { before: string; after: string }): Promise<WorktreeReview> {
    const known = await this.review(chat, { recent: true })
    return known.before === before && known.after === after ? known : this.review(chat)
  }

  /** Call it when a branch has moved, which may change any review. */
  forgetReviews(): void {
    this.#reviews.clear()
  }

  /** One file of a review, as a unified diff. */
  async diff(chat: Chat, file: Parameters<typeof diffOf>[1]): Promise<string> {
    const diff = await diffOf((await repositoryOf(this.needs, chat.projectId)).git, file)
    refuseOver(limits.messageBytes, diff.length, 'This diff')
    return diff.toString()
  }

  /** To change it, call this within `change`. */
  async open(chat: Chat, path = chat.worktree): Promise<Opened> {
    const repository = await repositoryOf(this.needs, chat.projectId)
    const worktree = (await repository.worktrees()).find((each) => each.path === path && !each.isMain)
    if (!worktree) throw new Error(inNoWorktree)
    return { repository, worktree }
  }
}
