import { randomUUID } from 'node:crypto'
import { EventEmitter } from 'node:events'
import { watchFile } from 'node:fs'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { nodesBySource } from '#core/map/suggestions'
import type { ruleCalls } from '#core/protocol/rule-calls'
import { checksOf } from '#core/rules/checks'
import type { TurnCause } from '#core/rules/drift'
import type { Clipping } from '#core/rules/origin'
import type { Violation } from '#core/rules/violations'
import type { SettingsReader } from '../agents/backend'
import { keepLatest } from '../base/keep-latest'
import { inBackground } from '../base/log'
import { Throttle } from '../base/throttle'
import { Git } from '../git/git'
import type { MapParts } from '../map/map-parts'
import { reviewFile } from './review/waiting'
import type { Handlers } from '../base/connection'
import { CheckerProcess } from './checks/checker-process'
import { previewHandler } from './checks/preview'
import type { DriftReport, ProjectDrift } from './checks/project-drift'
import { forgetOldSessions } from './delivery/ledger'
import { UsageLog } from './delivery/usage-log'
import { Passes } from './passes/passes'
import { updateDocumentHistory } from './staleness/document-history'
import type { ProjectStaleness } from './staleness/project-staleness'
import { stalePath } from './staleness/stale-file'

type Parts = MapParts & { settings: SettingsReader }

interface Followed {
  drift: ProjectDrift
  staleness: ProjectStaleness
}

/** Review does not wait longer for a scan: it is told when that ends. */
const longestWaitMs = 1000
/** An agent's run of writes is scanned together. */
const driftPauseMs = 500
/** Staleness is worked out this long after a change. Nobody waits for that: the Context Editor asks for it directly. */
const stalenessPauseMs = 3000
const mostClippings = 20

/** Keeps each project's drift and staleness up with its code. */
export class Rules extends EventEmitter<{ drift: [projectId: string] }> {
  readonly checker: CheckerProcess
  readonly passes: Passes
  readonly #followed = new Map<string, Promise<Followed>>()
  readonly #throttle = new Throttle()
  readonly #watchedRoots = new Set<string>()
  readonly #clippings = new Map<string, Clipping>()

  constructor(private readonly parts: Parts) {
    super()
    const { files, mapWriter, projects } = parts
    this.checker = new CheckerProcess(async (root) => {
      const project = projects.list().find(({ path }) => path === root)
      return project ? files.list(project.id) : (await import('../map/files/list-files')).listFiles(root)
    })
    this.passes = new Passes({
      dataFolder: parts.dataFolder,
      checksOf: (id) => checksOf(parts.maps.of(id).heads),
      environmentOf: async (id) =>
        projects.get(id).trusted ? parts.environments.of(projects.linked(id).path) : undefined,
      seconds: () => parts.settings.get('rules.command_seconds'),
    })
    files.on('change', (id, { added, changed, removed }) => {
      if (!this.#followed.has(id)) return
      this.#withFollowed(id, ({ drift }) => drift.filesChanged([...added, ...changed, ...removed]))
      this.#throttle.soon(driftPauseMs, () => this.#findDrift(id), `drift ${id}`)
      if (added.length + removed.length > 0) this.#findStaleSoon(id)
    })
    files.on(
      'lost',
      (id) => this.#followed.has(id) && this.#withFollowed(id, ({ drift }) => drift.filesChanged()),
    )
    // No pause here. A new check's first scan is its baseline, so a later scan would take new violations for old ones.
    mapWriter.on('change', (id) => {
      this.#findDrift(id)
      this.#findStaleSoon(id)
    })
    inBackground(
      'Forgetting old sessions',
      setImmediate().then(() => forgetOldSessions(parts.dataFolder)),
    )
  }

  handlers(): Handlers<typeof ruleCalls> {
    return {
      'rules.preview': previewHandler({ ...this.parts, checker: this.checker }),
      'rules.draft': async ({ projectId }) => {
        const { projects, files, maps } = this.parts
        const { draftRules } = await import('./drafts/draft-rules')
        const { path } = projects.linked(projectId)
        return draftRules(path, await files.list(projectId), this.checker, maps.of(projectId).heads)
      },
      'rules.acceptCommands': ({ projectId, commands }) =>
        this.passes.accept(this.parts.projects.get(projectId).id, commands),
      'rules.staleNodes': async ({ projectId }) => (await this.#of(projectId)).staleness.update(),
      'rules.usage': ({ projectId }) =>
        new UsageLog(this.parts.dataFolder, this.parts.projects.get(projectId).id).totals(),
      'rules.clipping': ({ id }) => {
        const clipping = this.#clippings.get(id)
        if (!clipping) throw new Error('The bridge no longer has that text. Run :VibingNode on it again.')
        return clipping
      },
    }
  }

  /**
   * Brings the drift up to date and gives it. Review calls this every half minute, so staleness is refreshed here too.
   */
  async driftOf(projectId: string): Promise<DriftReport> {
    const { drift } = await this.#of(projectId)
    const waited = new Promise((resolve) => setTimeout(resolve, longestWaitMs).unref())
    this.#findStaleSoon(projectId)
    await Promise.race([drift.update(), waited])
    return drift.report
  }

  /** Notes that a turn caused these violations. Call it with none too, since the turn may have fixed earlier ones. */
  causedDrift(projectId: string, tree: string, violations: Violation[], turn: TurnCause): void {
    const worktree = tree === this.parts.projects.get(projectId).path ? undefined : tree
    const causes = violations.map((each) => ({ ...each, turn, worktree, at: Date.now() }))
    if (causes.length > 0) this.#withFollowed(projectId, ({ drift }) => drift.causedBy(causes))
    if (causes.length > 0 || worktree) this.#findDrift(projectId)
  }

  async changesSinceWritten(projectId: string, nodeId: string): Promise<string> {
    return (await this.#of(projectId)).staleness.changesOf(nodeId)
  }

  /** Holds text that Neovim wants made into a node, until the app opens and asks for it by the returned id. */
  keepClipping(clipping: Clipping): string {
    const id = randomUUID()
    keepLatest(this.#clippings, id, clipping, mostClippings)
    return id
  }

  close(): void {
    this.#throttle.close()
    this.checker.stop()
  }

  #withFollowed(projectId: string, tell: (followed: Followed) => unknown): void {
    inBackground('Following the rules', this.#of(projectId).then(tell))
  }

  #findDrift(projectId: string): void {
    this.#withFollowed(projectId, ({ drift }) => drift.update())
  }

  #findStale(projectId: string): void {
    this.#withFollowed(projectId, ({ staleness }) => staleness.update())
    inBackground("Reading the documents' history", this.#readHistory(projectId))
  }

  async #readHistory(projectId: string): Promise<void> {
    const { dataFolder, maps } = this.parts
    const { heads } = maps.of(projectId)
    const git = nodesBySource(heads).size > 0 && (await this.#workingTreeOf(projectId))?.git
    if (git) await updateDocumentHistory(dataFolder, projectId, heads, git)
  }

  #findStaleSoon(projectId: string): void {
    this.#throttle.soon(stalenessPauseMs, () => this.#findStale(projectId), `stale ${projectId}`)
  }

  #of(projectId: string): Promise<Followed> {
    const followed = this.#followed.get(projectId) ?? this.#follow(this.parts.projects.get(projectId).id)
    this.#followed.set(projectId, followed)
    return followed
  }

  async #follow(projectId: string): Promise<Followed> {
    const { dataFolder, maps, browsers } = this.parts
    const { ProjectDrift } = await import('./checks/project-drift')
    const { ProjectStaleness } = await import('./staleness/project-staleness')
    const host = { heads: () => maps.of(projectId).heads, workingTree: () => this.#workingTreeOf(projectId) }
    return {
      drift: new ProjectDrift({
        ...host,
        checker: this.checker,
        stateFile: reviewFile(dataFolder, projectId, 'drift'),
        changed: () => this.emit('drift', projectId),
      }),
      staleness: new ProjectStaleness({
        ...host,
        staleFile: stalePath(dataFolder, projectId),
        matchesFile: reviewFile(dataFolder, projectId, 'matches'),
        revision: () => maps.of(projectId).revision,
        changed: () => browsers.emit('staleNodesChanged', { projectId }),
      }),
    }
  }

  async #workingTreeOf(projectId: string) {
    const { projects, files, environments } = this.parts
    const { path: root, missing, trusted, isRepository } = projects.get(projectId)
    if (root === undefined || missing) return undefined
    const git = trusted && isRepository ? new Git(root, await environments.of(root)) : undefined
    if (git) this.#watchCommits(projectId, root)
    return { root, git, files: await files.list(projectId) }
  }

  /** A commit changes no file of the working tree, but it does change git's log of HEAD. */
  #watchCommits(projectId: string, root: string): void {
    if (this.#watchedRoots.has(root)) return
    this.#watchedRoots.add(root)
    watchFile(join(root, '.git/logs/HEAD'), { interval: 1000, persistent: false }, () => {
      this.#findDrift(projectId)
      this.#findStale(projectId)
    })
  }
}
