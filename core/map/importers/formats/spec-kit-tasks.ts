import { groupBy } from '../../group-by'
import { checkboxesOf, statusOfMark, type Checkbox } from '../checkboxes'
import { headingOf, linesOf, plainText } from '../markdown'
import type { WorkStatus } from '../offer'
import { statusFromWord, statusLineOf } from '../statuses'

export interface SpecKitTask extends Omit<Checkbox, 'optional'> {
  /** In upper case, else as written. */
  id?: string
  criteria: { text: string; done: boolean }[]
}

const id = /T-?\d+(?:\.\d+)?[a-z]?/.source
/** `T001`, `[T001]`, `**T001**:` or `Task T001`, perhaps after tags such as `[P]`. */
const opening = new RegExp(
  `^(?:\\[(?:P|US\\d+)\\] ?){0,3}[*\`[]{0,3}(?:Task )?(${id})\\b[\\]\`*:]*\\s*(?:[-–—] )?(.*)`,
  'is',
)
const citation = new RegExp(`\\b(${id})\\b(?: ?(?:[-–]|to|through) ?(${id})\\b)?`, 'gi')
const dependency =
  /\b(?:depends?(?: on)?|dependenc(?:y|ies)|blocked by|requires|\(after)\b[*:\s]{1,6}([^()\n]{1,300})/gi

function withId<Found extends { text: string }>(found: Found): (Found & { id: string })[] {
  const [, written, text = ''] = opening.exec(found.text) ?? []
  return written === undefined ? [] : [{ ...found, id: written.toUpperCase(), text }]
}

/**
 * The template has a box for each task, and agents also write headings or a table. Other boxes are checklists about the
 * list itself, unless no task has an id.
 */
export function tasksIn(markdown: string): SpecKitTask[] {
  const boxes = checkboxesOf(markdown).map((box) => ({ ...box, criteria: [] }))
  const listed = boxes.flatMap(withId)
  const { sections, rows } = sectionsAndRows(markdown)
  const ids = new Set(listed.map((task) => task.id))
  // A heading with a listed task's id gives that task's details. Any other heading with an id is a task itself.
  const details = groupBy(sections, (task) => [task.id!])
  const tasks = [
    ...listed.map((task) => ({
      ...task,
      details: task.details || (details.get(task.id)?.[0]!.details ?? ''),
    })),
    ...sections.filter((task) => !ids.has(task.id!)),
  ]
  return [tasks, rows, boxes].find((found) => found.length > 0) ?? []
}

function sectionsAndRows(markdown: string): { sections: SpecKitTask[]; rows: SpecKitTask[] } {
  const sections: { id: string; text: string; title: string; headings: string[]; lines: string[] }[] = []
  const rows: SpecKitTask[] = []
  let above: { level: number; title: string }[] = []
  let open: { level: number; lines: string[] } | undefined
  for (const line of linesOf(markdown)) {
    const heading = headingOf(line)
    if (heading) above = [...above.filter(({ level }) => level < heading.level), heading]
    if (heading && open && heading.level <= open.level) open = undefined
    const headings = () => above.map(({ title }) => title)
    const [task] = heading ? withId({ text: heading.title.replace(/^(\[.{0,2}\]|[^\p{L}[]){1,6}/u, '') }) : []
    if (task && heading) {
      open = { level: heading.level, lines: [] }
      sections.push({ ...task, title: heading.title, headings: headings(), lines: open.lines })
    } else open?.lines.push(line.text)
    if (!line.prose.startsWith('|')) continue
    const cells = line.prose.split('|').map(plainText).filter(Boolean)
    const [row] = withId({ text: cells.join(' · ').replace(' · ', ' ') })
    const status = cells.map((cell) => statusIn(cell) ?? statusFromWord(cell)).findLast(Boolean) ?? 'todo'
    if (row) rows.push({ ...row, status, details: '', headings: headings(), criteria: [] })
  }
  return {
    rows,
    sections: sections.map(({ title, lines, ...task }) => {
      const details = lines
        .join('\n')
        .replace(/\n-{3,}\s{0,9}$/, '')
        .trim()
      const criteria = checkboxesOf(details).map(({ text, status }) => ({ text, done: status === 'done' }))
      const said = statusLineOf({ body: details, fields: new Map() })
      const done = criteria.filter((criterion) => criterion.done).length
      const byCriteria = done === 0 ? 'todo' : done === criteria.length ? 'done' : 'in_progress'
      const status =
        statusIn(title) ?? statusIn(said) ?? (said ? statusFromWord(said) : undefined) ?? byCriteria
      return { ...task, details, criteria, status }
    }),
  }
}

/** A box or a tick anywhere in a heading or cell. */
function statusIn(text: string): WorkStatus | undefined {
  const [, box, tick] = /\[([ xX~/-])\]|([✅✓✔☑])/u.exec(text) ?? []
  const mark = box ?? tick
  return mark === undefined ? undefined : statusOfMark(mark)
}

/** The ids that a task waits for. `T003-T005` names the tasks from one to the other. */
export function citedBy({ text, details }: SpecKitTask): string[] {
  const cited = [...`${text}\n${details}`.matchAll(dependency)].flatMap(([, list]) => [
    ...list!.matchAll(citation),
  ])
  return cited.flatMap(([, first = '', last]) => {
    if (last === undefined) return first
    const [from = 0, to = 0] = [first, last].map((end) => Number(/\d+/.exec(end)))
    const between = Array.from({ length: Math.min(to - from - 1, 200) }, (_, at) => `T${from + at + 1}`)
    return [first, ...between, last]
  })
}
