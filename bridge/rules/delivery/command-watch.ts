import { lstatSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { MapHeads } from '#core/map/map-heads'
import { checksOf } from '#core/rules/checks'
import { pathsOf } from '#core/rules/violations'
import type { Chat } from '../../chats/chat'
import { log } from '../../base/log'
import { Snapshots, type TreeChange } from '../../git/snapshots'
import type { Environments } from '../../projects/environments'
import { changesBetween, type CommandChanges } from './command-changes'

interface Taken {
  snapshots: Snapshots
  id: string
}

interface Watched {
  /** By tool use. */
  running: Map<string, { before: Promise<Taken>; startedAt: number }>
  /** After this turn's last command. It stands for the tree before the next, which saves half of the git runs. */
  last?: Taken
  /** Before this turn's first command in each tree. */
  first: Map<string, Promise<Taken>>
}

/** File systems stamp times from a coarser clock than ours. */
const clockSlackMs = 20

/** Tells what each of the chats' commands changed. */
export class CommandWatch {
  readonly #chats = new WeakMap<Chat, Watched>()
  readonly #trees = new Map<string, Snapshots>()

  constructor(
    private readonly dataFolder: string,
    private readonly environments: Environments,
  ) {}

  /** It may be called twice for one use. */
  async before(chat: Chat, useId: string, tree: string): Promise<void> {
    const watched: Watched = this.#chats.get(chat) ?? { running: new Map(), first: new Map() }
    this.#chats.set(chat, watched)
    const { running, last, first } = watched
    const before =
      running.get(useId)?.before ??
      (last?.snapshots.root === tree ? Promise.resolve(last) : this.#take(chat, tree))
    if (!first.has(tree)) first.set(tree, before)
    await before.catch(() => {})
    running.set(useId, { before, startedAt: Date.now() - clockSlackMs })
  }

  async after(chat: Chat, useId: string, heads: MapHeads): Promise<CommandChanges | undefined> {
    const watched = this.#chats.get(chat)
    const run = watched?.running.get(useId)
    if (!watched?.running.delete(useId) || !run) return undefined
    try {
      const { snapshots, id } = await run.before
      const { id: now } = (watched.last = await this.#take(chat, snapshots.root))
      // What the person changed since the last command is not this one's doing. A rename may leave no time.
      const isOwn = ({ path, from }: TreeChange) =>
        !!from || changedAt(join(snapshots.root, path)) >= run.startedAt
      return await changesBetween(snapshots, id, now, heads, isOwn)
    } catch (error) {
      log("Listing a command's changes failed", error)
      return undefined
    }
  }

  /** What has become of these files since the turn's first command, also by one that ran in the background. */
  async turnEnded(chat: Chat, tree: string, paths: string[], heads: MapHeads): Promise<CommandChanges> {
    const watched = this.#chats.get(chat)
    const first = watched?.first.get(tree)
    if (watched) Object.assign(watched, { last: undefined, first: new Map() })
    const checked = new Set(paths.filter((path) => checksOf(heads).at(path).length > 0))
    if (!first || checked.size === 0) return { tree, files: [] }
    try {
      const { snapshots, id } = await first
      const counts = (change: TreeChange) => pathsOf(change).some((path) => checked.has(path))
      return await changesBetween(snapshots, id, await snapshots.take(), heads, counts)
    } catch (error) {
      log("Listing a turn's changes failed", error)
      return { tree, files: [] }
    }
  }

  async #take(chat: Chat, tree: string): Promise<Taken> {
    const environment = await this.environments.of(chat.project.path)
    const scratch = join(this.dataFolder, 'snapshots/scratch/commands')
    const snapshots = this.#trees.get(tree) ?? new Snapshots(tree, scratch, environment)
    this.#trees.set(tree, snapshots)
    return { snapshots, id: await snapshots.take() }
  }
}

/** A deletion shows in the time of its folder. */
function changedAt(path: string): number {
  try {
    return lstatSync(path).ctimeMs
  } catch {
    return changedAt(dirname(path))
  }
}
