import { Conflict, editsBetween, linesOf, mergeEdits, type LineEdit } from '#core/chat/diffs/line-edits'
import { groupBy } from '#core/map/group-by'
import { limits } from '#core/protocol/limits'
import { pacer } from '../../base/pacer'
import type { ContentStore } from './content-store'
import type { Step } from './recording'
import { isFolder, isLink, isSameVersion, type Difference, type Version } from './version'

/**
 * What some calls did to one file, taken together. What the person saved between them is in `before` too, so that
 * the two sides differ by the agent's work alone.
 */
export interface NetChange
  extends
    Difference,
    Pick<Step, 'isFromCommand' | 'isFromBackground' | 'isShared' | 'isMovedIn' | 'readSecret'> {
  /** Its path before, if it was renamed. */
  from?: string
  /** Between two calls the person edited what the first had written. That part stands in `before`, as theirs. */
  isPartlyTheirs?: boolean
  /** The path of another change, whose earlier content was moved into this file. */
  holds?: string
}

/** These bound the time taken to separate edits, and to pair renamed files. */
const [mostEditsTried, mostPairsCompared] = [200, 2500]

/** A file's lines, a byte to a character. Undefined for what is binary, too large, not kept or no plain file. */
export function linesIn(
  store: ContentStore,
  version: Pick<Version, 'id' | 'mode' | 'size'> | undefined,
): string[] | undefined {
  if (!version?.id || isLink(version.mode) || version.size > limits.diffedFileBytes) return undefined
  const bytes = store.read(version.id)
  return bytes.subarray(0, 8000).includes(0) ? undefined : linesOf(bytes.toString('latin1'))
}

/** In the order of their paths. The store must hold the steps' contents. */
export async function netChanges(store: ContentStore, given: Step[]): Promise<NetChange[]> {
  const steps = withoutDoubtful(given)
  const [byPath, firstSeen, pace] = [new Map<string, NetChange>(), new Map<string, Version>(), pacer()]
  for (const { call: _call, ...step } of steps) {
    await pace()
    if (isSameVersion(step.before, step.after)) continue
    const earlier = byPath.get(step.path)
    byPath.set(step.path, earlier ? together(store, earlier, step) : step)
    if (step.after && !firstSeen.has(step.path)) firstSeen.set(step.path, step.after)
  }
  const changes = [...byPath.values()].filter(({ before, after }) => !isSameVersion(before, after))
  const fromElsewhere = pathsFilledFromElsewhere(steps)
  for (const change of changes) if (!fromElsewhere.has(change.path)) delete change.isMovedIn
  const all = withRenames(store, changes, firstSeen)
  noteMoves(all, steps, byPath)
  return all.sort((a, b) => (a.path < b.path ? -1 : 1))
}

/** In a file that another call has changed, what may be the person's counts as theirs, so that the rest can be reverted. */
function withoutDoubtful(steps: Step[]): Step[] {
  const leftRunning = new Set(steps.flatMap(({ call, isFromBackground }) => (isFromBackground ? call : [])))
  const sure = steps.filter(
    ({ call, before, after }) => !leftRunning.has(call) && !isSameVersion(before, after),
  )
  const changed = new Set(sure.map(({ path }) => path))
  return steps.filter(({ path, isFromBackground }) => !isFromBackground || !changed.has(path))
}

/** Leaves out moves between watched paths. Reverting those loses nothing, since the first path gets its file back. */
function pathsFilledFromElsewhere(steps: Step[]): Set<string> {
  const [paths, ownContents] = [new Set<string>(), new Set<string | undefined>()]
  for (const ofCall of groupBy(steps, ({ call }) => [call]).values()) {
    for (const { path, before } of ofCall) if (before?.id && !paths.has(path)) ownContents.add(before.id)
    for (const { path, after, isMovedIn } of ofCall)
      if (isMovedIn && !ownContents.has(after?.id)) paths.add(path)
  }
  return paths
}

const inodeOf = ({ inode, bornAt }: Version) => bornAt > 0 && `${inode} ${bornAt}`
const contentOf = ({ id, size }: Version) => size > 0 && id

/** For moves that are no plain rename: onto another file, or from a name that was then used again. */
function noteMoves(changes: NetChange[], steps: Step[], atPath: Map<string, NetChange>): void {
  const listedAs = new Map(
    changes.flatMap((each) => [each.path, each.from ?? each.path].map((path) => [path, each])),
  )
  const origins = new Map<unknown, string>()
  for (const { path, before, after } of steps) {
    const keys = before ? [inodeOf(before), !after && contentOf(before)] : []
    const { before: existed, isPartlyTheirs } = atPath.get(path) ?? {}
    for (const key of keys)
      if (key && (isPartlyTheirs || (existed && !origins.has(key)))) origins.set(key, path)
  }
  for (const { path, after } of steps) {
    const origin = after && (origins.get(inodeOf(after)) ?? origins.get(contentOf(after)))
    const [change, source] = [listedAs.get(path), origin && listedAs.get(origin)]
    if (!origin || !change?.after || source === change) continue
    // The person has since edited the path that it came from, so a revert will not restore it there.
    if (atPath.get(origin)?.isPartlyTheirs) change.isMovedIn = true
    else if (source) change.holds = source.path
  }
}

function together(store: ContentStore, earlier: NetChange, step: NetChange): NetChange {
  const both = { ...earlier, ...step, before: earlier.before }
  if (isSameVersion(earlier.after, step.before)) return both
  const isNothingLeft =
    isSameVersion(earlier.before, earlier.after) || isSameVersion(earlier.before, step.before)
  return { ...both, ...(isNothingLeft ? { before: step.before } : withoutAgent(store, earlier, step.before)) }
}

/** The file that the person saved, with as much of an earlier change taken out as does not touch their edits. */
function withoutAgent(
  store: ContentStore,
  earlier: Difference,
  saved: Version | undefined,
): Partial<NetChange> {
  const [original, left, theirs] = [earlier.before, earlier.after, saved].map((each) => linesIn(store, each))
  if (!original || !left || !theirs || !saved)
    return saved || earlier.before ? { before: saved, isPartlyTheirs: true } : { before: saved }
  function attempt(edits: LineEdit[], base: string[], current: string[]): string | undefined {
    try {
      return mergeEdits(base, edits, current)
    } catch (error) {
      if (error instanceof Conflict) return undefined
      throw error
    }
  }
  const edits = editsBetween(left, original)
  const whole = attempt(edits, left, theirs)
  const fitting = () =>
    edits.slice(0, mostEditsTried).filter((edit) => attempt([edit], left, theirs) !== undefined)
  const bytes = Buffer.from(whole ?? attempt(fitting(), left, theirs) ?? theirs.join(''), 'latin1')
  const mode = saved.mode === earlier.after?.mode ? (earlier.before?.mode ?? saved.mode) : saved.mode
  const before = { ...saved, mode, size: bytes.length, id: store.keepBytes(bytes) }
  return whole === undefined ? { before, isPartlyTheirs: true } : { before }
}

/** Pairs each deleted file with a new one that began as the same file, with the same bytes, or most like it. */
function withRenames(
  store: ContentStore,
  changes: NetChange[],
  firstSeen: Map<string, Version>,
): NetChange[] {
  const isPlain = (version: Version | undefined) =>
    !!version && !isLink(version.mode) && !isFolder(version.mode)
  const deleted = new Set(changes.filter(({ before, after }) => isPlain(before) && !after))
  const added = new Set(changes.filter(({ before, after }) => !before && isPlain(after)))
  const paired = new Set<NetChange>()
  function pair(gone: NetChange, made: NetChange): void {
    Object.assign(made, { ...gone, ...made, from: gone.path, before: gone.before })
    deleted.delete(gone)
    added.delete(made)
    paired.add(gone)
  }

  for (const identityOf of [inodeOf, contentOf]) {
    const byIdentity = new Map([...deleted].map((gone) => [gone.before && identityOf(gone.before), gone]))
    for (const made of added) {
      const first = firstSeen.get(made.path)
      const identity = first && identityOf(first)
      const gone = identity ? byIdentity.get(identity) : undefined
      if (!gone || !deleted.has(gone)) continue
      pair(gone, made)
      delete made.isMovedIn
    }
  }

  if (deleted.size > 0 && added.size > 0 && deleted.size * added.size <= mostPairsCompared) {
    const linesOfSmall = (version?: Version) =>
      new Set(version && version.size < 200_000 ? linesIn(store, version) : [])
    const old = [...deleted].map((gone) => ({ gone, lines: linesOfSmall(gone.before) }))
    for (const made of added) {
      const lines = [...linesOfSmall(made.after)]
      const shareWith = (other: Set<string>) =>
        lines.filter((line) => other.has(line)).length / Math.max(1, lines.length, other.size)
      const [best] = old
        .filter(({ gone }) => deleted.has(gone))
        .map(({ gone, lines }) => ({ gone, share: shareWith(lines) }))
        .sort((a, b) => b.share - a.share)
      if (best && best.share > 0.5) pair(best.gone, made)
    }
  }
  return changes.filter((change) => !paired.has(change))
}
