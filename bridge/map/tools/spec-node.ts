import { z } from 'zod'
import { headOf, tokensIn } from '#core/map/heads'
import { chunksOf, outlineAboveBytes, sectionsNamed, sectionsOf, type Section } from '#core/map/outline'
import { ticketsIn } from '#core/map/plan'
import type { MapNode, RecordOf } from '#core/map/records'
import { describeCheck } from '#core/rules/checks'
import { capped } from '#core/text/lists'
import type { SpecMap } from '../spec-map'
import { label, list, nodeFacts, nodeLine, notFound, oneLine, staleLine } from './spec-lines'

const mostHeadings = 200
const mostTickets = 200

export const NodeRequest = z.object({
  node_id: z.string(),
  sections: z.array(z.string()).optional(),
  full: z.boolean().optional(),
  chunk: z.number().optional(),
})
type Part = Omit<z.infer<typeof NodeRequest>, 'node_id'>

export function getNode(map: SpecMap, id: string, part: Part): string {
  const { header, content } = id === map.projectId ? project(map) : record(map, id)
  return `${header.join('\n')}\n\n${partOf(content, part)}`
}

function project(map: SpecMap) {
  const content = map.activeMirrors().map((node) => `# ${label(node)}\n${node.content}`)
  return {
    header: [`${label({ id: map.projectId, name: map.projectName })} (project)`],
    content: content.join('\n\n'),
  }
}

function record(map: SpecMap, id: string) {
  const found = map.read(id)
  if (!found || !('content' in found) || (found.kind === 'node' && !found.active)) throw notFound(id)
  const header =
    found.kind === 'node'
      ? nodeHeader(map, found)
      : found.kind === 'phase'
        ? phaseHeader(map, found)
        : ticketHeader(map, found)
  if (found.conflicts)
    header.push('Two edits to this conflict, and a person has yet to choose. This is one of them.')
  return { header, content: found.content }
}

function nodeHeader(map: SpecMap, node: MapNode): string[] {
  const globs = capped(map.heads.globsOf(node.id).sort(), 30).map(oneLine)
  const checks = node.type === 'rule' ? (node.checks ?? []).map(describeCheck) : []
  return [
    `${label(node)} ${nodeFacts(headOf(node))}`,
    ...(globs.length > 0 ? [`Governs: ${globs.join(', ')}`] : []),
    ...(checks.length > 0 ? [`Checks: ${checks.join('; ')}`] : []),
    ...[staleLine(map, node.id) ?? []].flat(),
  ]
}

function phaseHeader(map: SpecMap, phase: RecordOf<'phase'>): string[] {
  const lines = ticketsIn(map.heads, phase.id).map((ticket) => `${label(ticket)} (${ticket.status})`)
  return [`${label(phase)} (phase, ${phase.status})`, list('Tickets', capped(lines, mostTickets))]
}

function ticketHeader({ heads }: SpecMap, ticket: RecordOf<'ticket'>): string[] {
  const phase = heads.get('phase', ticket.phaseId ?? '')
  const before = (ticket.dependsOn ?? []).flatMap((id) => heads.get('ticket', id) ?? [])
  const nodes = ticket.nodeIds.flatMap((id) => heads.get('node', id) ?? []).filter(({ active }) => active)
  const lists: [string, string[]][] = [
    ['Depends on', before.map((other) => `${label(other)} (${other.status})`)],
    ['Acceptance criteria', ticket.criteria.map(({ text, done }) => `[${done ? 'x' : ' '}] ${text}`)],
    ['Nodes', nodes.map(nodeLine)],
  ]
  return [
    `${label(ticket)} (ticket, ${ticket.status})`,
    ...(phase ? [`Phase: ${label(phase)}`] : []),
    ...lists.filter(([, lines]) => lines.length > 0).map(([title, lines]) => list(title, lines)),
  ]
}

function partOf(content: string, { sections = [], full = false, chunk }: Part): string {
  if ([sections.length > 0, full, chunk !== undefined].filter(Boolean).length > 1) {
    throw new Error('Pass only one of sections, full and chunk.')
  }
  if (sections.length > 0) return named(content, sections)
  if (chunk !== undefined) {
    const chunks = chunksOf(content)
    const text = chunks[chunk - 1]
    if (text === undefined)
      throw new Error(`There is no chunk ${chunk}. They run from 1 to ${chunks.length}.`)
    return `Chunk ${chunk} of ${chunks.length}:\n${text}`
  }
  return full || Buffer.byteLength(content) <= outlineAboveBytes ? content : outline(content)
}

function outline(content: string): string {
  const sections = sectionsOf(content)
  const others = `chunk=1 to ${chunksOf(content).length}, or full=true`
  if (sections.length === 0) return `Over 8 KB, with no headings. Call again with ${others}.`
  const lead = tokensIn(content.slice(0, sections[0]?.start).trim())
  return [
    `Over 8 KB. Call again with sections=[headings], ${others}. Outline:`,
    ...(lead > 0 ? [`(~${lead} tokens before the first heading, from chunk 1)`] : []),
    ...headings(sections),
  ].join('\n')
}

/** The deepest levels go first when there are too many. */
function headings(sections: Section[]): string[] {
  const upTo = (deepest: number) => sections.filter(({ level }) => level <= deepest)
  const fitting =
    [6, 5, 4, 3, 2].map(upTo).find(({ length }) => length > 1 && length <= mostHeadings) ?? sections
  const shown = fitting.slice(0, mostHeadings)
  const lines = shown.map(
    ({ level, title, start, end }) =>
      `${'#'.repeat(level)} ${oneLine(title)} (~${Math.ceil((end - start) / 4)} tokens)`,
  )
  return shown.length < sections.length ? [...lines, `and ${sections.length - shown.length} more`] : lines
}

function named(content: string, wanted: string[]): string {
  const all = sectionsOf(content)
  const found = wanted.map((heading) => sectionsNamed(all, heading.replace(/ \(~\d+ tokens\)$/, '')))
  const missing = wanted.filter((_, at) => found[at]?.length === 0)
  const note = `No heading matches: ${missing.map(oneLine).join('; ')}.`
  if (missing.length === wanted.length) {
    throw new Error(
      [note, ...(all.length > 0 ? headings(all) : ['It has no headings: use chunk or full.'])].join('\n'),
    )
  }
  const texts: string[] = []
  let sent = 0
  for (const { start, end } of found.flat().sort((a, b) => a.start - b.start)) {
    if (end > sent) texts.push(content.slice(start, (sent = end)).trimEnd())
  }
  return [...texts, ...(missing.length > 0 ? [note] : [])].join('\n\n')
}
