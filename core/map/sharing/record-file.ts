import { stringify } from 'yaml'
import { z } from 'zod'
import { splitFrontmatter } from '../../text/split-frontmatter'
import { relationships } from '../choices'
import { refuseSlowGlobs } from '../globs'
import { groupBy } from '../group-by'
import { checked, readYaml } from '../importers/data-files'
import { isSame, saysTheSame } from '../merge'
import { newEdge, newMapping } from '../new-records'
import { MapRecord, RecordId } from '../records'

/** What one file holds: a record and, for a node, its mappings and the edges that leave it. */
export type Bundle = [owner: MapRecord, ...attached: MapRecord[]]

/**
 * The node whose file can hold this mapping or edge. Undefined if reading it back from there would not give the same
 * record, which then gets its own file.
 */
function hostOf(record: MapRecord): string | undefined {
  if (record.kind === 'mapping' && saysTheSame(record, newMapping(record.nodeId, record.glob)))
    return record.nodeId
  if (record.kind === 'edge' && saysTheSame(record, newEdge(record.from, record.relationship, record.to)))
    return record.from
  return undefined
}

export function bundlesOf(records: MapRecord[]): Bundle[] {
  const nodes = new Set(records.filter(({ kind }) => kind === 'node').map(({ id }) => id))
  const hosted = groupBy(records, (record) => {
    const host = hostOf(record)
    return [host !== undefined && nodes.has(host) ? host : '']
  })
  return (hosted.get('') ?? []).map((owner) => [owner, ...(hosted.get(owner.id) ?? [])])
}

/** Only the id in the file counts; the name is there for people. */
export function pathOf(owner: MapRecord): string {
  const words = ('name' in owner ? owner.name : '').toLowerCase().match(/[a-z\d]+/g) ?? []
  const slug = words.join('-').slice(0, 50).replace(/-$/, '')
  return `${owner.kind}s/${slug && slug !== owner.id ? `${slug}_` : ''}${owner.id}.md`
}

const leading = ['kind', 'id', 'name']
const rank = (key: string) => (leading.includes(key) ? String(leading.indexOf(key)) : key)
const conflictMarker = /(^|\n)(<{7}|>{7})( |\n|$)/
/** Git, editors or UTF-8 would change such text, so it is written in quotes among the fields. */
const fragile = /[\r\0\p{Cs}]/u

/** The time of the last change is left out: it would make every two edits of one file a git conflict. */
export function writeRecordFile([owner, ...attached]: Bundle): string {
  const content = 'content' in owner ? owner.content : ''
  const inBody = !fragile.test(content) && !conflictMarker.test(content)
  const mappings = attached.flatMap((record) => (record.kind === 'mapping' ? record.glob : [])).sort()
  const edges = attached
    .flatMap((record) => (record.kind === 'edge' ? `${record.relationship} ${record.to}` : []))
    .sort()
  const fields = {
    ...owner,
    updatedAt: undefined,
    content: inBody ? undefined : content,
    mappings: mappings.length > 0 ? mappings : undefined,
    edges: edges.length > 0 ? edges : undefined,
  }
  const yaml = stringify(fields, {
    lineWidth: 0,
    blockQuote: false,
    doubleQuotedAsJSON: true,
    singleQuote: false,
    aliasDuplicateObjects: false,
    sortMapEntries: (a, b) => (rank(String(a.key)) < rank(String(b.key)) ? -1 : 1),
  })
  return `---\n${yaml}---\n${inBody && content !== '' ? `\n${content}\n` : ''}`
}

const Edge = z
  .string()
  .transform((text) => text.split(' '))
  .pipe(z.tuple([z.enum(relationships), RecordId]))
const Fields = z.looseObject({ mappings: z.array(z.string()).default([]), edges: z.array(Edge).default([]) })

export function splitFile(saved: string): { yaml: string; body: string } {
  const text = saved.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')
  if (conflictMarker.test(text)) throw new Error('It has git conflict markers. Resolve the conflict first.')
  const split = splitFrontmatter(text)
  if (split?.body === undefined) throw new Error('It has no frontmatter between two --- lines.')
  return { yaml: split.fields, body: split.body.replace(/^\n\n?/, '').replace(/\n$/, '') }
}

export function readRecordFile(text: string): Bundle {
  const { yaml, body } = splitFile(text)
  // The added line stands in for `---`, so that YAML errors give the line's number in the file.
  const { mappings, edges, ...fields } = readYaml(`\n${yaml}`, Fields)
  const owner = checked({ content: body, ...fields, updatedAt: 0 }, MapRecord)
  // Dropping what we do not know would lose it for everyone at the next export.
  const written = Object.entries({ ...fields, ...(body.trim() !== '' && { content: body }) })
  const unknown = written.find(([field, value]) => !isSame(value, (owner as Record<string, unknown>)[field]))
  if (unknown)
    throw new Error(`This Vibeward does not know its field "${unknown[0]}". Mend it, or update Vibeward.`)
  refuseSlowGlobs(owner.kind === 'mapping' ? [owner.glob] : mappings)
  const attached = [
    ...mappings.map((glob) => newMapping(owner.id, glob)),
    ...edges.map(([relationship, to]) => newEdge(owner.id, relationship, to)),
  ]
  return [owner, ...attached.map((record) => ({ ...record, updatedAt: 0 }))]
}
