import { diffText } from '../text/diff-text'
import { describeCheck } from './checks'
import { groupBy } from '../map/group-by'
import type { MapHeads } from '../map/map-heads'
import type { Edit, MapRecord } from '../map/records'

type NameOf = (id: string) => string

const labels: Record<string, string> = {
  scopeLevel: 'scope level',
  scopeName: 'scope name',
  phaseId: 'phase',
  nodeIds: 'node',
  dependsOn: 'depends on',
  checks: 'check',
}
const unshown = new Set(['kind', 'id', 'updatedAt', 'order', 'content', 'conflicts', 'mirrors', 'origin'])

const recordOf = ({ base, next }: Edit) => (next ?? base)!

/** Edits as a unified diff for people: a section for each node, phase or ticket, with names in place of ids. */
export function diffOfEdits(edits: Edit[], heads: MapHeads, newNames?: ReadonlyMap<string, string>): string {
  const edited = new Map(
    edits.map(recordOf).map((record) => [record.id, 'name' in record ? record.name : record.kind]),
  )
  const nameOf: NameOf = (id) =>
    edited.get(id) ??
    (heads.get('node', id) ?? heads.get('phase', id) ?? heads.get('ticket', id))?.name ??
    newNames?.get(id) ??
    id
  const sections = groupBy(edits, (edit) => {
    const record = recordOf(edit)
    return [record.kind === 'mapping' ? record.nodeId : record.kind === 'edge' ? record.from : record.id]
  })
  return [...sections]
    .map(([id, section]) => {
      const side = (which: keyof Edit) =>
        describe(
          section.flatMap((edit) => edit[which] ?? []),
          nameOf,
        )
      const own = section.find((edit) => recordOf(edit).id === id)
      const name = nameOf(id).replace(/\s+/g, ' ')
      const header = `--- ${own && !own.base ? '/dev/null' : `a/${name}`}\n+++ ${own && !own.next ? '/dev/null' : `b/${name}`}\n`
      const body = diffText(side('base'), side('next'))
      const title = sections.size > 1 ? `The ${own ? recordOf(own).kind : 'node'} "${name}"\n` : ''
      return body && title + header + body
    })
    .join('')
}

function describe(records: MapRecord[], nameOf: NameOf): string {
  const fields = records.flatMap((record) => fieldLines(record, nameOf))
  const content = records.flatMap((record) =>
    'content' in record && record.content ? ['', record.content] : [],
  )
  return [...fields, ...content].map((line) => `${line}\n`).join('')
}

function fieldLines(record: MapRecord, nameOf: NameOf): string[] {
  if (record.kind === 'mapping') return [`files: ${record.glob}`]
  if (record.kind === 'edge') return [`${record.relationship}: ${nameOf(record.to)}`]
  const shown: Record<string, unknown> = {
    ...record,
    ...('source' in record && { source: record.source?.path }),
    ...(record.kind === 'node' && { checks: record.checks?.map(describeCheck) }),
    ...(record.kind === 'ticket' && {
      phaseId: record.phaseId && nameOf(record.phaseId),
      dependsOn: record.dependsOn?.map(nameOf),
      nodeIds: record.nodeIds.map(nameOf),
      criteria: record.criteria.map(({ text, done }) => `[${done ? 'x' : ' '}] ${text}`),
    }),
  }
  return Object.keys(shown)
    .filter((field) => !unshown.has(field))
    .sort()
    .flatMap((field) =>
      [shown[field] ?? []]
        .flat()
        .filter((value) => value !== '')
        .map(
          (value) =>
            `${labels[field] ?? field}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
        ),
    )
}
