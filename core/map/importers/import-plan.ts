import { digestOf, readFingerprint, writeFingerprint } from '../fingerprint'
import { mapInSteps, type Pace } from '../../text/in-steps'
import type { MapHeads } from '../map-heads'
import { isSame } from '../merge'
import { idFrom, newMapping } from '../new-records'
import { editedNode, fieldNodes, specEdits, specOf } from '../project-spec'
import type { Edit, MapNode, MapRecord } from '../records'
import { wasTaken } from '../review/shared'
import { contentDigestOf, fieldsOf, type Fields } from './imported-fields'
import { importedHeads, matchRecords, recordKindOf, type ImportedHead } from './matching'
import { isNode, type OfferedItem } from './offer'
import { isListed, techEdits, wasListed } from './tech-stack'

/** What approving one item would do. */
export interface Step {
  item: OfferedItem
  /** Of the record it became, or will. */
  id: string
  /**
   * `displaces`: approving would replace something that a person wrote. `deleted`: a person removed it.
   * `unshared`: the map came from a team's export, and they may have left this out on purpose.
   */
  state: 'new' | 'imported' | 'changed' | 'displaces' | 'deleted' | 'unshared'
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

  const ids = [...heads.mirrors(), ...Object.values(fieldNodes), ...open].map(({ id }) => id)
  const found = await map.read(ids)
  const records = new Map(ids.map((id, at) => [id, found[at]]))
  const mirrors = [...records.values()].filter(
    (record): record is MapNode => record?.kind === 'node' && !!record.mirrors,
  )
  let order = [...heads.list('phase'), ...heads.list('ticket')].reduce(
    (last, head) => Math.max(last, head.order),
    0,
  )

  const stack = mirrors.find((node) => node.mirrors === 'techStack')
  const imported = importedHeads(heads)
  const isFromTeam = heads.list('node').some(({ id }) => wasTaken(id, heads))
  // If no imported record is left, the import was undone. Its items are then offered as new, not as deleted.
  const wasUndone = imported.length === 0 && open.some(({ id }) => records.get(id) === null)
  const absent = (wasRemoved: boolean) =>
    wasRemoved && !wasUndone ? 'deleted' : isFromTeam ? 'unshared' : 'new'
  // 0.1.0 did not note the technologies that it added. What a stack lacks after a later edit counts as removed.
  const wasEditedSince = (node: MapNode) => imported.some(({ updatedAt }) => updatedAt < node.updatedAt)

  const stepOf = (one: Wanted): Pick<Step, 'state' | 'edits'> => {
    const { item } = one
    if (item.kind === 'tech') {
      if (isListed(item.name, stack)) return { state: 'imported', edits: [] }
      const wasRemoved = !stack
        ? records.get(fieldNodes.techStack.id) === null
        : stack.source
          ? wasListed(item.name, stack)
          : wasEditedSince(stack) && items.some(({ kind, name }) => kind === 'tech' && isListed(name, stack))
      return { state: absent(wasRemoved), edits: techEdits([item], [], stack) }
    }
    const field = isNode(item) ? item.field : undefined
    const current = field
      ? (mirrors.find((node) => node.mirrors === field) ?? records.get(fieldNodes[field].id))
      : records.get(one.id)
    if (current) return updateOf(one, current as Imported, heads)
    const made = field
      ? specEdits([], { ...specOf([]), [field]: item.content })[0]!.next
      : { kind: recordKindOf(item), id: one.id, updatedAt: 0, ...(!isNode(item) && { order: ++order }) }
    // Only a first import sets `history`. It is left out of the fingerprint, so that no later one changes it.
    const history = isNode(item) && item.history && { history: true }
    const next = { ...made, ...one.fields, ...history, source: one.source } as MapRecord
    return { state: absent(current === null), edits: [{ next }, ...mappingEdits(one, [], heads)] }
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
  const globs = isNode(item) ? [...item.globs, ...item.mentions] : []
  const fingerprint = { fields: digests, globs: globs.map(digestOf) }
  const source = { path: item.source, key: item.key, hash: writeFingerprint(fingerprint) }
  return { item, id: idOf(item.key), fields, globs, fingerprint, source }
}

/** Only a rule's globs are compared. A document's mentions change with the code, though its text does not. */
function isUnchanged({ item, fingerprint }: Wanted, head: ImportedHead | undefined): boolean {
  if (!head?.source || ![item.source, ...item.copies].includes(head.source.path)) return false
  if (!isNode(item) && head.source.key !== item.key) return false
  const before = readFingerprint(head.source.hash)
  const sameGlobs = item.kind !== 'rule' || isSame(before.globs.sort(), fingerprint.globs.toSorted())
  return sameGlobs && isSame(before.fields, fingerprint.fields)
}

/** Takes only the fields that changed in the file, so that the person's other edits stay. */
function updateOf(one: Wanted, current: Imported, heads: MapHeads): Pick<Step, 'state' | 'edits'> {
  const before = readFingerprint(current.source?.hash)
  const taken: Fields = {}
  const fields = [...one.fingerprint.fields]
  // A file that git ignores may be this person's own, and not the one that the team's record came from.
  let displaces = !!one.item.ignored && wasTaken(current.id, heads)
  Object.entries(one.fields).forEach(([field, value], at) => {
    const mine = digestOf((current as Fields)[field])
    if (one.fingerprint.fields[at] === before.fields[at] || one.fingerprint.fields[at] === mine) return
    // An update must not turn an unticked item, such as a template, into a rule.
    if (field === 'type' && !one.item.selected) {
      fields[at] = before.fields[at] ?? mine
      return
    }
    displaces ||= mine !== before.fields[at]
    taken[field] = value
  })
  const mappings = mappingEdits(one, before.globs, heads)
  const moved =
    current.source && (current.source.path !== one.source.path || current.source.key !== one.source.key)
  if (!moved && Object.keys(taken).length + mappings.length === 0) return { state: 'imported', edits: [] }
  const changes = {
    ...taken,
    source: { ...one.source, hash: writeFingerprint({ ...one.fingerprint, fields }) },
  }
  const next = current.kind === 'node' ? editedNode(current, changes) : { ...current, ...changes }
  return { state: displaces ? 'displaces' : 'changed', edits: [{ base: current, next }, ...mappings] }
}

/** Mappings that the person added or removed are left as they are. */
function mappingEdits({ id, globs }: Wanted, imported: string[], heads: MapHeads): Edit[] {
  const present = heads.globsOf(id)
  const added = globs.filter((glob) => !present.includes(glob) && !imported.includes(digestOf(glob)))
  const dropped = present.filter((glob) => !globs.includes(glob) && imported.includes(digestOf(glob)))
  return [
    ...added.map((glob) => ({ next: newMapping(id, glob) })),
    ...dropped.map((glob) => ({ base: newMapping(id, glob) })),
  ]
}

/** The edits that approve some steps of a plan, in groups that belong together. A ticket brings its phase. */
export function editsToApprove(chosen: Step[], plan: Step[]): Edit[][] {
  const phases = new Set(chosen.flatMap(({ item }) => (item.kind === 'ticket' ? item.phase : [])))
  const missing = plan.filter(
    ({ item, state }) => phases.has(item.key) && ['new', 'deleted', 'unshared'].includes(state),
  )
  const steps = [...new Set([...missing, ...chosen])].filter(({ edits }) => edits.length > 0)
  const tech = steps.filter(({ item }) => item.kind === 'tech')
  const others = steps.filter(({ item }) => item.kind !== 'tech').map(({ edits }) => edits)
  if (tech.length === 0) return others
  const listed = plan.filter(({ item, state }) => item.kind === 'tech' && state === 'imported')
  const itemsOf = (some: Step[]) => some.map(({ item }) => item)
  return [
    techEdits(itemsOf(tech), itemsOf(listed), tech[0]!.edits[0]!.base as MapNode | undefined),
    ...others,
  ]
}

/** What "Approve all" takes. */
export function isApprovedWithAll({ item, state }: Step): boolean {
  return state === 'changed' || (state === 'new' && item.selected)
}
