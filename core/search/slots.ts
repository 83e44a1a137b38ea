/** What filters look at. Items share these, so a filter is decided once per group. */
export interface Group {
  type: string
  projectId: string
  hidden: boolean
}

/** One array per fact, indexed by slot, since these load far faster than an object per item. */
export interface SlotColumns {
  groups: Group[]
  ids: string[]
  versions: string[]
  groupOf: number[]
  nameLengths: number[]
  contentLengths: number[]
}

const REMOVED = -1
/** What a slot costs beside its postings, in words. */
const SLOT_WEIGHT = 20
/** Fewer removed words than this are not worth a compaction. */
const TOLERATED_WASTE = 100_000

const keyOf = ({ type, projectId, hidden }: Group) => JSON.stringify([type, projectId, hidden])

/**
 * Each version of an item takes a new slot, so postings only ever grow at their end.
 * A removed item's slot stays, empty, until the next compaction.
 */
export class Slots {
  readonly columns: SlotColumns
  readonly #groupNumbers: Map<string, number>
  count: number
  #weight = 0
  #removedWeight = 0

  constructor(
    columns: SlotColumns = {
      groups: [],
      ids: [],
      versions: [],
      groupOf: [],
      nameLengths: [],
      contentLengths: [],
    },
  ) {
    this.columns = columns
    this.#groupNumbers = new Map(columns.groups.map((group, number) => [keyOf(group), number]))
    this.count = columns.ids.length
    for (let slot = 0; slot < this.count; slot++) this.#weight += this.#weightOf(slot)
  }

  get length(): number {
    return this.columns.ids.length
  }

  get isWasteful(): boolean {
    return this.#removedWeight > Math.max(TOLERATED_WASTE, this.#weight / 2)
  }

  add(id: string, version: string, group: Group): number {
    const { groups, ids, versions, groupOf } = this.columns
    const key = keyOf(group)
    if (!this.#groupNumbers.has(key)) this.#groupNumbers.set(key, groups.push(group) - 1)
    versions.push(version)
    groupOf.push(this.#groupNumbers.get(key)!)
    this.count++
    return ids.push(id) - 1
  }

  /** In words. Follows each `add`. */
  setLengths(slot: number, nameLength: number, contentLength: number): void {
    this.columns.nameLengths[slot] = nameLength
    this.columns.contentLengths[slot] = contentLength
    this.#weight += this.#weightOf(slot)
  }

  remove(slot: number): void {
    this.columns.groupOf[slot] = REMOVED
    this.count--
    this.#removedWeight += this.#weightOf(slot)
  }

  isLive(slot: number): boolean {
    return this.columns.groupOf[slot] !== REMOVED
  }

  /** `slot` must be live. */
  groupAt(slot: number): Group {
    return this.columns.groups[this.columns.groupOf[slot]!]!
  }

  #weightOf(slot: number): number {
    return SLOT_WEIGHT + this.columns.nameLengths[slot]! + this.columns.contentLengths[slot]!
  }

  /** The live slots alone, and where each old slot went (-1 if nowhere). */
  compacted(): { slots: Slots; newSlots: Int32Array } {
    const { ids, versions, nameLengths, contentLengths } = this.columns
    const slots = new Slots()
    const newSlots = Int32Array.from(ids, (id, slot) => {
      if (!this.isLive(slot)) return -1
      const newSlot = slots.add(id, versions[slot]!, this.groupAt(slot))
      slots.setLengths(newSlot, nameLengths[slot]!, contentLengths[slot]!)
      return newSlot
    })
    return { slots, newSlots }
  }
}
