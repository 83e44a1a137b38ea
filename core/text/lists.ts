import { figure } from './numbers'

/** As in "a, b and 3 more". */
export function someOf(names: string[], most = 10): string {
  return (
    names.slice(0, most).join(', ') + (names.length > most ? ` and ${figure(names.length - most)} more` : '')
  )
}

/** The first `most`, and a line for how many were left out. */
export function capped(lines: readonly string[], most: number): string[] {
  return lines.length > most ? [...lines.slice(0, most), `and ${lines.length - most} more`] : [...lines]
}

/** Those that have any text, with a blank line between them. */
export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts
    .map((part) => (part || '').trim())
    .filter(Boolean)
    .join('\n\n')
}
