import { z } from 'zod'
import { paragraphs } from '../../../text/lists'
import { listItemsOf } from '../checkboxes'
import { readJson } from '../data-files'
import type { Format } from '../format'
import { shortName } from '../item-text'
import { offerPhase, offerTicket, type OfferedItem } from '../offer'
import { folderOf } from '../paths'
import type { SourceTree } from '../source-tree'
import { statusFromWord } from '../statuses'
import { messageOf } from '../../../text/message-of'

const words = z.string().nullish()
const Issue = z.object({
  id: z.string(),
  title: z.string(),
  description: words,
  design: words,
  acceptance_criteria: words,
  notes: words,
  close_reason: words,
  status: words,
  issue_type: words,
  priority: z.number().nullish().catch(undefined),
  labels: z.array(z.string()).nullish(),
  dependencies: z.array(z.object({ depends_on_id: z.string(), type: words })).nullish(),
  ephemeral: z.boolean().nullish(),
  is_template: z.boolean().nullish(),
})
type Issue = z.infer<typeof Issue>
/** An export also holds what agents were told to remember. */
const Line = z.union([Issue, z.object({ _type: z.string() }).transform(() => undefined)])

/** Epics are phases, and all other issues tickets. */
export const beads: Format = {
  evenIfIgnored: ['.beads/issues.jsonl'],
  owns: (path, tree) =>
    /(^|\/)\.beads\/(issues|beads)\.jsonl$/i.test(path) &&
    path === (tree.fileIn(folderOf(path), 'issues.jsonl') ?? path),
  read(source, tree) {
    const issues = issuesIn(source, tree)
    const keyOf = (id: string) => `${folderOf(source)}#${id}`
    const loose = offerPhase({ source, key: keyOf(''), name: 'Beads issues' })
    return [...issues.values()].flatMap((issue): OfferedItem[] => {
      const status = statusFromWord(issue.status ?? '') ?? 'todo'
      const criteria = issue.issue_type === 'epic' ? [] : listItemsOf(issue.acceptance_criteria ?? '')
      const name = shortName(`${issue.id} ${issue.title}`)
      const common = { source, key: keyOf(issue.id), name, content: describe(issue, criteria.length > 0) }
      if (issue.issue_type === 'epic')
        return [offerPhase({ ...common, ...(status === 'done' && { status, history: true }) })]
      const epic = epicOf(issue, issues)
      const ticket = offerTicket({
        ...common,
        status,
        phase: epic ? keyOf(epic.id) : loose.key,
        criteria: criteria.map(({ text, done }) => ({ text, done: done || status === 'done' })),
        dependsOn: linked(issue, /^blocks$/).map(keyOf),
      })
      return epic ? [ticket] : [loose, ticket]
    })
  },
}

/** A line that cannot be read is reported, and the others are still offered. */
function issuesIn(source: string, tree: SourceTree): Map<string, Issue> {
  const issues = new Map<string, Issue>()
  const faults: string[] = []
  for (const [at, line] of tree.text(source).split('\n').entries()) {
    if (line.trim() === '') continue
    try {
      const issue = readJson(line, Line)
      if (issue?.status === 'tombstone') issues.delete(issue.id)
      else if (issue && !issue.ephemeral && !issue.is_template) issues.set(issue.id, issue)
    } catch (error) {
      faults.push(`Its line ${at + 1} was left out. ${messageOf(error)}`)
    }
  }
  if (faults.length > 1) tree.report(source, `${faults.length} lines cannot be read. ${faults[0]}`)
  else if (faults[0]) tree.report(source, faults[0])
  return issues
}

const linked = ({ dependencies }: Issue, type: RegExp) =>
  (dependencies ?? []).filter((link) => type.test(link.type ?? 'blocks')).map((link) => link.depends_on_id)

/** The parent is named by a link, or by the id: `bd-a3.1` belongs to `bd-a3`. */
function epicOf(issue: Issue, issues: Map<string, Issue>): Issue | undefined {
  const line = new Set([issue])
  for (const child of line) {
    if (child.issue_type === 'epic') return child
    const parent = issues.get(linked(child, /^parent.child$/)[0] ?? child.id.replace(/\.\d+$/, ''))
    if (parent) line.add(parent)
  }
  return undefined
}

function describe(issue: Issue, hasCriteria: boolean): string {
  const section = (title: string, text?: string | null) => !!text && `## ${title}\n\n${text}`
  return paragraphs(
    issue.description ?? '',
    section('Design', issue.design),
    !hasCriteria && section('Acceptance criteria', issue.acceptance_criteria),
    section('Notes', issue.notes),
    section('Outcome', issue.close_reason),
    typeof issue.priority === 'number' && `Priority: P${issue.priority}`,
    !!issue.labels?.length && `Labels: ${issue.labels.join(', ')}`,
  )
}
