import { digestOf, readFingerprint, writeFingerprint } from '../fingerprint'
import { mapInSteps, type Pace } from '../in-steps'
import type { MapHeads } from '../map-heads'
import { isSame } from '../merge'
import { idFrom, newMapping } from '../new-records'
import { editedNode, specEdits, specOf } from '../project-spec'
import type { Edit, MapNode, MapRecord } from '../records'
import { contentDigestOf, fieldsOf, type Fields } from './imported-fields'
import { matchRecords, recordKindOf, type ImportedHead } from './matching'
import { isNode, type OfferedItem } from './offer'

/** What approving one item would do. */
export interface Step {
  item: OfferedItem
  /** Of the record it became, or will. */
  id: string
  /** `displaces`: approving would replace something that a person wrote. `deleted`: a person removed it. */
  state: 'new' | 'imported' | 'changed' | 'displaces' | 'deleted'
  edits: Edit[]
}

export interface MapReader {
  heads: MapHeads
  /** Null for a record that was deleted, undefined for one that never was. */
  read(ids: string[]): Promise<(MapRecord | null | undefined)[]>
}

/** `pace` is called between items. If it gives a promise, the plan waits for it. */
export async function planImport(items: OfferedItem[], map: MapReader, pace?: Pace): Promise<Step[]> {
  const { heads } = map
  await mapInSteps(items, contentDigestOf, pace)
  const matched = matchRecords(items, heads)
  const idsByKey = new Map(items.map((item) => [item.key, matched.get(item.key)?.id ?? freeId(item, heads)]))
  const wanted = await mapInSteps(items, (item) => wantedOf(item, (key) => idsByKey.get(key)!), pace)
  const open = wanted.filter((one) => !isUnchanged(one, matched.get(one.item.key)))

  const ids = [...heads.mirrors(), ...open].map(({ id }) => id)
  const found = await map.read(ids)
  const records = new Map(ids.map((id, at) => [id, found[at]]))
  const mirrors = [...records.values()].filter(
    (record): record is MapNode => record?.kind === 'node' && !!record.mirrors,
  )
  let order = [...heads.list('phase'), ...heads.list('ticket')].reduce(
    (last, head) => Math.max(last, head.order),
    0,
  )

  const stepOf = (one: Wanted): Pick<Step, 'state' | 'edits'> => {
    const { item } = one
    if (item.kind === 'tech') {
      const edits = techEdits([item.name], mirrors)
      return { state: edits.length > 0 ? 'new' : 'imported', edits }
    }
    const field = isNode(item) ? item.field : undefined
    const current = field ? mirrors.find((node) => node.mirrors === field) : records.get(one.id)
    if (current) return updateOf(one, current as Imported, heads)
    const made = field
      ? specEdits([], { ...specOf([]), [field]: item.content })[0]!.next
      : { kind: recordKindOf(item), id: one.id, updatedAt: 0, ...(!isNode(item) && { order: ++order }) }
    const next = { ...made, ...one.fields, source: one.source } as MapRecord
    // With nothing imported left, the whole import was undone and may be approved afresh.
    return {
      state: current === null && matched.size > 0 ? 'deleted' : 'new',
      edits: [{ next }, ...mappingEdits(one, [], heads)],
    }
  }
  const steps = new Map(await mapInSteps(open, (one) => [one, stepOf(one)] as const, pace))
  return wanted.map((one) => ({
    item: one.item,
    id: one.id,
    state: 'imported',
    edits: [],
    ...steps.get(one),
  }))
}

/** From the key, so that two people who import the same file make the same record. */
function freeId(item: OfferedItem, heads: MapHeads): string {
  const kind = recordKindOf(item)
  let id = idFrom(kind, item.key)
  // Taken by the node of a file that has since moved away from this path.
  while (heads.get(kind, id)) id = idFrom(id)
  return id
}

type Imported = Extract<MapRecord, { content: string }>
type Wanted = ReturnType<typeof wantedOf>

function wantedOf(item: OfferedItem, idOf: (key: string) => string) {
  const fields = fieldsOf(item, idOf)
  const digests = Object.entries(fields).map(([field, value]) =>
    field === 'content' ? contentDigestOf(item) : digestOf(value),
  )
  const fingerprint = { fields: digests, globs: item.globs.map(digestOf) }
  const source = { path: item.source, key: item.key, hash: writeFingerprint(fingerprint) }
  return { item, id: idOf(item.key), fields, fingerprint, source }
}

/** Suggested globs come and go with the code, which is no change to the document. */
function isUnchanged({ item, fingerprint }: Wanted, head: ImportedHead | undefined): boolean {
  if (!head?.source || ![item.source, ...item.copies].includes(head.source.path)) return false
  if (!isNode(item) && head.source.key !== item.key) return false
  const before = readFingerprint(head.source.hash)
  const sameGlobs =
    (isNode(item) && item.suggestedGlobs) || isSame(before.globs.sort(), fingerprint.globs.toSorted())
  return sameGlobs && isSame(before.fields, fingerprint.fields)
}

/** Takes only the fields that changed in the file, so that the person's other edits stay. */
function updateOf(one: Wanted, current: Imported, heads: MapHeads): Pick<Step, 'state' | 'edits'> {
  const before = readFingerprint(current.source?.hash)
  const taken: Fields = {}
  let displaces = false
  Object.entries(one.fields).forEach(([field, value], at) => {
    const mine = digestOf((current as Fields)[field])
    if (one.fingerprint.fields[at] === before.fields[at] || one.fingerprint.fields[at] === mine) return
    displaces ||= mine !== before.fields[at]
    taken[field] = value
  })
  const mappings = mappingEdits(one, before.globs, heads)
  const moved =
    current.source && (current.source.path !== one.source.path || current.source.key !== one.source.key)
  if (!moved && Object.keys(taken).length + mappings.length === 0) return { state: 'imported', edits: [] }
  const changes = { ...taken, source: one.source }
  const next = current.kind === 'node' ? editedNode(current, changes) : { ...current, ...changes }
  return { state: displaces ? 'displaces' : 'changed', edits: [{ base: current, next }, ...mappings] }
}

/** Mappings that the person added or removed are left as they are. */
function mappingEdits({ id, item }: Wanted, imported: string[], heads: MapHeads): Edit[] {
  const present = heads.globsOf(id)
  const added = item.globs.filter((glob) => !present.includes(glob) && !imported.includes(digestOf(glob)))
  const dropped = present.filter((glob) => !item.globs.includes(glob) && imported.includes(digestOf(glob)))
  return [
    ...added.map((glob) => ({ next: newMapping(id, glob) })),
    ...dropped.map((glob) => ({ base: newMapping(id, glob) })),
  ]
}

/** Adds the names that the tech stack lacks, in the form it is written in. */
function techEdits(names: string[], mirrors: MapNode[]): Edit[] {
  const stack = mirrors.filter((node) => node.mirrors === 'techStack')
  const spec = specOf(stack)
  const text = spec.techStack.trimEnd()
  const isListed = (name: string) =>
    new RegExp(`(?<!\\w)${name.replace(/[.+]/g, '\\$&')}(?![a-z])`, 'i').test(text)
  const missing = names.filter((name) => !isListed(name))
  if (missing.length === 0) return []
  const bullet = /(?:^|\n)([-*] ).*$/.exec(text)?.[1]
  const separator = bullet ? `\n${bullet}` : text.includes('\n') ? '\n' : ', '
  return specEdits(stack, { ...spec, techStack: [text, ...missing].filter(Boolean).join(separator) })
}

/** The edits that approve some steps of a plan, in groups that belong together. A ticket brings its phase. */
export function editsToApprove(chosen: Step[], plan: Step[]): Edit[][] {
  const phases = new Set(chosen.flatMap(({ item }) => (item.kind === 'ticket' ? item.phase : [])))
  const missing = plan.filter(
    ({ item, state }) => phases.has(item.key) && (state === 'new' || state === 'deleted'),
  )
  const steps = [...new Set([...missing, ...chosen])].filter(({ edits }) => edits.length > 0)
  const tech = steps.filter(({ item }) => item.kind === 'tech')
  const stack = tech.slice(0, 1).flatMap(({ edits }) => (edits[0]!.base as MapNode | undefined) ?? [])
  const techGroup = techEdits(
    tech.map(({ item }) => item.name),
    stack,
  )
  const others = steps.filter(({ item }) => item.kind !== 'tech').map(({ edits }) => edits)
  return techGroup.length > 0 ? [techGroup, ...others] : others
}

/** What "Approve all" takes. */
export function isApprovedWithAll({ item, state }: Step): boolean {
  return state === 'changed' || (state === 'new' && item.selected)
}
