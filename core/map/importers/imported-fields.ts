import { digestOf } from '../fingerprint'
import { isNode, type OfferedItem } from './offer'

export type Fields = Record<string, unknown>

/** The record's fields that an item gives. */
export function fieldsOf(item: OfferedItem, idOf: (key: string) => string): Fields {
  const { name, content } = item
  if (item.kind === 'phase') return { content, name, status: item.status }
  if (item.kind === 'ticket') {
    return {
      content,
      name,
      status: item.status,
      phaseId: idOf(item.phase),
      criteria: item.criteria,
      nodeIds: item.nodes.map(idOf),
      dependsOn: item.dependsOn.length > 0 ? item.dependsOn.map(idOf) : undefined,
    }
  }
  if (!isNode(item) || item.field) return { content }
  const { kind: type, scope: scopeLevel, scopeName, active, summary } = item
  return { content, name, type, scopeLevel, scopeName, active, summary }
}

const contentDigests = new WeakMap<OfferedItem, string>()

/** Remembered, since an offer is planned again after every change to the map. */
export function contentDigestOf(item: OfferedItem): string {
  if (!contentDigests.has(item)) contentDigests.set(item, digestOf(item.content))
  return contentDigests.get(item)!
}
