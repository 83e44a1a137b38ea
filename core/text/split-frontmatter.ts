export interface SplitText {
  /** What stands between the opening and the closing line. If there is no closing line, all the rest. */
  fields: string
  fieldsAt: number
  /** Starts with the line break that ends the closing line. Undefined if there is no closing line. */
  body: string | undefined
}

/** The start of a line that names a field, as `globs:` does and `https://` does not. */
export const fieldStart = /^(["']?)([A-Za-z_][\w -]*)\1:(?!\/\/)/

/**
 * Undefined unless the text opens with a `---` line, which a BOM and blank lines may precede.
 * With `dotsClose`, a `...` line ends the frontmatter too, as in Pandoc and Jekyll.
 */
export function splitFrontmatter(text: string, { dotsClose = false } = {}): SplitText | undefined {
  const fieldsAt = /^\s*---[^\S\n]*\n/.exec(text)?.[0].length
  if (fieldsAt === undefined) return undefined
  const closingLine = dotsClose ? /\n(---|\.\.\.)[^\S\n]*(?=\n|$)/g : /\n---[^\S\n]*(?=\n|$)/g
  closingLine.lastIndex = fieldsAt - 1
  const closing = closingLine.exec(text)
  if (!closing) return { fields: text.slice(fieldsAt), fieldsAt, body: undefined }
  return {
    fields: text.slice(fieldsAt, closing.index + 1),
    fieldsAt,
    body: text.slice(closingLine.lastIndex),
  }
}

/** The same for any Markdown document, where a `---` that prose follows is a horizontal rule. */
export function splitDocument(text: string): SplitText | undefined {
  const split = splitFrontmatter(text, { dotsClose: true })
  const firstLine = split && /^(?!#)[^\S\r\n]*\S.*/m.exec(split.fields)?.[0]
  return firstLine === undefined || fieldStart.test(firstLine.trimStart()) ? split : undefined
}
