import { untrack } from 'solid-js'
import { wordsOf, type Row } from '../rows'

const wordsIn = (text: string) => [...new Set(text.toLowerCase().split(/[\s…]+/))].filter(Boolean)

/** The row that a result of Search came from: it has the words that matched, and most of those `near` them. */
export function foundRow(rows: Row[], matched: string, near: string): number {
  const [wanted, around] = [wordsIn(matched), wordsIn(near)]
  let best = { at: -1, score: 0 }
  for (const [at, row] of rows.entries()) {
    const text = wordsOf(untrack(row.content)).toLowerCase()
    const count = (words: string[]) => words.filter((word) => text.includes(word)).length
    const score = count(wanted) && count(wanted) * around.length + count(wanted) + count(around)
    if (score > best.score) best = { at, score }
  }
  return best.at
}

/** Marks those words in a drawn row, and gives the element that holds the first. */
export function markWords(row: Element, matched: string): Element | undefined {
  const ranges: Range[] = []
  const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT)
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    const text = node.textContent?.toLowerCase() ?? ''
    // Some letters change their length in lower case. Offsets in such a text would be wrong, so it is not marked.
    for (const word of text.length === node.textContent?.length ? wordsIn(matched) : []) {
      for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
        const range = new Range()
        range.setStart(node, at)
        range.setEnd(node, at + word.length)
        ranges.push(range)
      }
    }
  }
  if ('highlights' in CSS) CSS.highlights.set('found', new Highlight(...ranges))
  return ranges[0]?.startContainer.parentElement ?? undefined
}
