import { lstatSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { Fields } from '#core/chat/chat-fields'
import { limits, refuseOver } from '#core/protocol/limits'
import type { WorktreeReview } from '#core/protocol/worktree-calls'
import { Snapshots } from '../../git/snapshots'
import { freeFolder, nameOf, refOf, Repository, type Worktree } from '../../git/worktrees/repository'
import { review, type Opened } from '../../git/worktrees/review'
import { displayPath, realPath } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import type { Needs } from '../../chats/kernel'
import { writeNewFile } from '../../base/new-file'
import { vibingFolder } from '../../projects/vibing-folder'

export type WorktreeNeeds = Needs<
  'dataFolder' | 'projects' | 'environments' | 'chats' | 'sessions' | 'gate' | 'settings' | 'deliveries'
>
export type WithWorktrees = WorktreeNeeds & { worktrees: Worktrees }

export const inNoWorktree = 'This chat is in no worktree. Start one in a worktree, or attach it to one.'

/** The projects' worktrees, as chats use them. */
export class Worktrees {
  readonly #scratch: string
  readonly #snapshots = new Map<string, Snapshots>()
  readonly #changes = new Map<string, Promise<unknown>>()

  constructor(private readonly needs: WorktreeNeeds) {
    this.#scratch = join(needs.dataFolder, 'snapshots/worktrees')
    rmSync(this.#scratch, { recursive: true, force: true })
  }

  async repositoryOf(projectId: string): Promise<Repository> {
    const { name, path, isRepository } = this.needs.projects.trusted(projectId)
    if (!isRepository)
      throw new Error(`Worktrees need git, and ${name} is no repository. Run "git init" in it, and commit.`)
    return new Repository(path, await this.needs.environments.of(path))
  }

  /** One change to a repository at a time. */
  change<Result>(projectId: string, step: (repository: Repository) => Promise<Result>): Promise<Result> {
    const done = (this.#changes.get(projectId) ?? Promise.resolve()).then(async () =>
      step(await this.repositoryOf(projectId)),
    )
    this.#changes.set(
      projectId,
      done.catch(() => {}),
    )
    return done
  }

  create(projectId: string, name: string): Promise<Worktree> {
    return this.change(projectId, (repository) => repository.create(name, worktreesFolder(repository.root)))
  }

  /** Named after the first words of a title, with a number if that name is taken. */
  createFor(projectId: string, title: string): Promise<Worktree> {
    const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['work']
    const name = Array.from(words.slice(0, 5).join('-')).slice(0, 40).join('')
    return this.change(projectId, async (repository) =>
      repository.create(await repository.freeBranch(name), worktreesFolder(repository.root)),
    )
  }

  /** By branch or folder. A branch that is checked out nowhere gets a worktree. */
  find(projectId: string, name: string): Promise<Worktree> {
    return this.change(projectId, async (repository) => {
      const { root } = repository
      const all = await repository.worktrees()
      const found =
        all.find(({ branch }) => branch === name) ??
        all.find(({ path }) =>
          [root, join(root, '.vibing/worktrees')].some((from) => realPath(resolve(from, name)) === path),
        )
      if (found) return found
      if (await repository.commitOf(refOf(name)))
        return repository.add(name, freeFolder(worktreesFolder(root), name))
      throw new Error(
        `There is no worktree or branch named ${name}. Choose from: ${all.map(nameOf).join(', ')}.`,
      )
    })
  }

  /** For a new chat that runs there. */
  fieldsFor(projectId: string, { path }: Worktree): Fields {
    return { working_dir: displayPath(this.needs.projects.linked(projectId).path, path) }
  }

  review(chat: Chat): Promise<WorktreeReview> {
    return this.change(chat.projectId, async () => review(await this.open(chat)))
  }

  /** One file of a review, as a unified diff. */
  async diff(
    chat: Chat,
    { before, after, ...file }: { before: string; after: string; path: string; from?: string },
  ) {
    this.needs.projects.trusted(chat.projectId)
    const snapshots = this.#snapshots.get(chat.worktree ?? '')
    if (!snapshots) throw new Error("Open the worktree's changes again.")
    const paths = [file.path, file.from ?? file.path].map((path) => `:(literal)${path}`)
    const diff = await (
      await snapshots.git()
    ).bytes(['diff-tree', '-r', '-p', '-M', before, after, '--', ...paths])
    refuseOver(limits.messageBytes, diff.length, 'This diff')
    return diff.toString()
  }

  /** Call it within `change`. */
  async open(chat: Chat, path = chat.worktree): Promise<Opened> {
    const repository = await this.repositoryOf(chat.projectId)
    const worktree = (await repository.worktrees()).find((each) => each.path === path && !each.isMain)
    if (!worktree) throw new Error(inNoWorktree)
    // Afresh, since only the worktree's own index says which ignored files git follows by now.
    const snapshots = new Snapshots(worktree.path, this.#scratch, repository.environment, {
      withVibing: true,
    })
    this.#snapshots.set(worktree.path, snapshots)
    return { repository, worktree, snapshots }
  }
}

/** Ignored by itself, since an older `.vibing/` may not be. */
export function worktreesFolder(root: string): string {
  const folder = vibingFolder(root, 'worktrees')
  const ignoreFile = join(folder, '.gitignore')
  // A link that leads nowhere is there too, and must not be written through.
  if (!lstatSync(ignoreFile, { throwIfNoEntry: false })) writeNewFile(ignoreFile, '*\n')
  return folder
}
