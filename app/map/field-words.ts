import type { MapHeads } from '#core/map/map-heads'
import { differingFields, type Versioned } from '#core/map/versions'
import { capitalized } from '#core/text/capitalized'

const fieldNames: Record<string, string> = {
  content: 'text',
  criteria: 'acceptance criteria',
  nodeIds: 'nodes',
  dependsOn: 'dependencies',
  phaseId: 'phase',
}
const statusNames: Record<string, string> = { todo: 'To do', in_progress: 'In progress', review: 'In review' }
const namedKinds = { nodeIds: 'node', dependsOn: 'ticket', phaseId: 'phase' } as const

export const statusName = (status: string) => statusNames[status] ?? capitalized(status)

/** A field of a record, as it reads within a sentence. */
export function fieldName(field: string): string {
  return fieldNames[field] ?? field.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
}

/** Such as "Edit the status of Checkout". */
export function editLabel(base: Versioned | undefined, next: Versioned): string {
  const [field, ...others] = base ? differingFields(base, next) : []
  return `Edit ${field && others.length === 0 ? `the ${fieldName(field)} of ` : ''}${next.name}`
}

/** A field's value, or one item of it if it is a list, as a person reads it. */
export function valueText(field: string, value: unknown, heads: MapHeads | undefined): string {
  if (value === undefined) return 'None'
  if (typeof value === 'boolean') return value ? 'Yes' : 'No'
  if (typeof value === 'string') {
    if (field === 'status') return statusName(value)
    if (!(field in namedKinds) || !heads) return value
    const kind = namedKinds[field as keyof typeof namedKinds]
    return heads.get(kind, value)?.name ?? `A deleted ${kind}`
  }
  if (typeof value !== 'object' || value === null) return JSON.stringify(value)
  if ('done' in value && 'text' in value) return `[${value.done ? 'x' : ' '}] ${String(value.text)}`
  return Object.values(value).filter(Boolean).join(': ')
}
