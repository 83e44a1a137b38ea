import type { BestSlots } from './best-slots'
import type { Bm25, TermScores } from './bm25'
import { MaxScore } from './max-score'
import type { Postings } from './postings'
import type { SavedIndex } from './saved-index'
import { Slots } from './slots'
import { forEachWord } from './tokenizer'
import { Vocabulary } from './vocabulary'

/** From words to the slots of the items that hold them, best first. */
export class InvertedIndex {
  readonly slots: Slots
  readonly vocabulary: Vocabulary
  readonly #maxScore = new MaxScore()

  constructor(saved?: SavedIndex) {
    this.slots = new Slots(saved?.columns)
    this.vocabulary = new Vocabulary(saved?.vocabulary)
  }

  /** `slot` must be the newest. */
  add(slot: number, name: string, content: string): void {
    const touched: Postings[] = []
    const postingsOf = (word: string) => {
      const postings = this.vocabulary.findOrAdd(word)
      if (postings.inName + postings.inContent === 0) touched.push(postings)
      return postings
    }
    let nameLength = 0
    let contentLength = 0
    forEachWord(name, (word) => {
      postingsOf(word).inName++
      nameLength++
    })
    forEachWord(content, (word) => {
      postingsOf(word).inContent++
      contentLength++
    })
    this.slots.setLengths(slot, nameLength, contentLength)
    for (const postings of touched) postings.commit(slot)
  }

  best(words: string[], prefixes: string[], bm25: Bm25, limit: number): BestSlots {
    const exact = new Map<Postings | undefined, TermScores>()
    for (const word of words) {
      const postings = this.vocabulary.find(word)
      if (postings) exact.set(postings, bm25.ofTerm(postings))
    }
    const terms = [...exact.values()]
    for (const prefix of prefixes) {
      terms.push(
        bm25.ofCompletions(this.vocabulary.startingWith(prefix), exact.get(this.vocabulary.find(prefix))),
      )
    }
    return this.#maxScore.best(terms, limit, this.slots.length)
  }

  /** Without the removed slots, in the form that is saved. */
  pack(): SavedIndex {
    const { slots, vocabulary } = this
    const moved = slots.count < slots.length ? slots.compacted() : undefined
    return { columns: (moved?.slots ?? slots).columns, vocabulary: vocabulary.pack(moved?.newSlots) }
  }
}
