import { headingOf, linesOf, plainText } from './markdown'
import type { WorkStatus } from './offer'

export interface Checkbox {
  status: WorkStatus
  /** Kiro marks an optional task with `*` after the box. */
  optional: boolean
  text: string
  /** The lines below it, up to the next box or unindented paragraph. */
  details: string
  /** The headings above it, outermost first. */
  headings: string[]
}

/** Any sign makes a box. `[P]` marks a parallel task, and `[1]` a footnote. */
const box = /^(\s*)(?:[-*+]|\d+[.)])\s+\[ ?([^\]P\d]?)\uFE0F? ?\](?:(\\?\*)(?!\*))?(?![(:])\s*(\S.*)/su

/** A sign that is not known, such as `?` or `!`, leaves the task open. */
export function statusOfMark(mark: string): WorkStatus {
  return /[x✓✔✅☑√]/iu.test(mark) ? 'done' : /[-~/>🔄🚧]/u.test(mark) ? 'in_progress' : 'todo'
}

export function checkboxesOf(markdown: string): Checkbox[] {
  const found: (Omit<Checkbox, 'details'> & { below: string[] })[] = []
  let headings: { level: number; title: string }[] = []
  let below: string[] | undefined
  for (const line of linesOf(markdown)) {
    const match = box.exec(line.prose)
    const heading = headingOf(line)
    if (heading) headings = [...headings.filter(({ level }) => level < heading.level), heading]
    if (match) {
      found.push({
        status: statusOfMark(match[2]!),
        optional: match[3] !== undefined,
        text: match[4]!.trim(),
        headings: headings.map(({ title }) => title),
        below: (below = []),
      })
    } else if (heading || /^\S/.test(line.text)) below = undefined
    else below?.push(line.text)
  }
  return found.map(({ below: lines, ...checkbox }) => ({ ...checkbox, details: dedent(lines) }))
}

/** For a task list in which none was found. Throws, so that it is listed as unread, unless it has only headings. */
export function noTasks(markdown: string): [] {
  if ([...linesOf(markdown)].every((line) => line.prose.trim() === '' || headingOf(line))) return []
  throw new Error('It has no tasks in a form that import knows, such as "- [ ] Add the parser".')
}

/** The outermost items of a list of any kind, each on one line. */
export function listItemsOf(markdown: string): { text: string; done: boolean }[] {
  const items: { text: string; done: boolean }[] = []
  let last: (typeof items)[number] | undefined
  for (const { prose } of linesOf(markdown)) {
    const [, mark = '', text] = /^ ?(?:[-*+]|\d+[.)]) +(?:\[(.)\] )?(\S.*)/su.exec(prose) ?? []
    if (text) items.push((last = { text: plainText(text), done: statusOfMark(mark) === 'done' }))
    else if (last && /^\s+\S/.test(prose)) last.text += ` ${plainText(prose)}`
    else if (prose.trim() !== '') last = undefined
  }
  return items
}

function dedent(lines: string[]): string {
  const indent = /^\s*/.exec(lines.find((line) => line.trim() !== '') ?? '')![0]
  return lines
    .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line))
    .join('\n')
    .trim()
}

/** `1.2 Add the parser` has the number `1.2`. */
export function numbered(text: string): { number?: string; title: string } {
  const match = /^(\d+(?:\.\d+[a-z]?)*)[.)]?\s+(\S.*)/s.exec(text)
  return match ? { number: match[1], title: match[2]! } : { title: text }
}
