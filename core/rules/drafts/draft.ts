import type { Check } from '../../map/records'

/** A rule that Vibeward proposes. Nothing is stored until a person adds it. */
export interface Draft {
  name: string
  content: string
  /** The file that it was drawn from. */
  source: string
  /** The place in that file, where one line says it. */
  line?: number
  quote?: string
  globs: string[]
  checks: Check[]
}

export interface CountedDraft extends Draft {
  /** How many places break it today. A command is never run to find out. */
  violations: number
}

/** Where in a file some text first stands. */
export function placeIn(text: string, wanted: string | RegExp): Pick<Draft, 'line' | 'quote'> {
  const lines = text.split('\n')
  const at = lines.findIndex((line) => (typeof wanted === 'string' ? line.includes(wanted) : wanted.test(line)))
  return at < 0 ? {} : { line: at + 1, quote: lines[at]!.trim().slice(0, 300) }
}
