import { changesHeld } from '#core/chat/diffs/hunks'
import { revertOf } from '#core/chat/diffs/verdicts'
import type { Verdict } from '#core/protocol/undo-calls'
import { linesIn } from '../../../git/calls/net-changes'
import type { KeptFile } from '../kept-turns'
import type { WithVerdicts } from '../needs'
import { hunksOf, isAllOrNothing, type FilePatch, type Patch } from '../patches'
import { Journals } from './journal'

// Reverting a change that a later turn has removed only marks it. Taking that turn back brings the change back, so a
// rewind must revert it again.

type Version = KeptFile['after']

/** What a turn left of a file, from its end until it was reverted. */
interface Left {
  version: Version
  from: number
  parts: Verdict[]
}

/** The turns that a rewind has passed on its way back. */
export class LaterTurns {
  readonly #byPath = new Map<string, Left[]>()
  readonly #revertTimes = new Map<string, number>()

  constructor(private readonly needs: WithVerdicts) {}

  add({ changes, at = 0 }: Patch, verdicts: Map<string, Verdict[]>): void {
    for (const { file, before, kept } of changes) {
      if (!before || !kept) continue
      const version = file === before.path ? kept.after : undefined
      const left = { version, from: at, parts: verdicts.get(file) ?? [null] }
      this.#byPath.set(before.path, [...(this.#byPath.get(before.path) ?? []), left])
    }
  }

  /** For the changes that these turns had removed when they were reverted: which parts a version has again. */
  findingAgain(change: FilePatch, parts: Verdict[]): ((version: Version) => number[]) | undefined {
    if (!change.kept || !parts.some(revertOf)) return undefined
    const removed = (this.#byPath.get(change.file) ?? []).flatMap((left) => {
      const until = Math.max(...left.parts.map((verdict) => this.#timeOf(verdict)))
      return this.#held(change, left.version).flatMap((held, part) => {
        const time = this.#timeOf(parts[part])
        if (time <= left.from || time >= until) return []
        return held.flatMap((isHeld, at) => (isHeld ? [] : { part, at }))
      })
    })
    if (removed.length === 0) return undefined
    return (version) => {
      const held = this.#held(change, version)
      return removed.flatMap(({ part, at }) => (held[part]?.[at] ? part : []))
    }
  }

  /** By part, whether that version of the file has each of the part's changes. */
  #held(change: FilePatch, version: Version): boolean[][] {
    const { store } = this.needs.callChanges.watch
    const after = change.kept?.after
    if (isAllOrNothing(change)) return [[version?.id === after?.id]]
    return changesHeld(hunksOf(change), linesIn(store, after) ?? [], linesIn(store, version) ?? [])
  }

  /** When a part was reverted, or infinity. */
  #timeOf(verdict: Verdict | undefined): number {
    const id = revertOf(verdict)
    if (!id) return Infinity
    const time = this.#revertTimes.get(id) ?? new Journals(this.needs).find(id)?.at ?? 0
    this.#revertTimes.set(id, time)
    return time
  }
}
