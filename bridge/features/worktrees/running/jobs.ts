import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { someOf } from '#core/text/lists'
import { orUndefined } from '#core/text/or-undefined'
import type { CommandOffer, JobKind, ShownJob, WorktreeJobs } from '#core/protocol/worktree-jobs'
import { StoredFile } from '../../../base/stored-file'
import type { Needs } from '../../../chats/kernel'
import { bringSubmodules, copyIncluded, postCheckoutOf } from '../../../git/worktrees/furnishing'
import type { Repository } from '../../../git/worktrees/repository'
import type { Environment } from '../../../projects/environments'
import { Job } from './job'
import { guessedOffer, sharedFileProblem, sharedOffer } from './offers'
import { freePort, isFree } from './ports'

const shownCharacters = 4000
const lookForRemovedMs = 2000
const cutShort = 'The bridge stopped during the set-up.'
const localAddress = /https?:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):\d+[\w/-]*/

const Stored = z.object({
  /** By folder. `unfinished` is a set-up that the person still has to see to. */
  trees: z.record(
    z.string(),
    z.object({
      port: z.number(),
      unfinished: z.object({ state: z.enum(['waiting', 'failed']), output: z.string() }).optional(),
    }),
  ),
  /** By project: offered commands that the person has said yes or no to. */
  answered: z.record(z.string(), z.array(z.string())),
})
type Stored = z.output<typeof Stored>

export interface JobFolder {
  projectId: string
  repository: Repository
  tree: string
}

interface TreeJobs {
  projectId: string
  setup?: Job
  /** Settles once the set-up has brought the files, and only commands remain. */
  filesBrought?: Promise<unknown>
  run?: Job
  address?: string
  offer?: CommandOffer
}

/** Sets worktrees up and runs them, each with a port of its own. */
export class Jobs {
  readonly #live = new Map<string, TreeJobs>()
  readonly #file: StoredFile<Stored>

  constructor(private readonly needs: Needs<'dataFolder' | 'projects' | 'chats' | 'settings'>) {
    this.#file = new StoredFile(join(needs.dataFolder, 'worktrees.json'), 1, Stored, {
      trees: {},
      answered: {},
    })
    const endStrays = () => {
      for (const [tree, { projectId }] of this.#live)
        if (!existsSync(join(tree, '.git')) || !needs.projects.get(projectId).trusted) void this.end(tree)
    }
    needs.projects.on('change', endStrays)
    setInterval(endStrays, lookForRemovedMs).unref()
  }

  environmentOf(root: string, tree: string): Environment {
    const port = this.#file.data.trees[tree]?.port
    return port === undefined ? {} : { PORT: String(port), VIBEWARD_PROJECT_ROOT: root }
  }

  /** Returns once the worktree has its port. The rest goes on meanwhile. */
  async setUp(place: JobFolder): Promise<void> {
    const { projectId, repository, tree } = place
    await this.#givePort(tree, { state: 'failed', output: cutShort })
    const live = this.#liveAt(place)
    if (live.setup?.state === 'running') return
    const env = this.#environmentAt(place)
    live.offer = this.offerFor(projectId, 'setup')
    const job = new Job(
      async () => {
        await (live.filesBrought = bringFiles(job, repository, tree))
        const hook = await postCheckoutOf(repository, tree)
        if (hook) job.print('$ post-checkout\n')
        if (hook) await job.run('exec "$@"', hook, tree, env)
        const command = this.needs.settings.get('worktrees.setup', projectId)?.trim()
        if (command) job.print(`$ ${command}\n`)
        if (command) await job.run(command, [], tree, env)
      },
      () => this.#changed(tree),
    )
    live.setup = job
    void job.ended.then(() => {
      const output = job.output.slice(-shownCharacters)
      this.#saveUnfinished(tree, job.state === 'done' ? undefined : { state: 'failed', output })
    })
    this.#changed(tree)
  }

  /**
   * Gives a worktree its port, and leaves the set-up to the person. An agent chose this branch, and setting it up
   * would run its code.
   */
  async awaitPerson({ tree }: JobFolder): Promise<void> {
    await this.#givePort(tree, { state: 'waiting', output: '' })
  }

  async start(place: JobFolder, command: string): Promise<void> {
    const { tree } = place
    const known = this.#file.data.trees[tree]
    const live = this.#liveAt(place)
    if (live.run?.state === 'running') return
    live.address = undefined
    const job = new Job(
      async () => {
        await Promise.race([live.setup?.ended, job.whenStopped])
        await this.#givePort(
          tree,
          this.#file.data.trees[tree]?.unfinished,
          known && !(await isFree(known.port)),
        )
        job.print(`$ ${command}\n`)
        await job.run(command, [], tree, this.#environmentAt(place))
      },
      () => {
        // The first line is the command, which may name another address.
        live.address ??= localAddress
          .exec(job.output.replace(/.*/, ''))?.[0]
          .replace(/0\.0\.0\.0|\[::\]/, 'localhost')
        this.#changed(tree)
      },
    )
    live.run = job
    this.#changed(tree)
  }

  of(tree: string): Readonly<TreeJobs> | undefined {
    return this.#live.get(tree)
  }

  /** Stops a running job, or hides the output of one that has ended. */
  async dismiss(tree: string, kind: JobKind): Promise<void> {
    const live = this.#live.get(tree)
    const wasRunning = live?.[kind]?.state === 'running'
    await live?.[kind]?.stop()
    if (kind === 'setup' && wasRunning) return
    if (live) live[kind] = undefined
    if (kind === 'setup') this.#saveUnfinished(tree, undefined)
    this.#changed(tree)
  }

  /** Stops the worktree's set-up and run, and waits until both have ended. */
  async end(tree: string): Promise<void> {
    const live = this.#live.get(tree)
    this.#live.delete(tree)
    await Promise.all([live?.setup?.stop(), live?.run?.stop()])
    this.#changed(tree)
  }

  endAll(): Promise<unknown> {
    return Promise.all([...this.#live.keys()].map((tree) => this.end(tree)))
  }

  /**
   * A command from the project's files to offer, unless the person has answered it. A guess is offered only while
   * there is no setting.
   */
  offerFor(projectId: string, kind: JobKind, { again = false } = {}): CommandOffer | undefined {
    const root = this.needs.projects.linked(projectId).path
    const set = this.needs.settings.get(`worktrees.${kind}`, projectId)
    const offer = sharedOffer(root, kind) ?? (set === undefined ? guessedOffer(root, kind) : undefined)
    const isAnswered = this.#file.data.answered[projectId]?.includes(offer?.command ?? '')
    return offer?.command === set || (isAnswered && !(again && set === undefined)) ? undefined : offer
  }

  answer(projectId: string, { kind, command }: Omit<CommandOffer, 'source'>, accept: boolean): void {
    if (accept) this.needs.settings.set(`worktrees.${kind}`, command, projectId)
    const { answered } = this.#file.data
    const own = [...new Set([...(answered[projectId] ?? []), command])]
    this.#file.write({ ...this.#file.data, answered: { ...answered, [projectId]: own } })
    for (const [tree, live] of this.#live) {
      if (live.projectId !== projectId || live.offer?.command !== command) continue
      live.offer = undefined
      this.#changed(tree)
    }
  }

  shown(tree: string): WorktreeJobs {
    const [live, stored] = [this.#live.get(tree), this.#file.data.trees[tree]]
    const setup = live?.setup ? shownOf(live.setup) : stored?.unfinished
    return {
      // A set-up that had nothing to do is not shown.
      setup: setup?.output === '' && setup.state !== 'waiting' ? undefined : setup,
      run: live?.run && {
        ...shownOf(live.run),
        address: live.address ?? (stored && `http://localhost:${stored.port}`),
      },
      offer: live?.offer,
    }
  }

  #liveAt({ projectId, tree }: JobFolder): TreeJobs {
    const live = this.#live.get(tree) ?? { projectId }
    this.#live.set(tree, live)
    return live
  }

  #environmentAt({ repository, tree }: JobFolder): Environment {
    return { ...repository.environment, ...this.environmentOf(repository.root, tree) }
  }

  async #givePort(tree: string, unfinished: Stored['trees'][string]['unfinished'], another = false) {
    const taken = Object.values(this.#file.data.trees).map(({ port }) => port)
    const port = (!another && this.#file.data.trees[tree]?.port) || (await freePort(taken))
    const others = Object.entries(this.#file.data.trees).filter(([folder]) => existsSync(folder))
    this.#saveTrees({ ...Object.fromEntries(others), [tree]: { port, unfinished } })
  }

  #saveUnfinished(tree: string, unfinished: Stored['trees'][string]['unfinished']): void {
    const { trees } = this.#file.data
    if (trees[tree]) this.#saveTrees({ ...trees, [tree]: { ...trees[tree], unfinished } })
  }

  #saveTrees(trees: Stored['trees']): void {
    this.#file.writeOrHold({ ...this.#file.data, trees })
  }

  #changed(tree: string): void {
    // A chat whose project has no folder throws.
    for (const chat of this.needs.chats.opened) if (orUndefined(() => chat.worktree) === tree) chat.changed()
  }
}

const shownOf = ({ state, output }: Job): ShownJob => ({ state, output: output.slice(-shownCharacters) })

async function bringFiles(job: Job, repository: Repository, tree: string): Promise<void> {
  const problem = sharedFileProblem(repository.root)
  if (problem) job.print(`${problem}\n`)
  const { copied, leftOut } = await copyIncluded(repository, tree)
  if (copied.length > 0) job.print(`Copied ${someOf(copied)}\n`)
  if (leftOut.length > 0)
    job.print(`Not copied, since this branch does not ignore them: ${someOf(leftOut)}\n`)
  const brought = await bringSubmodules(repository, tree)
  if (brought.length > 0) job.print(`Checked out ${someOf(brought)}\n`)
}
