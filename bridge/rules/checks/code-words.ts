import type { CodeSearch } from './code-patterns'

const isWordCharacter = (sign = '') => /\w/.test(sign)

function offsetsOf(word: string, text: string): number[] {
  const places: number[] = []
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length))
    if (!isWordCharacter(text[at - 1]) && !isWordCharacter(text[at + word.length])) places.push(at)
  return places
}

/**
 * Two words that must be adjacent in any match, as in `console.log` or `new Date`. Not `pub fn`, which also matches
 * `pub(crate) fn`.
 */
const pair = /\b(?:(\w+)\.|(new|as) +)(?=(\w+))/g

/** Whether `next` follows `first` anywhere. A comment after `first` counts too, since `next` may come after it. */
function hasPair(first: string, next: string, text: string): boolean {
  const follows = new RegExp(String.raw`\W*?(?:${next}|/[/*]|#)`, 'y')
  return offsetsOf(first, text).some((at) => {
    follows.lastIndex = at + first.length
    return follows.test(text)
  })
}

/**
 * Undefined if the text lacks one of the pattern's words or pairs, and so cannot match. That is true of most files, which
 * are then not parsed at all.
 */
export function codeSearch(pattern: string, text: string): CodeSearch | undefined {
  const fixed = pattern.replace(/\$+[A-Z_][A-Z_\d]*\b/g, '$')
  const words = fixed.match(/\w+/g) ?? []
  let anchors: number[] | undefined
  for (const word of words.sort((a, b) => b.length - a.length)) {
    const places = offsetsOf(word, text)
    if (places.length === 0) return undefined
    if (!anchors || places.length < anchors.length) anchors = places
  }
  for (const [, owner, keyword, next] of fixed.matchAll(pair))
    if (!hasPair((owner ?? keyword)!, next!, text)) return undefined
  return { pattern, anchors }
}
