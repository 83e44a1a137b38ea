import { fenced } from '../fences'

export interface DiffLine {
  kind: 'hunk' | 'added' | 'removed' | 'same' | 'note'
  text: string
  /** The line's number before and after the change. */
  old?: number
  new?: number
  /** Which hunk it is in, from 0. */
  hunk: number
}

export const signs = { added: '+', removed: '-', same: ' ', hunk: '', note: '' }

/** A unified diff as it is shown, without the headers that say nothing to a reader. */
export function diffLinesOf(diff: string): DiffLine[] {
  const lines: DiffLine[] = []
  let [old, next, hunk] = [0, 0, -1]
  let inHunk = false
  for (const line of diff.replace(/\r?\n$/, '').split(/\r?\n/)) {
    const range = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line)
    const text = line.slice(1)
    inHunk = range !== null || (inHunk && /^([-+ \\]|$)/.test(line))
    if (range) {
      old = Number(range[1])
      next = Number(range[2])
      lines.push({ kind: 'hunk', text: line, hunk: ++hunk })
    } else if (!inHunk || line.startsWith('\\')) {
      if (!/^(diff |index |Index: |=====|--- |\+\+\+ |similarity )/.test(line))
        lines.push({ kind: 'note', text: line, hunk })
    } else if (line.startsWith('+')) lines.push({ kind: 'added', text, new: next++, hunk })
    else if (line.startsWith('-')) lines.push({ kind: 'removed', text, old: old++, hunk })
    else lines.push({ kind: 'same', text, old: old++, new: next++, hunk })
  }
  return lines
}

/** A comment on lines of a diff, as a paragraph of the next message. */
export function commentOn(file: string, chosen: DiffLine[], comment: string): string {
  const code = chosen.filter(({ kind }) => kind !== 'hunk' && kind !== 'note')
  const remaining = code.flatMap((line) => line.new ?? [])
  const numbers = remaining.length > 0 ? remaining : code.flatMap((line) => line.old ?? [])
  const [first, last] = [numbers[0], numbers.at(-1)]
  const range = first === undefined ? '' : first === last ? `:${first}` : `:${first}-${last}`
  const place = `${file.replace(/\p{Cc}/gu, '?')}${range}`
  const quoted = code.map(({ kind, text }) => signs[kind] + text).join('\n')
  const heading = `On \`${place}\`${first !== undefined && remaining.length === 0 ? ' (as it was)' : ''}:`
  // The message counts as typed, and in typed text the CLI reads any `@path` unasked.
  const quote = `${heading}${quoted && `\n${fenced(quoted)}`}`.replace(/(?<=[\s\P{ASCII}])@(?=\S)/gu, '\\@')
  return `${quote}\n${comment.trim()}`
}
