import { basename, dirname, join, resolve } from 'node:path'
import { chatFileEnding } from '#core/chat/file-names'
import { isSecretFile } from '#core/permissions/secret-files'
import { leavesJobRunning } from '#core/permissions/shell/background'
import { toolKey } from '#core/permissions/tools'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import { inBackground, log } from '../base/log'
import { isInside, realPath } from '../base/paths'
import { CallWatch, type Caller } from '../git/calls/call-watch'
import { netChanges, type NetChange } from '../git/calls/net-changes'
import type { Step } from '../git/calls/recording'
import { Git } from '../git/git'
import { ignoredAmong } from '../git/ignored'
import type { Environments } from '../projects/environments'
import { isRepositoryRoot, treeHolding } from '../projects/locate'
import type { Chat } from './chat'
import type { Chats } from './chats'
import type { Hooks, KnownUse } from './hooks'
import type { ToolGate } from './permissions/tool-gate'

const mostWordsRead = 200
/** The watch is dropped after this long unused, since each tree takes memory and a watch for each of its folders. */
const restAfterMs = 20 * 60_000

/** What each chat's tool calls changed. Undo and the rules' checks both go by it. */
export class CallChanges {
  readonly watch: CallWatch
  /** The tool uses whose changes are still being recorded, by id. */
  readonly #running = new WeakMap<Chat, Map<string, KnownUse>>()
  /** How many recorded steps `ofTurn` has given for the turn that is ending. Later ones belong to the next turn. */
  readonly #listed = new WeakMap<Chat, number>()
  readonly #oneFetchAtATime = oneAtATime()
  readonly #resting = setTimeout(() => this.watch.isIdle && this.watch.rest(), restAfterMs).unref()
  #resumed: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly dataFolder: string,
    private readonly environments: Environments,
    private readonly chats: Chats,
    private readonly gate: Pick<ToolGate, 'placeOf'>,
  ) {
    this.watch = new CallWatch(join(dataFolder, 'changes'))
    chats.on('filesChanged', (paths = []) => this.watch.personWrote(paths))
    chats.on('removed', (id) => this.watch.abandon(id))
  }

  readonly hooks: Hooks = {
    tool: {
      beforeAsk: (chat, use) => this.#pause(chat, use.partOf ?? use.id),
      beforeRun: (chat, use) => this.#open(chat, use),
      afterRun: (chat, use) => this.#end(chat, use),
    },
    turn: {
      event: (chat, event) => {
        if (event.type === 'tool-start') inBackground('Reading a tree', this.#prepare(chat))
        // A CLI reports no result for some calls, such as one that it refuses itself.
        const isAllOver = event.type === 'text' && chat.running.size === 0
        for (const [id, use] of this.#running.get(chat) ?? []) {
          const isOver = event.type === 'tool-end' ? event.id === id : isAllOver && !use.subagentId
          if (isOver) inBackground('Ending a tool call', this.#end(chat, use, id))
        }
      },
      ended: (chat) => this.finish(chat),
    },
  }

  /** What a call has changed by the time that it has its result. */
  async ofCall(chat: Chat, use: KnownUse): Promise<NetChange[]> {
    await this.#end(chat, use)
    const steps = this.watch.recordingOf(chat.id)?.steps ?? []
    return this.#net(
      chat,
      steps.filter(({ call }) => call === use.id),
    )
  }

  /** What the whole turn changed, for the after-turn step. Calls that are still running count as finished. */
  async ofTurn(chat: Chat): Promise<NetChange[]> {
    const recording = this.watch.recordingOf(chat.id)
    if (!recording) return []
    for (const id of Array.from(recording.windows.keys())) await this.#close(chat, id)
    if (!this.#listed.has(chat)) this.#listed.set(chat, recording.steps.length)
    return this.#net(chat, recording.steps.slice(0, this.#listed.get(chat)))
  }

  /** Drops the steps that `ofTurn` gave, once the after-turn step has stored them. */
  finish(chat: Chat): void {
    this.watch.finish(chat.id, this.#listed.get(chat) ?? 0)
    this.#listed.delete(chat)
    this.#resting.refresh()
  }

  /** Those of a tree's files that git ignores. */
  async ignoredAmong(chat: Chat, tree: string, paths: string[]): Promise<Set<string>> {
    if (!isRepositoryRoot(tree)) return new Set()
    return ignoredAmong(new Git(tree, await this.environments.of(chat.project.path)), paths)
  }

  async secretFilesAround(chat: Chat): Promise<string[]> {
    return chat.repository ? this.watch.secretFiles(await this.#callerOf(chat)) : []
  }

  /** Takes up what a killed bridge was recording. `ofTurn` has it for these chats once `isDone` settles. */
  resume(): { chats: Chat[]; isDone: Promise<unknown> } {
    const chats = this.watch.interrupted().flatMap((id) => {
      try {
        const chat = this.chats.get(id)
        if (chat.project.trusted) return chat
      } catch (error) {
        log("An interrupted turn's chat could not be opened", error)
      }
      this.watch.abandon(id)
      return []
    })
    this.#resumed = Promise.all(chats.map((chat) => this.#callerOf(chat)))
      .then((callers) => this.watch.resume(callers))
      .catch((error: unknown) => log("An interrupted turn's changes could not be read", error))
    return { chats, isDone: this.#resumed }
  }

  async #prepare(chat: Chat): Promise<void> {
    await this.#resumed
    if (chat.repository) await this.watch.prepare(await this.#callerOf(chat))
  }

  async #open(chat: Chat, given: KnownUse): Promise<void> {
    const running = this.#running.get(chat) ?? new Map<string, KnownUse>()
    this.#running.set(chat, running)
    const id = given.partOf ?? given.id
    const whole = running.get(id) ?? given
    const use = { ...whole, writes: [...new Set([...whole.writes, ...given.writes])] }
    if (!use.canWrite) return
    await this.#resumed
    const caller = await this.#callerOf(chat)
    const { scratch } = this.gate.placeOf(chat)
    const isScratch = (path: string) =>
      !isInside(caller.root, path) && scratch.some((folder) => isInside(folder, path))
    await this.watch.open(caller, {
      id,
      named: use.writes.filter((path) => !caller.isOurs(path) && !isScratch(path)),
      trees: use.runs || use.writes.length === 0 ? treesOf(chat, use) : [],
      usesEditor: use.calls.some(({ tool }) => toolKey(tool).startsWith('mcp__vibing-nvim__')),
      runs: use.runs,
      readsSecret: use.reads.some(isSecretFile),
    })
    running.set(id, use)
  }

  /** The window of a command that goes on in the background stays open until the turn ends. */
  async #end(chat: Chat, use: KnownUse, id = use.id): Promise<void> {
    if (!goesOnInBackground(use)) return this.#close(chat, id)
    this.#running.get(chat)?.delete(id)
    await this.watch.leaveRunning(await this.#callerOf(chat), id)
  }

  #close(chat: Chat, id: string): Promise<void> {
    this.#running.get(chat)?.delete(id)
    return this.#pause(chat, id)
  }

  async #pause(chat: Chat, id: string): Promise<void> {
    if (this.watch.recordingOf(chat.id)?.windows.has(id))
      await this.watch.close(await this.#callerOf(chat), id)
  }

  async #net(chat: Chat, steps: Step[]): Promise<NetChange[]> {
    if (steps.length === 0) return []
    const caller = await this.#callerOf(chat)
    await this.#oneFetchAtATime(() => this.watch.fetch(caller, steps))
    return netChanges(this.watch.store, steps)
  }

  async #callerOf(chat: Chat): Promise<Caller> {
    const { library } = this.chats
    const { projectId } = chat
    const chatFolders = library.foldersOf(projectId)
    return {
      id: chat.id,
      root: chat.repository ?? chat.cwd,
      environment: await this.environments.of(chat.project.path),
      isOurs: (path) =>
        path === this.dataFolder ||
        (chatFileEnding.test(path) &&
          chatFolders.includes(dirname(path)) &&
          (basename(dirname(dirname(path))) === '.vibing' || !!library.known(projectId, path))),
    }
  }
}

const goesOnInBackground = ({ calls, isInBackground }: KnownUse) =>
  isInBackground ||
  calls.some(
    ({ input: { run_in_background, command } }) =>
      run_in_background === true || (typeof command === 'string' && leavesJobRunning(command)),
  )

/**
 * The trees to watch during a call: the chat's own, and any other of the project's that the call runs in or mentions.
 * If all were watched, a worktree's chat would be blamed for what the person edits in the main tree meanwhile.
 */
function treesOf(chat: Chat, { cwd = chat.cwd, writes, calls }: KnownUse): string[] {
  const mentioned = calls
    .flatMap(({ input }) =>
      typeof input.command === 'string' ? input.command.split(/[\s;&|<>()=`'"]+/) : [],
    )
    .filter((word) => word.startsWith('/') || word.includes('..') || word.includes('.vibing/'))
    .slice(0, mostWordsRead)
    .flatMap((word) => realPath(resolve(cwd, word)) ?? [])
  const others = [cwd, ...writes, ...mentioned].flatMap((path) => {
    try {
      const tree = treeHolding(chat.project.path, path)
      return tree && isRepositoryRoot(tree) && !isInside(join(tree, '.git'), path) ? tree : []
    } catch {
      // A word that is no path.
      return []
    }
  })
  return [...new Set([chat.repository ?? [], others].flat())]
}
