import { isSame } from './merge'
import { editedNode } from './project-spec'
import type { RecordOf } from './records'

export type Versioned = RecordOf<'node' | 'phase' | 'ticket'>

/** Bookkeeping and switches, which a version neither shows nor restores. */
const unversioned = new Set(['updatedAt', 'order', 'active', 'conflicts', 'source', 'origin'])

export function differingFields<Kept extends Versioned>(a: Kept, b: Kept): (keyof Kept & string)[] {
  const fields = Object.keys({ ...a, ...b }) as (keyof Kept & string)[]
  return fields.filter((field) => !unversioned.has(field) && !isSame(a[field], b[field]))
}

/** Changes exactly the fields that differ. */
export function restored(current: Versioned, version: Versioned): Versioned {
  const fields = Object.fromEntries(differingFields(current, version).map((field) => [field, version[field]]))
  return current.kind === 'node' ? editedNode(current, fields) : { ...current, ...fields }
}
