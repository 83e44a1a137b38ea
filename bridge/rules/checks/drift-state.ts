import { keyOf } from '#core/rules/checks'
import { deleted, type Tracked } from '#core/rules/drift'
import type { CheckFailure, Violation } from '#core/rules/violations'
import { derivedFile } from '../derived-file'
import type { Cause } from './causes'

/** Where a check applied when it was last scanned for, and the commit that was checked out when it began. */
interface Baseline {
  globs: string[]
  commit?: string
  /** Its rule was switched off, or it was removed. What it found is kept, since Undo may bring it back. */
  pausedAt?: number
}

export interface DriftState {
  baselines: Record<string, Baseline>
  tracked: Tracked[]
  causes: Cause[]
  failures: CheckFailure[]
  /** With these, a bridge that starts reads only the files that changed while none ran. */
  scannedAt: number
  fileList: string
}

const pauseMs = 86_400_000
const empty: DriftState = { baselines: {}, tracked: [], causes: [], failures: [], scannedAt: 0, fileList: '' }

export const driftFile = (path: string) => derivedFile(path, empty)

/** The state of checks that were switched off or removed. It is kept for a day, in case Undo brings them back. */
export function pausedIn({ baselines, tracked }: DriftState, running: Set<string>, now: number) {
  const paused = Object.entries(baselines)
    .filter(([key, { pausedAt = now }]) => !running.has(key) && now - pausedAt < pauseMs)
    .map(([key, { commit, pausedAt = now }]): [string, Baseline] => [key, { globs: [], commit, pausedAt }])
  const kept = Object.fromEntries(paused)
  return { baselines: kept, tracked: tracked.filter((each) => keyOf(each) in kept) }
}

/** Drops the violations that only put a frozen file back as it was when its check began. */
export function withoutRestorations(violations: Violation[], stateFile: string): Violation[] {
  if (!violations.some(({ check }) => check.kind === 'frozen')) return violations
  const { tracked, causes } = driftFile(stateFile).data
  return violations.filter((violation) => {
    if (violation.check.kind !== 'frozen') return true
    const isOfFile = (each: Violation) => each.path === violation.path && keyOf(each) === keyOf(violation)
    const originals = tracked.filter((each) => isOfFile(each) && !each.drift)
    const wasAdded = originals.length === 0 && (tracked.some(isOfFile) || causes.some(isOfFile))
    return !(wasAdded
      ? violation.found === deleted
      : originals.some(({ found }) => found === violation.found))
  })
}

export const byPlace = (a: Violation, b: Violation) =>
  a.path < b.path ? -1 : a.path > b.path ? 1 : a.line - b.line
