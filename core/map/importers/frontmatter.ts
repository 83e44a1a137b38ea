import { fieldStart, splitDocument } from '../../text/split-frontmatter'
import { yamlTexts } from '../../text/yaml-value'

type Value = string | string[]

export interface Frontmatter {
  body: string
  /** Keys are in lower case. Every value stays text: the id `4.10` is not the number 4.1. */
  fields: Map<string, Value>
}

/** The YAML parser takes seconds over a megabyte of mistakes. */
const longestYaml = 20_000

/**
 * Most real rule files are not valid YAML (`globs: *.ts` is an alias), and their tools read them anyway.
 * So each key is tried as YAML by itself, and taken as written if that fails.
 */
export function readFrontmatter(text: string): Frontmatter {
  const fields = new Map<string, Value>()
  const split = splitDocument(text)
  if (split?.body === undefined) {
    if (!split || !fieldStart.test(split.fields.replace(/^[ \t]+/, ''))) return { fields, body: text }
    throw new Error('Its frontmatter never ends. Add a line with --- after the last field.')
  }

  const lines = split.fields.split('\n')
  const first = lines.find((line) => line.trim() !== '' && !line.startsWith('#'))
  const indent = first === undefined ? '' : first.slice(0, first.length - first.trimStart().length)
  const entries: { key: string; lines: string[] }[] = []
  for (const indented of lines) {
    const line = indented.startsWith(indent) ? indented.slice(indent.length) : indented
    const match = fieldStart.exec(line)
    if (match) entries.push({ key: match[2]!.trim().toLowerCase(), lines: [line.slice(match[0].length)] })
    else if (!line.startsWith('#')) entries.at(-1)?.lines.push(line)
  }
  for (const entry of entries) fields.set(entry.key, valueOf(entry.lines))
  return { fields, body: split.body }
}

function valueOf(lines: string[]): Value {
  const written = lines.join('\n').trim()
  if (/^(~|null)?$/.test(written)) return ''
  if (written === '[]') return []
  if (written.startsWith('*') || written.length > longestYaml) return asWritten(written)
  // Most values are plain, and the YAML parser is what a scan would spend its time on.
  const plain = /^(\w[^\n#]*)$|^'([^'\n]*)'$|^"([^"\\\n]*)"$/.exec(written)
  return plain?.[1] ?? plain?.[2] ?? plain?.[3] ?? asYaml(lines) ?? asWritten(written)
}

function asYaml(lines: string[]): Value | undefined {
  const { value } = (yamlTexts(`value: ${lines.join('\n')}`) ?? {}) as { value?: unknown }
  const isText = (part: unknown) => typeof part === 'string'
  return isText(value) || (Array.isArray(value) && value.every(isText)) ? value : undefined
}

function asWritten(written: string): Value {
  const lines = written.split('\n').map((line) => line.replace(/(^|\s)#(\s.*)?$/s, '').trim())
  if (lines[0]!.startsWith('- ')) return lines.map((line) => unquote(line.replace(/^-/, ''))).filter(Boolean)
  const joined = lines.join(' ').trim()
  return joined.startsWith('[') && joined.endsWith(']') ? splitList(joined.slice(1, -1)) : unquote(joined)
}

function unquote(text: string): string {
  return text
    .trim()
    .replace(/^["'`]|["'`]$/g, '')
    .trim()
}

/** Splits on commas and line breaks outside braces. */
function splitList(text: string): string[] {
  const parts: string[] = []
  let depth = 0
  let start = 0
  for (const { 0: mark, index } of `${text}\n`.matchAll(/[{},\n]/g)) {
    if (mark === '{') depth++
    else if (mark === '}') depth = Math.max(0, depth - 1)
    else if (depth === 0 || index === text.length) {
      parts.push(unquote(text.slice(start, index)))
      start = index + 1
    }
  }
  return parts.filter(Boolean)
}

export function textField({ fields }: Frontmatter, key: string): string {
  return [fields.get(key) ?? ''].flat().join(', ').replace(/\s+/g, ' ').trim()
}

export function listField({ fields }: Frontmatter, key: string): string[] {
  return [fields.get(key) ?? []].flat().flatMap((value) => splitList(value.replace(/^\[(["'].*)\]$/s, '$1')))
}
