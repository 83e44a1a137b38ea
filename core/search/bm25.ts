import type { Postings } from './postings'
import type { Slots } from './slots'

/** BM25's parameters, under Orama's names. */
export interface Relevance {
  /** How slowly repeats of a word stop counting. */
  k: number
  /** How much long content is marked down. */
  b: number
}

const NAME = { weight: 4, b: 0.5 }

/** Scores kept for reuse, at eight bytes each: the earlier words of a query recur at every keystroke. */
const MOST_KEPT_SCORES = 1_000_000

/** What one query word adds to each item that holds it, in slot order. */
export interface TermScores {
  slots: Uint32Array
  scores: Float32Array
  highest: number
}

/**
 * BM25F over the items that one filter admits, as if the index held nothing else: a word that is
 * everywhere in this project is not rare because other projects lack it. Valid until the index changes.
 */
export class Bm25 {
  /** Per slot, what one occurrence counts for; 0 in a slot that is not admitted. */
  readonly #nameFactors: Float32Array
  readonly #contentFactors: Float32Array
  readonly #count: number
  readonly #kept = new Map<Postings, TermScores>()
  #keptScores = 0
  readonly #foundSlots: Uint32Array
  readonly #frequencies: Float32Array

  constructor(
    slots: Slots,
    admitted: number[],
    readonly relevance: Relevance,
  ) {
    const { nameLengths, contentLengths } = slots.columns
    this.#count = admitted.length
    this.#nameFactors = lengthFactors(nameLengths, admitted, NAME)
    this.#contentFactors = lengthFactors(contentLengths, admitted, { weight: 1, b: relevance.b })
    this.#foundSlots = new Uint32Array(admitted.length)
    this.#frequencies = new Float32Array(admitted.length)
  }

  ofTerm(postings: Postings): TermScores {
    let term = this.#kept.get(postings)
    if (term) return term
    let found = 0
    postings.forEach((slot, inName, inContent) => {
      const frequency = this.#frequency(slot, inName, inContent)
      if (frequency === 0) return
      this.#foundSlots[found] = slot
      this.#frequencies[found++] = frequency
    })
    term = this.#scoreFound(found)
    if ((this.#keptScores += found + 50) > MOST_KEPT_SCORES) {
      this.#kept.clear()
      this.#keptScores = found
    }
    this.#kept.set(postings, term)
    return term
  }

  /** Scores all completions as one term, in the items that lack the word as typed, below all that have it. */
  ofCompletions(completions: Iterable<Postings>, exact: TermScores | undefined): TermScores {
    const sums = new Float32Array(this.#nameFactors.length)
    for (const postings of completions) {
      postings.forEach((slot, inName, inContent) => {
        sums[slot]! += this.#frequency(slot, inName, inContent)
      })
    }
    let lowestExact = Infinity
    exact?.slots.forEach((slot, at) => {
      sums[slot] = 0
      lowestExact = Math.min(lowestExact, exact.scores[at]!)
    })
    let found = 0
    for (let slot = 0; slot < sums.length; slot++) {
      if (sums[slot] === 0) continue
      this.#foundSlots[found] = slot
      this.#frequencies[found++] = sums[slot]!
    }
    return this.#scoreFound(found, lowestExact)
  }

  #frequency(slot: number, inName: number, inContent: number): number {
    const ofContent = inContent * this.#contentFactors[slot]!
    return inName ? ofContent + inName * this.#nameFactors[slot]! : ofContent
  }

  #scoreFound(found: number, ceiling = Infinity): TermScores {
    const { k } = this.relevance
    const idf = Math.log(1 + (this.#count - found + 0.5) / (found + 0.5))
    const limit = Math.min(idf * (k + 1), ceiling)
    const scores = this.#frequencies.slice(0, found)
    let highest = 0
    for (let at = 0; at < found; at++) {
      scores[at] = (limit * scores[at]!) / (k + scores[at]!)
      if (scores[at]! > highest) highest = scores[at]!
    }
    return { slots: this.#foundSlots.slice(0, found), scores, highest }
  }
}

function lengthFactors(lengths: number[], admitted: number[], { weight, b }: typeof NAME): Float32Array {
  let total = 0
  for (const slot of admitted) total += lengths[slot]!
  const average = total / admitted.length || 1
  const factors = new Float32Array(lengths.length)
  for (const slot of admitted) factors[slot] = weight / (1 - b + (b * lengths[slot]!) / average)
  return factors
}
