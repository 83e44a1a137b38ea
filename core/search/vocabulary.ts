import { Postings } from './postings'
import { SortedStrings } from './sorted-strings'
import { stem } from './word-forms'

/** A term is a stem. Its words are kept too, since "runni" starts "running" but not "run". */
export interface PackedVocabulary {
  terms: SortedStrings
  words: SortedStrings
  termOfWord: Uint32Array
  /** Term `n` has the postings from `postingStarts[n]` to `postingStarts[n + 1]`. */
  postings: Uint8Array
  postingStarts: Uint32Array
  lastSlots: Uint32Array
}

/** Finds the postings of a word: in the packed form that was loaded, or among what came since. */
export class Vocabulary {
  readonly #packed: PackedVocabulary
  readonly #opened = new Map<number, Postings>()
  readonly #newTerms = new Map<string, Postings>()
  /** Every word indexed since packing, which spares stemming it again. */
  readonly #recentWords = new Map<string, Postings>()

  constructor(packed = pack([], [])) {
    this.#packed = packed
  }

  find(word: string): Postings | undefined {
    const recent = this.#recentWords.get(word)
    if (recent) return recent
    const position = this.#packed.words.indexOf(word)
    if (position >= 0) return this.#open(this.#packed.termOfWord[position]!)
    const stemmed = stem(word)
    const term = this.#packed.terms.indexOf(stemmed)
    return term >= 0 ? this.#open(term) : this.#newTerms.get(stemmed)
  }

  findOrAdd(word: string): Postings {
    return this.#recentWords.get(word) ?? this.#add(word)
  }

  #add(slice: string): Postings {
    // In V8 a slice of 13 characters or more keeps the whole text that it was cut from in memory.
    const word = slice.length < 13 ? slice : slice.split('').join('')
    const stemmed = stem(word)
    const term = this.#packed.terms.indexOf(stemmed)
    let postings = term >= 0 ? this.#open(term) : this.#newTerms.get(stemmed)
    if (!postings) this.#newTerms.set(stemmed, (postings = new Postings()))
    this.#recentWords.set(word, postings)
    return postings
  }

  startingWith(prefix: string): Set<Postings> {
    const found = new Set<Postings>()
    const [from, to] = this.#packed.words.startingWith(prefix)
    for (let position = from; position < to; position++) {
      found.add(this.#open(this.#packed.termOfWord[position]!))
    }
    this.#recentWords.forEach((postings, word) => {
      if (word.startsWith(prefix)) found.add(postings)
    })
    return found
  }

  #open(term: number): Postings {
    let opened = this.#opened.get(term)
    if (!opened) {
      const { postings, postingStarts, lastSlots } = this.#packed
      opened = new Postings(postings.subarray(postingStarts[term], postingStarts[term + 1]), lastSlots[term])
      this.#opened.set(term, opened)
    }
    return opened
  }

  /** Packs everything. With `newSlots`, also drops removed items and the terms that only they held. */
  pack(newSlots?: Int32Array): PackedVocabulary {
    const { terms, words, termOfWord } = this.#packed
    const allTerms = [...this.#newTerms]
    for (let term = 0; term < terms.length; term++) allTerms.push([terms.at(term), this.#open(term)])
    const allWords = [...this.#recentWords].filter(([word]) => words.indexOf(word) < 0)
    for (let at = 0; at < words.length; at++) allWords.push([words.at(at), this.#open(termOfWord[at]!)])
    return pack(allTerms, allWords, newSlots)
  }
}

type WordPostings = [text: string, postings: Postings]

function pack(allTerms: WordPostings[], allWords: WordPostings[], newSlots?: Int32Array): PackedVocabulary {
  const byText = (a: WordPostings, b: WordPostings) => (a[0] < b[0] ? -1 : 1)
  const terms: string[] = []
  const lists: Postings[] = []
  const termOf = new Map<Postings, number>()
  for (const [term, postings] of allTerms.sort(byText)) {
    const kept = newSlots ? postings.renumbered(newSlots) : postings
    if (kept.size === 0) continue
    termOf.set(postings, terms.length)
    terms.push(term)
    lists.push(kept)
  }

  const postingStarts = new Uint32Array(lists.length + 1)
  const postings = new Uint8Array(lists.reduce((total, list) => total + list.size, 0))
  lists.forEach((list, term) => {
    list.copyTo(postings, postingStarts[term]!)
    postingStarts[term + 1] = postingStarts[term]! + list.size
  })

  const words = allWords.filter(([, list]) => termOf.has(list)).sort(byText)
  return {
    terms: SortedStrings.of(terms),
    words: SortedStrings.of(words.map(([word]) => word)),
    termOfWord: new Uint32Array(words.map(([, list]) => termOf.get(list)!)),
    postings,
    postingStarts,
    lastSlots: new Uint32Array(lists.map((list) => list.lastSlot)),
  }
}
