import { groupBy } from '../../group-by'
import type { Head } from '../../heads'

type Node = Head<'node'>

export interface Mention {
  from: string
  to: string
  of: 'name' | 'scope'
  confidence: number
}

/** Too weak for an edge alone, even twice over. */
const weak = 0.35
/** A name such as "README" that more nodes share points at none of them. */
const mostNamesakes = 3
const largestScope = 10
/**
 * A word that is in at least this many nodes, and in a tenth of all, is common vocabulary and not a reference to a
 * node.
 */
const commonFrom = 20

/** In scripts without spaces, each character is a word. */
const word =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[^\P{L}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+|\p{N}+/gu
const wordsOf = (text: string): string[] => text.normalize().toLowerCase().match(word) ?? []
const phraseOf = (text: string) => wordsOf(text).join(' ')

interface TrieNode {
  phrase?: string
  next?: Map<string, TrieNode>
}

/** Finds every node's name and scope in a text in one pass, whatever the letter case and punctuation. */
function phraseFinder(phrases: Iterable<string>): (text: string) => string[] {
  const root: TrieNode = {}
  for (const phrase of phrases) {
    let branch = root
    for (const part of phrase.split(' ')) {
      const next = (branch.next ??= new Map<string, TrieNode>())
      branch = next.get(part) ?? next.set(part, {}).get(part)!
    }
    branch.phrase = phrase
  }
  return (text) => {
    const words = wordsOf(text)
    const found = new Set<string>()
    for (let start = 0; start < words.length; start++) {
      let longest: string | undefined
      let branch = root.next?.get(words[start]!)
      // "Auth tokens" is not also a mention of "Auth".
      for (let at = start; branch; branch = branch.next?.get(words[++at] ?? '')) {
        if (branch.phrase !== undefined) [longest, start] = [branch.phrase, at]
      }
      if (longest !== undefined) found.add(longest)
    }
    return [...found]
  }
}

/** Reads a node's content again only when that node, or some name or scope, has changed. */
export class MentionCheck {
  #phrases = new Set<string>()
  #found = new WeakMap<Node, string[]>()

  async run(nodes: Node[], contentOf: (node: Node) => string, step: () => unknown): Promise<Mention[]> {
    const telling = (text: string) => [phraseOf(text)].filter((phrase) => phrase.length >= 3)
    const named = groupBy(nodes, ({ name }) => telling(name))
    const scoped = groupBy(nodes, ({ scopeName }) => telling(scopeName))
    const phrases = new Set([...named.keys(), ...scoped.keys()])
    if (phrases.size !== this.#phrases.size || [...phrases].some((phrase) => !this.#phrases.has(phrase))) {
      this.#phrases = phrases
      this.#found = new WeakMap()
    }
    const find = phraseFinder(phrases)
    for (const node of nodes) {
      if (!this.#found.has(node)) this.#found.set(node, find(contentOf(node)))
      await step()
    }

    const mentions: Mention[] = []
    for (const [phrase, writers] of groupBy(nodes, (node) => this.#found.get(node) ?? [])) {
      const isWord = !phrase.includes(' ')
      const isCommon = isWord && writers.length >= Math.max(commonFrom, nodes.length / 10)
      const kinds = [
        { of: 'name', targets: named.get(phrase), most: mostNamesakes, sure: isWord ? 0.65 : 0.8 },
        { of: 'scope', targets: scoped.get(phrase), most: largestScope, sure: 0.6 },
      ] as const
      for (const { of, targets = [], most, sure } of kinds) {
        if (targets.length > most) continue
        for (const writer of writers) {
          // A node that uses its own name or scope speaks of itself.
          if (named.get(phrase)?.includes(writer) && of === 'name') continue
          const confidence = isCommon || targets.includes(writer) ? weak : sure
          for (const target of targets) {
            const isNamedToo = of === 'scope' && phraseOf(target.name) === phrase
            if (target !== writer && !isNamedToo)
              mentions.push({ from: writer.id, to: target.id, of, confidence })
          }
        }
      }
    }
    return mentions
  }
}
