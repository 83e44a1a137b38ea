import { partitionPoint } from '#core/text/partition-point'

export interface LoggedRecord {
  id: string
  revision: number
  at: number
  length: number
}

/** In the order of the log. Each id has three numbers: its revision, position and length. */
export interface SavedLogIndex {
  ids: string[]
  numbers: Float64Array
}

/**
 * Where in the log each record's latest line is. A snapshot's arrays are used directly, so opening a large map builds
 * no objects.
 */
export class LogIndex {
  readonly #saved: SavedLogIndex
  #savedAt: Map<string, number> | undefined
  /** In the order of the log, superseded ones included. */
  readonly #later: LoggedRecord[] = []
  readonly #latest = new Map<string, LoggedRecord>()

  constructor(saved: SavedLogIndex = { ids: [], numbers: new Float64Array() }) {
    this.#saved = saved
  }

  add(logged: LoggedRecord): void {
    this.#later.push(logged)
    this.#latest.set(logged.id, logged)
  }

  get(id: string): LoggedRecord | undefined {
    if (this.#latest.has(id)) return this.#latest.get(id)
    if (!this.#savedAt) {
      const savedAt = (this.#savedAt = new Map<string, number>())
      this.#saved.ids.forEach((saved, slot) => savedAt.set(saved, slot))
    }
    const slot = this.#savedAt.get(id)
    return slot === undefined ? undefined : this.#at(slot)
  }

  /** Oldest first. */
  *after(revision: number): Generator<LoggedRecord> {
    const count = this.#saved.ids.length + this.#later.length
    const first = partitionPoint(count, (slot) => this.#at(slot).revision <= revision)
    for (let slot = first; slot < count; slot++) {
      const logged = this.#at(slot)
      if ((this.#latest.get(logged.id) ?? logged) === logged) yield logged
    }
  }

  save(): SavedLogIndex {
    const all = [...this.after(0)]
    const numbers = Float64Array.from(all.flatMap(({ revision, at, length }) => [revision, at, length]))
    return { ids: all.map(({ id }) => id), numbers }
  }

  #at(slot: number): LoggedRecord {
    const { ids, numbers } = this.#saved
    const id = ids[slot]
    if (id === undefined) return this.#later[slot - ids.length]!
    return { id, revision: numbers[3 * slot]!, at: numbers[3 * slot + 1]!, length: numbers[3 * slot + 2]! }
  }
}
