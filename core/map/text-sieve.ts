/** Texts of which a match must hold at least one. */
export type Clue = string[]

interface TrieNode<Item> {
  items?: Item[]
  next?: Map<string, TrieNode<Item>>
}

/**
 * A quick filter before costly matching: gives the items whose clue occurs in a text, in a time that does not grow
 * with their number.
 */
export class TextSieve<Item> {
  readonly #root: TrieNode<Item> = {}

  /** Each item is filed under the clue that the fewest others share. One with no clue is always picked. */
  constructor(items: Item[], cluesOf: (item: Item) => Clue[]) {
    const clues = items.map(cluesOf)
    const counts = new Map<string, number>()
    for (const own of clues)
      for (const clue of own) for (const text of clue) counts.set(text, (counts.get(text) ?? 0) + 1)
    // Of equally rare texts the longer is better, since a short one more often matches by chance.
    const cost = (clue: Clue) => clue.reduce((sum, text) => sum + counts.get(text)! + 1 / text.length, 0)
    items.forEach((item, at) => {
      const rarest = clues[at]!.reduce<Clue | undefined>(
        (best, clue) => (best && cost(best) <= cost(clue) ? best : clue),
        undefined,
      )
      for (const text of rarest ?? ['']) this.#file(text, item)
    })
  }

  pick(text: string): Set<Item> {
    const picked = new Set(this.#root.items)
    for (let start = 0; start < text.length; start++) {
      let branch: TrieNode<Item> | undefined = this.#root
      for (let at = start; (branch = branch.next?.get(text.charAt(at))); at++)
        for (const item of branch.items ?? []) picked.add(item)
    }
    return picked
  }

  #file(text: string, item: Item): void {
    let branch = this.#root
    for (const sign of text.split('')) {
      const next = (branch.next ??= new Map<string, TrieNode<Item>>())
      if (!next.has(sign)) next.set(sign, {})
      branch = next.get(sign)!
    }
    ;(branch.items ??= []).push(item)
  }
}
