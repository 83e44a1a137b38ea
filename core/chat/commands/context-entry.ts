/** A file, a folder or some lines that a chat's agent is given. */
export interface ContextEntry {
  path: string
  /** Counted from 1, both ends included. */
  lines?: { from: number; to: number }
  /** Stands in for what the file holds: lines that were never saved. */
  text?: string
}

/** `src/a.ts`, or `src/a.ts:L10-L20`. */
export function contextLabel({ path, lines }: ContextEntry): string {
  return lines ? `${path}:L${lines.from}-L${lines.to}` : path
}

/** Reads a label, also as a mention (`@file:src/a.ts`) or with its lines as `:L10` or `:10-20`. */
export function parseContextLabel(typed: string): ContextEntry {
  const label = typed
    .trim()
    .replace(/^@file:/, '')
    .replace(/^(["'])(.*)\1$/, '$2')
  const [, path, first, last = first] = /^(.+):L?(\d+)(?:-L?(\d+))?$/is.exec(label) ?? []
  if (path === undefined) return { path: label }
  const [from, to] = [Number(first), Number(last)]
  if (from < 1 || to < from) throw new Error(`${label} names no lines. Write a range as :L10-L20.`)
  return { path, lines: { from, to } }
}

/** What follows each `@` that starts a word. Without `bare`, only `@file:` counts. */
export function mentionsIn(text: string, { bare }: { bare: boolean }): string[] {
  const labels = [...text.matchAll(/(?<!\S)@(file:)?(?:"([^"\n]{1,4096})"|(\S+))/g)]
    .filter(([, file]) => bare || file)
    .map(([, , quoted, word = '']) => quoted ?? word.replace(/[.,;:!?)]{1,5}$/, ''))
  return [...new Set(labels)]
}

/** A path as it is written after `@`, where a space would end it. */
export const asMentioned = (label: string) => (/\s/.test(label) ? `"${label}"` : label)

/** The mention that a line ends in, and how it starts: `@`, `@file:` or `@agent:`. */
export function openMention(line: string): { mention: string; prefix: string } | undefined {
  const [, mention, prefix] = /(?:^|\s)((@(?:file:|agent:)?)(?:"[^"]*|\S*))$/.exec(line.slice(-500)) ?? []
  return mention && prefix ? { mention, prefix } : undefined
}
