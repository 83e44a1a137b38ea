import { createHash } from 'node:crypto'
import { globsMatcher } from '#core/map/globs'
import type { MapHeads } from '#core/map/map-heads'
import { isSame } from '#core/map/merge'
import { idFrom } from '#core/map/new-records'
import { decisionOn } from '#core/map/review/proposal'
import { rangeOf } from '#core/map/topology/paths'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import { checksOf, globsOfCheck, isAboutFiles, keyOf, withChecks, type CheckedRule } from '#core/rules/checks'
import { track, type Drift, type Tracked } from '#core/rules/drift'
import type { CheckFailure, Violation } from '#core/rules/violations'
import type { StoredFile } from '../../base/stored-file'
import type { Git } from '../../git/git'
import { blameCommits, followInWorktrees, turnsBehind, withCauses, type Cause } from './causes'
import type { CheckerProcess } from './checker-process'
import { byPlace, driftFile, pausedIn, type DriftState } from './drift-state'

export interface DriftReport {
  /** Changes whenever the other fields may have changed. */
  version: number
  drifted: (Violation & { drift: Drift; worktree?: string })[]
  failures: CheckFailure[]
}

export interface WorkingTree {
  root: string
  files: readonly string[]
  /** Only in a repository that is trusted. */
  git?: Git
}

export interface DriftHost {
  stateFile: string
  checker: Pick<CheckerProcess, 'scan' | 'judge'>
  heads(): MapHeads
  /** Undefined while the project has no folder. */
  workingTree(): Promise<WorkingTree | undefined>
  changed(): void
}

const clockSlackMs = 2000
const findingsIn = (state: DriftState): DriftState => ({ ...state, scannedAt: 0, fileList: '' })
const digests = new WeakMap<readonly string[], string>()

/** The violations that have come into one project's working tree since their checks began. */
export class ProjectDrift {
  readonly #file: StoredFile<DriftState>
  readonly #inOrder = oneAtATime()
  /** The files that changed since the last scan. Undefined if any may have. */
  #changed: Set<string> | undefined
  readonly #reports: Cause[][] = []
  #version = 0

  constructor(private readonly host: DriftHost) {
    this.#file = driftFile(host.stateFile)
  }

  get report(): DriftReport {
    const { baselines, tracked, causes, failures } = this.#file.data
    const drifted = tracked.flatMap(({ drift, goneAt, ...rest }) =>
      drift && !goneAt && !baselines[keyOf(rest)]?.pausedAt ? { ...rest, drift } : [],
    )
    const inWorktrees = causes.flatMap(({ turn, at, ...rest }) => {
      const id = idFrom('drift', rest.ruleId, rest.path, turn.chatId, turn.turn)
      return rest.worktree ? { ...rest, drift: { id, at, turn } } : []
    })
    return { version: this.#version, drifted: [...drifted, ...inWorktrees], failures }
  }

  /** Without `paths`, any file may have changed. */
  filesChanged(paths?: string[]): void {
    if (!paths) this.#changed = undefined
    for (const path of paths ?? []) this.#changed?.add(path)
  }

  causedBy(causes: Cause[]): void {
    this.#reports.push(causes)
    // The watcher may not have reported these files yet.
    this.filesChanged(causes.flatMap(({ path, worktree }) => (worktree ? [] : path)))
  }

  update(): Promise<void> {
    return this.#inOrder(async () => {
      const rules = withChecks(checksOf(this.host.heads()).rules, isAboutFiles)
      const [before, changed] = [this.#file.data, this.#changed]
      this.#changed = new Set()
      // Reports that arrive during the scan wait for the next, since this one may miss their changes.
      const reports = this.#reports.splice(0)
      let after: DriftState | undefined
      try {
        const tree = rules.length > 0 ? await this.host.workingTree() : undefined
        if (tree) after = await this.#explain(await this.#rescan(tree, rules, changed), tree, rules, reports)
        else if (rules.length === 0)
          after = { ...before, ...pausedIn(before, new Set(), Date.now()), causes: [], failures: [] }
      } finally {
        if (!after) this.#changed = undefined
      }
      if (!after || isSame({ ...before, scannedAt: 0 }, { ...after, scannedAt: 0 })) return
      this.#file.hold(after)
      // If only the list of files changed, nothing is written. An outdated list on disk only makes the next start read
      // every file.
      if (isSame(findingsIn(before), findingsIn(after)) && before.fileList !== '') return
      this.#version++
      this.host.changed()
      this.#file.write(after)
    })
  }

  async #rescan({ root, files, git }: WorkingTree, rules: CheckedRule[], changed: Set<string> | undefined) {
    const state = this.#file.data
    const now = Date.now()
    if (!digests.has(files)) digests.set(files, createHash('sha1').update(files.join('\n')).digest('hex'))
    const fileList = digests.get(files)!

    const checks = rules.flatMap((rule) =>
      rule.checks.map((check) => {
        const globs = globsOfCheck(rule, check)
        const key = keyOf({ ruleId: rule.id, check })
        return { key, globs, rule: { ...rule, checks: [check] }, known: state.baselines[key] }
      }),
    )
    const moved = checks.filter(({ globs, known }) => !isSame(globs, known?.globs) || known?.pausedAt)
    const settled = checks.filter((each) => !moved.includes(each))
    const commit = git && moved.length > 0 ? await git.idOf('HEAD') : undefined
    const scan = async (some: typeof checks, paths: readonly string[], changedSince?: number) =>
      some.length > 0 && paths.length > 0
        ? this.host.checker.scan(
            root,
            some.map(({ rule }) => rule),
            paths,
            { changedSince },
          )
        : { violations: [], failures: [], scanned: [] }
    const since = !changed && fileList === state.fileList ? state.scannedAt - clockSlackMs : undefined
    const whole = await scan(moved, files)
    const isListed = (path: string) => files[rangeOf(files, path)[0]] === path
    const part = await scan(settled, changed ? [...changed].filter(isListed) : files, since)

    const reread = changed ?? (since === undefined ? undefined : new Set(part.scanned))
    const appliedTo = new Map(moved.map(({ key, known }) => [key, globsMatcher(known?.globs ?? [])]))
    const wasRead = (each: Violation | CheckFailure) =>
      appliedTo.has(keyOf(each)) || (reread?.has(each.path) ?? true)
    const failures = [...whole.failures, ...part.failures]
    const failed = new Set(failures.map((each) => keyOf(each) + each.path))
    const baselines = Object.fromEntries(
      checks.map(({ key, globs, known }) => [key, { globs, commit: known ? known.commit : commit }]),
    )
    const stillRuns = (each: Violation | CheckFailure) => keyOf(each) in baselines
    const tracked = track(state.tracked.filter(stillRuns), {
      found: [...whole.violations, ...part.violations],
      covers: (each) => wasRead(each) && !failed.has(keyOf(each) + each.path),
      isFromBefore: (each) => appliedTo.get(keyOf(each))?.(each.path) === false,
      isDismissed: this.#dismissals(),
      now,
    })
    failures.push(...state.failures.filter((each) => stillRuns(each) && !wasRead(each)))
    const paused = pausedIn(state, new Set(Object.keys(baselines)), now)
    return {
      ...state,
      baselines: { ...paused.baselines, ...baselines },
      tracked: [...paused.tracked, ...tracked].sort(byPlace),
      failures,
      scannedAt: now,
      fileList,
    }
  }

  #dismissals(): (drift: Drift) => boolean {
    const heads = this.host.heads()
    return ({ id }) => decisionOn(id, heads) !== undefined
  }

  /** Finds the turn or commit behind each drift. */
  async #explain(
    state: DriftState,
    { git }: WorkingTree,
    rules: CheckedRule[],
    reports: Cause[][],
  ): Promise<DriftState> {
    const isDismissed = this.#dismissals()
    const waiting = state.tracked.filter(({ drift, goneAt }) => drift && !goneAt && !isDismissed(drift))
    const told = withCauses(state.causes, reports, state.tracked)
    const turns = turnsBehind(waiting, told, new Set(reports.flat()))
    const used = new Set(turns.values())
    const left = told.filter((cause) => !used.has(cause))
    const causes = git ? await followInWorktrees(left, git, rules, this.host.checker) : left
    const commits = git && (await blameCommits(waiting, git, (each) => state.baselines[keyOf(each)]?.commit))

    const tracked = state.tracked.map((each): Tracked => {
      const [news, cause] = [commits?.get(each), turns.get(each)]
      if (!each.drift || (!news && !cause)) return each
      // It predates its check, so it is no drift. This happens on coming back from a branch that fixed it.
      if (news === 'old') return { ...each, drift: undefined }
      return { ...each, drift: { ...each.drift, ...news, ...(cause && { turn: cause.turn }) } }
    })
    return { ...state, tracked, causes }
  }
}
