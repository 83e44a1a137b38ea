import { hunksIn } from '#core/chat/diffs/hunks'
import { revertOf } from '#core/chat/diffs/verdicts'
import type { Verdict } from '#core/protocol/undo-calls'
import type { ContentStore } from '../../../git/calls/content-store'
import { linesIn } from '../../../git/calls/net-changes'
import type { ChangesNeeds } from '../needs'
import { hunksOf, isAllOrNothing, type FilePatch, type Patch } from '../patches'
import { Journals } from './journal'
import type { FileOrLink } from './work-tree'

// Reverting a change that a later turn has removed only marks it. Taking that turn back brings the change back, so a
// rewind must revert it again.

/** The turns that a rewind has passed on its way back. */
export class LaterTurns {
  readonly #byPath = new Map<string, { endedAt: number; verdicts: Verdict[] }[]>()
  readonly #revertTimes = new Map<string, number>()

  constructor(private readonly needs: ChangesNeeds) {}

  add({ changes, endedAt = 0 }: Patch, byFile: Map<string, Verdict[]>): void {
    for (const { file, before } of changes) {
      const turn = { endedAt, verdicts: byFile.get(file) ?? [null] }
      for (const path of new Set([file, before?.path ?? file])) {
        const turns = this.#byPath.get(path)
        if (turns) turns.push(turn)
        else this.#byPath.set(path, [turn])
      }
    }
  }

  /** Whether a part was reverted while one of these turns' changes to its file was in place. */
  mayBringBack(file: string, verdict: Verdict): boolean {
    const turns = this.#byPath.get(file)
    if (!turns || !revertOf(verdict)) return false
    const time = this.#revertedAt(verdict)
    return turns.some(
      ({ endedAt, verdicts }) => endedAt < time && verdicts.some((own) => time < this.#revertedAt(own)),
    )
  }

  /** Infinity for a part that is not reverted. */
  #revertedAt(verdict: Verdict): number {
    const id = revertOf(verdict)
    if (!id) return Infinity
    const time = this.#revertTimes.get(id) ?? new Journals(this.needs).find(id)?.at ?? 0
    this.#revertTimes.set(id, time)
    return time
  }
}

/** For each part of a change, whether the file has it now. */
export function partsPresent(store: ContentStore, change: FilePatch, now: FileOrLink | undefined): boolean[] {
  const { before, after } = change.kept ?? {}
  if (!before) return [now !== undefined]
  if (isAllOrNothing(change)) return [now?.id === after?.id]
  const [lines, left] = [linesIn(store, now), linesIn(store, after)]
  const hunks = hunksOf(change)
  const present = lines && left ? hunksIn(lines, hunks, left) : hunks.map(() => false)
  return [...present, now?.mode === after?.mode]
}
