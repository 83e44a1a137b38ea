import { hunksIn } from '#core/chat/diffs/hunks'
import { revertOf } from '#core/chat/diffs/verdicts'
import type { Verdict } from '#core/protocol/undo-calls'
import { linesIn } from '../../../git/calls/net-changes'
import type { KeptFile } from '../kept-turns'
import type { WithVerdicts } from '../needs'
import { hunksOf, isAllOrNothing, type FilePatch, type Patch } from '../patches'
import { Journals, type RevertStep } from './journal'

// Reverting a change that a later turn has removed only marks it. Taking that turn back brings the change back, so a
// rewind counts it as not reverted.

type Version = KeptFile['after']

/** What a turn left at a path, and the verdicts on that. */
interface Left {
  version: Version
  endedAt: number
  verdicts: Verdict[]
}

const stepKey = (patch: string, file: string) => `${patch}/${file}`

/** The turns that a rewind has passed on its way back. */
export class LaterTurns {
  readonly #byPath = new Map<string, Left[]>()
  readonly #reverts = new Map<string, { time: number; steps: Map<string, RevertStep> }>()

  constructor(private readonly needs: WithVerdicts) {}

  add({ changes, endedAt = Infinity }: Patch, byFile: Map<string, Verdict[]>): void {
    for (const { file, before, kept } of changes) {
      const verdicts = byFile.get(file) ?? [null]
      for (const path of kept ? new Set([file, before?.path ?? file]) : []) {
        const left = { version: path === file ? kept?.after : undefined, endedAt, verdicts }
        this.#byPath.set(path, [...(this.#byPath.get(path) ?? []), left])
      }
    }
  }

  /** Whether a part of a change was missing from its file at some time between its turn and its revert. */
  wasGoneAnyway(patch: string, change: FilePatch, verdicts: Verdict[]): boolean[] {
    const known = new Map<Version, boolean[]>()
    const lacks = (version: Version, part: number) => {
      if (!known.has(version)) known.set(version, this.#partsIn(version, change))
      return known.get(version)?.[part] === false
    }
    return verdicts.map((verdict, part) => {
      const revert = this.#revertOf(verdict)
      const step = revert?.steps.get(stepKey(patch, change.file))
      if (!revert || !step || !change.kept) return false
      const didNothing = !step.from && !step.to
      if (didNothing || lacks(step.from, part)) return true
      const inPlace = this.#byPath.get(change.file)?.filter((left) => this.#wasInPlace(left, revert.time))
      return inPlace?.some(({ version }) => lacks(version, part)) ?? false
    })
  }

  #wasInPlace({ endedAt, verdicts }: Left, time: number): boolean {
    return endedAt < time && verdicts.some((verdict) => time < (this.#revertOf(verdict)?.time ?? Infinity))
  }

  /** For each part of a change, whether that version of the file has it. */
  #partsIn(version: Version, change: FilePatch): boolean[] {
    const { store } = this.needs.callChanges.watch
    const after = change.kept?.after
    if (isAllOrNothing(change)) return [version?.id === after?.id]
    const hunks = hunksIn(linesIn(store, version) ?? [], hunksOf(change), linesIn(store, after) ?? [])
    return [...hunks, version?.mode === after?.mode]
  }

  #revertOf(verdict: Verdict) {
    const id = revertOf(verdict)
    if (id && !this.#reverts.has(id)) {
      const { at = 0, steps = [] } = new Journals(this.needs).find(id) ?? {}
      const byKey = new Map(steps.map((step) => [stepKey(step.patch, step.file), step]))
      this.#reverts.set(id, { time: at, steps: byKey })
    }
    return this.#reverts.get(id ?? '')
  }
}
