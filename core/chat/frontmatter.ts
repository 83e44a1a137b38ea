import { splitFrontmatter } from '../text/split-frontmatter'
import { yamlTexts } from '../text/yaml-value'
import type { Replacement } from './merge'

/** An entry of a list: text, or a few named values such as `path` and `task`. */
export type Item = string | Record<string, string>
export type FieldValue = string | Item[]

interface Field {
  key: string
  from: number
  to: number
  inline: string
  /** The lines below the key. */
  lines: string[]
}

const mostFrontmatterLines = 2000

/**
 * Read line by line, as people write it: one value that is not valid YAML spoils no other,
 * and an edit touches only its own lines.
 */
export class Frontmatter {
  private constructor(
    private readonly fields: Field[],
    /** Where the closing `---` starts; undefined if the text has no frontmatter. */
    readonly closingAt: number | undefined,
    readonly source: string,
  ) {}

  static parse(text: string): Frontmatter {
    const split = splitFrontmatter(text)
    const lines = split?.fields.split('\n', mostFrontmatterLines + 1) ?? []
    if (split?.body === undefined || lines.length > mostFrontmatterLines)
      return new Frontmatter([], undefined, '')
    const fields: Field[] = []
    let at = split.fieldsAt
    for (const line of lines.slice(0, -1)) {
      const to = at + line.length + 1
      const [, key, inline = ''] = /^([\w.][\w.-]*)[ \t]*:(.*)$/s.exec(line) ?? []
      const last = fields.at(-1)
      if (key) fields.push({ key: key.toLowerCase(), from: at, to, inline: inline.trim(), lines: [] })
      else if (last && /^(\s+[^\s#]|-)/.test(line)) {
        last.lines.push(line.trim())
        last.to = to
      }
      at = to
    }
    return new Frontmatter(fields, at, text.slice(0, at))
  }

  has(key: string): boolean {
    return this.fields.some((field) => field.key === key)
  }

  /** Undefined if absent, empty or `~`. */
  text(key: string): string | undefined {
    const inline = this.fields.findLast((field) => field.key === key)?.inline ?? ''
    return /^(~|null)?(\s+#.*)?$|^#/.test(inline) ? undefined : readScalar(inline) || undefined
  }

  /** Undefined if absent. A lone value counts as a list of one, and a repeated key adds up. */
  items(key: string): Item[] | undefined {
    return this.has(key) ? this.fields.filter((field) => field.key === key).flatMap(readItems) : undefined
  }

  list(key: string): string[] | undefined {
    return this.items(key)?.filter((item) => typeof item === 'string')
  }

  /** The edits that give these keys these values. Undefined removes a key. */
  edits(values: Record<string, FieldValue | undefined>): Replacement[] {
    const { closingAt } = this
    if (closingAt === undefined) {
      return [{ from: 0, to: 0, insert: `${formatFrontmatter({ 'vibing.nvim': 'true', ...values })}\n` }]
    }
    return Object.entries(values).flatMap(([key, value]) => {
      const [first = { from: closingAt, to: closingAt }, ...repeats] = this.fields.filter(
        (f) => f.key === key,
      )
      return [
        { from: first.from, to: first.to, insert: formatField(key, value) },
        ...repeats.map(({ from, to }) => ({ from, to, insert: '' })),
      ]
    })
  }
}

function readScalar(source: string): string {
  if (!/^["']/.test(source)) return source.replace(/\s#.*/s, '').trimEnd()
  const value = yamlTexts(source)
  return typeof value === 'string' ? value : source
}

function readItems({ inline, lines }: Field): Item[] {
  if (inline.startsWith('[')) {
    const source = [inline, ...lines].join(' ')
    const parsed = yamlTexts(source)
    if (Array.isArray(parsed) && parsed.every((item) => typeof item === 'string')) return parsed
    const inner = source.slice(1, source.includes(']') ? source.lastIndexOf(']') : undefined)
    return inner.split(',').flatMap((item) => readScalar(item.trim()) || [])
  }
  const items: Item[] = /^(~|null|#.*)?$/s.test(inline) ? [] : [readScalar(inline)]
  for (const line of lines) {
    const content = line.replace(/^-\s*/, '')
    const [, name, value = ''] = /^(path|task):\s+(.*)$/s.exec(content) ?? []
    const last = items.at(-1)
    if (name && !line.startsWith('-') && typeof last === 'object') last[name] = readScalar(value)
    else if (name) items.push({ [name]: readScalar(value) })
    else if (content !== '' && !content.startsWith('#')) items.push(readScalar(content))
  }
  return items
}

/** Quoted only when YAML would read it as something else. */
function formatScalar(text: string): string {
  if (text === '~' || (/^[\w./][^\p{C}\u2028\u2029]*$/u.test(text) && !/\s#|:(\s|$)|\s$|^null$/.test(text)))
    return text
  return JSON.stringify(text)
}

function formatField(key: string, value: FieldValue | undefined): string {
  if (value === undefined) return ''
  if (typeof value === 'string') return `${key}: ${formatScalar(value)}\n`
  const formatItem = (item: Item) =>
    typeof item === 'string'
      ? formatScalar(item)
      : Object.entries(item)
          .map(([name, text]) => `${name}: ${formatScalar(text)}`)
          .join('\n    ')
  return `${key}:\n${value.map((item) => `  - ${formatItem(item)}\n`).join('')}`
}

export function formatFrontmatter(values: Record<string, FieldValue | undefined>): string {
  const fields = Object.entries(values).map(([key, value]) => formatField(key, value))
  return `---\n${fields.join('')}---\n`
}
