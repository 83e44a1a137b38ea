import { idFrom } from '../map/new-records'
import type { Commit } from './staleness'
import { pairUp, type Violation } from './violations'

export interface TurnCause {
  chatId: string
  chatName: string
  turn: string
}

export interface Drift {
  /** The id of its proposal. It stays the same when the line moves, so that a dismissal still applies. */
  id: string
  at: number
  turn?: TurnCause
  commit?: Commit
  /** The commit that was checked out when git was last asked for the cause. */
  askedAt?: string
  /** For a frozen file, its first changed line. */
  firstChange?: { line: number; text: string }
}

/** Without `drift`, it was there when its check began. For a frozen file that is the state to keep. */
export interface Tracked extends Violation {
  drift?: Drift
  goneAt?: number
}

/** How long a line may be on its way between files, as from a cut to its paste. */
const moveMs = 10 * 60_000
/** How long a dismissal is kept once its line is gone, as while another branch is checked out. */
const dismissalMs = 30 * 86_400_000

export const deleted = 'deleted'

interface Rescan {
  found: Violation[]
  /** Whether this scan looked where the violation is, so that its absence from `found` means that it is gone. */
  covers(violation: Violation): boolean
  /** Its check has only just begun to apply to its file. */
  isFromBefore(violation: Violation): boolean
  isDismissed(drift: Drift): boolean
  now: number
}

const isFrozenState = ({ check, drift }: Tracked) => check.kind === 'frozen' && !drift
const placeOf = ({ ruleId, path }: Violation) => `${ruleId} ${path}`

/** Matches each violation to the same one in the last scan. One with no match is new, and is marked as drift. */
export function track(tracked: Tracked[], rescan: Rescan): Tracked[] {
  const { now } = rescan
  const found = [...rescan.found, ...deletions(tracked, rescan)]
  const paths = new Set(found.map(({ path }) => path))
  const goneFor = ({ goneAt = now }: Tracked) => now - goneAt
  const isKept = (each: Tracked) =>
    isFrozenState(each) ||
    goneFor(each) < (each.drift && rescan.isDismissed(each.drift) ? dismissalMs : moveMs)
  const kept = tracked.filter(isKept)
  const inPlay = new Set([
    ...kept.filter((each) => each.goneAt === undefined && rescan.covers(each)),
    ...kept.filter((each) => each.goneAt !== undefined && (goneFor(each) < moveMs || paths.has(each.path))),
  ])
  // A violation that was gone matches only if its exact line returns. A merely similar line is a new one.
  const pairs = pairUp([...inPlay], found, ({ goneAt }) => goneAt === undefined)

  const open = new Map<string, string>()
  for (const each of kept)
    if (each.drift && !rescan.isDismissed(each.drift)) open.set(placeOf(each), each.drift.id)
  const present = found.map((violation): Tracked => {
    const earlier = pairs.get(violation)
    if (earlier) return { ...violation, drift: earlier.drift }
    if (rescan.isFromBefore(violation)) return violation
    const id = open.get(placeOf(violation)) ?? idFrom('drift', placeOf(violation), String(now))
    return { ...violation, drift: { id, at: now } }
  })
  const paired = new Set(pairs.values())
  const others = kept
    .filter((each) => !paired.has(each))
    .map((each) => (inPlay.has(each) ? { goneAt: now, ...each } : each))
  return withLateMoves([...others, ...present], now)
}

/** A frozen file that is missing has changed too. */
function deletions(tracked: Tracked[], rescan: Rescan): Violation[] {
  const present = new Set(rescan.found.map(({ path }) => path))
  return tracked
    .filter((each) => isFrozenState(each) && rescan.covers(each) && !present.has(each.path))
    .map(({ ruleId, check, path }) => ({ ruleId, check, path, line: 1, text: '', found: deleted }))
}

/** A line that was pasted first and cut afterwards has moved all the same. */
function withLateMoves(tracked: Tracked[], now: number): Tracked[] {
  const lines = tracked.filter(({ check }) => check.kind !== 'frozen')
  const pairs = pairUp(
    lines.filter(({ drift, goneAt }) => !drift && goneAt !== undefined),
    lines.filter(({ drift, goneAt }) => drift && goneAt === undefined && now - drift.at < moveMs),
    () => false,
  )
  const cut = new Set(pairs.values())
  return tracked
    .filter((each) => !cut.has(each))
    .map((each) => (pairs.has(each) ? { ...each, drift: undefined } : each))
}
