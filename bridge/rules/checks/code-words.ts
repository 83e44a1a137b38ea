import type { CodeSearch } from './code-patterns'

const isWordSign = (sign = '') => /\w/.test(sign)

function placesOf(word: string, text: string): number[] {
  const places: number[] = []
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length))
    if (!isWordSign(text[at - 1]) && !isWordSign(text[at + word.length])) places.push(at)
  return places
}

/**
 * Undefined if the text lacks one of the pattern's words, and so cannot match. That is true of most files, which
 * are then not parsed at all.
 */
export function codeSearch(pattern: string, text: string): CodeSearch | undefined {
  const words = pattern.replace(/\$+[A-Z_][A-Z_\d]*\b/g, ' ').match(/\w+/g) ?? []
  let anchors: number[] | undefined
  for (const word of words.sort((a, b) => b.length - a.length)) {
    const places = placesOf(word, text)
    if (places.length === 0) return undefined
    if (!anchors || places.length < anchors.length) anchors = places
  }
  return { pattern, anchors }
}
