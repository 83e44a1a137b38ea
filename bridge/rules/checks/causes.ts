import { existsSync } from 'node:fs'
import { groupBy } from '#core/map/group-by'
import { isSame } from '#core/map/merge'
import { CheckIndex, keyOf, type CheckedRule } from '#core/rules/checks'
import type { Drift, Tracked, TurnCause } from '#core/rules/drift'
import { newViolations, pairUp, type Violation } from '#core/rules/violations'
import type { Git } from '../../git/git'
import { blameFrozen, blameLines } from './blame'
import { changesSince, forkPoint } from './changes-since'
import type { Judge } from './checker'

/**
 * A turn's report that it introduced a violation. It is kept until a scan of the project's folder finds that
 * violation, so that Review can name the turn. For a worktree, that is after the merge.
 */
export interface Cause extends Violation {
  turn: TurnCause
  /** The worktree that has the violation, for as long as it does. */
  worktree?: string
  /** When it was reported, or left its worktree. */
  at: number
}

const mostBlamedFiles = 100
const mostCauses = 1000
/** A cause whose violation no scan has found within this time is dropped: it was fixed meanwhile. */
const causeMs = 10 * 60_000

/**
 * Adds new reports, without duplicates. A turn reports a violation after the command and again at its end, and the
 * spare report would be blamed for a later violation.
 */
export function withCauses(causes: Cause[], reports: Cause[][], tracked: Tracked[]): Cause[] {
  const current = causes.filter(({ worktree, at }) => worktree || Date.now() - at < causeMs)
  return reports.reduce((all, report) => {
    const isOfTurn = (turn: TurnCause | undefined) => isSame(turn, report[0]?.turn)
    const found = tracked.filter(({ drift, goneAt }) => isOfTurn(drift?.turn) && !goneAt)
    const news = newViolations([...found, ...all.filter(({ turn }) => isOfTurn(turn))], report)
    return [...news, ...all].slice(0, mostCauses)
  }, current)
}

/**
 * Pairs each drift with the report of the turn that caused it. A drift that has a turn already gets another only from
 * a `fresh` report, as when its line was removed and then written again.
 */
export function turnsBehind(waiting: Tracked[], causes: Cause[], fresh: Set<Cause>): Map<Violation, Cause> {
  const here = causes.filter(({ worktree }) => !worktree)
  const unexplained = waiting.filter(({ drift }) => !drift?.turn)
  // A worktree's violation gets here only by a merge, so its text must match exactly.
  const turns = pairUp(
    [...here, ...causes.filter(({ worktree }) => worktree)],
    unexplained,
    ({ worktree }) => !worktree,
  )
  const used = new Set(turns.values())
  for (const [path, own] of groupBy(here, (each) =>
    fresh.has(each) && !used.has(each) ? [each.path] : [],
  )) {
    const explained = waiting.filter((each) => each.path === path && each.drift?.turn)
    for (const [drift, cause] of pairUp(own, explained, () => false)) turns.set(drift, cause)
  }
  return turns
}

/** Worktrees are not watched, so each that holds a cause is compared with where its branch began. */
export async function followInWorktrees(causes: Cause[], git: Git, rules: CheckedRule[], checker: Judge) {
  const followed = new Map<Cause, Violation>()
  for (const [tree, own] of groupBy(causes, ({ worktree }) => (worktree ? [worktree] : []))) {
    const there = git.in(tree)
    const base =
      existsSync(tree) && (await forkPoint(there, (await git.idOf('HEAD')) ?? 'HEAD').catch(() => ''))
    if (!base) continue
    const changes = await changesSince(there, base, new CheckIndex(rules))
    const { violations } = await checker.judge(tree, rules, changes)
    for (const [violation, cause] of pairUp(own, violations)) followed.set(cause, violation)
  }
  return causes.map((cause): Cause => {
    const violation = followed.get(cause)
    if (violation) return { ...cause, ...violation }
    return cause.worktree ? { ...cause, worktree: undefined, at: Date.now() } : cause
  })
}

/** Asks `git blame` for the commit behind each drift. `old` means that the line was there before its check began. */
export async function blameCommits(
  waiting: Tracked[],
  git: Git,
  baseOf: (violation: Violation) => string | undefined,
) {
  const learnt = new Map<Violation, Partial<Drift> | 'old'>()
  const uncommitted = waiting.filter(({ drift }) => !drift?.commit)
  const askedAt = uncommitted.length > 0 ? await git.idOf('HEAD') : undefined
  const due = askedAt ? uncommitted.filter(({ drift }) => drift?.askedAt !== askedAt) : []
  const files = [...groupBy(due, (each) => [keyOf(each) + each.path]).values()]
  for (const all of files.slice(0, mostBlamedFiles)) {
    const first = all[0]!
    if (first.check.kind === 'frozen') {
      learnt.set(first, { askedAt, ...(await blameFrozen(git, first, baseOf(first))) })
      continue
    }
    const lines = all.map(({ line }) => line)
    const blamed = await blameLines(git, first.path, lines, baseOf(first))
    for (const each of all) {
      const commit = blamed.get(each.line)
      learnt.set(each, commit === 'old' ? commit : { askedAt, commit })
    }
  }
  return learnt
}
