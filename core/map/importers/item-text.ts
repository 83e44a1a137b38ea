import { plainText } from './markdown'

const longestName = 120

/** Task lines run to whole paragraphs. The full text stays in the content. */
export function shortName(text: string): string {
  const name = plainText(text) || text.trim()
  if (name.length <= longestName) return name
  const cut = name.slice(0, longestName - 1).replace(/[\uD800-\uDBFF]$/, '')
  const space = cut.lastIndexOf(' ')
  return `${space > longestName / 2 ? cut.slice(0, space) : cut}…`
}
