import { partitionPoint } from '../text/partition-point'

/** A sorted list of strings that is searched where it lies, so loading it costs nothing. */
export class SortedStrings {
  /** String `n` is the UTF-16 units from `starts[n]` to `starts[n + 1]`. */
  constructor(
    readonly units: Uint16Array,
    readonly starts: Uint32Array,
  ) {}

  static of(sorted: string[]): SortedStrings {
    const units = new Uint16Array(sorted.reduce((total, text) => total + text.length, 0))
    const starts = new Uint32Array(sorted.length + 1)
    let end = 0
    sorted.forEach((text, position) => {
      for (let at = 0; at < text.length; at++) units[end++] = text.charCodeAt(at)
      starts[position + 1] = end
    })
    return new SortedStrings(units, starts)
  }

  get length(): number {
    return this.starts.length - 1
  }

  at(position: number): string {
    const units = this.units.subarray(this.starts[position], this.starts[position + 1])
    return Reflect.apply(String.fromCharCode, null, units) as string
  }

  indexOf(text: string): number {
    const position = this.#firstFrom(text)
    return position < this.length && this.#compare(position, text) === 0 ? position : -1
  }

  startingWith(prefix: string): [from: number, to: number] {
    return [this.#firstFrom(prefix), this.#firstFrom(prefix + '\uffff')]
  }

  #firstFrom(text: string): number {
    return partitionPoint(this.length, (at) => this.#compare(at, text) < 0)
  }

  #compare(position: number, text: string): number {
    const start = this.starts[position]!
    const length = this.starts[position + 1]! - start
    for (let at = 0; at < length && at < text.length; at++) {
      const difference = this.units[start + at]! - text.charCodeAt(at)
      if (difference) return difference
    }
    return length - text.length
  }
}
