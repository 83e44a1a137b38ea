import { digestOf, readFingerprint, writeFingerprint } from '../fingerprint'
import { specEdits, specOf } from '../project-spec'
import type { Edit, MapNode } from '../records'
import type { OfferedItem } from './offer'

export function isListed(name: string, stack: MapNode | undefined): boolean {
  return new RegExp(`(?<!\\w)${name.replace(/[.+]/g, '\\$&')}(?![a-z])`, 'i').test(stack?.content ?? '')
}

/** The stack's fingerprint has a digest of each name that an import found in it or added. */
export function wasListed(name: string, stack: MapNode): boolean {
  return readFingerprint(stack.source?.hash).fields.includes(digestOf(name))
}

/** Adds names in the form that the stack is written in. `listed` are the offered ones that it has already. */
export function techEdits(added: OfferedItem[], listed: OfferedItem[], stack: MapNode | undefined): Edit[] {
  const mirrors = stack ? [stack] : []
  const text = stack?.content.trimEnd() ?? ''
  const bullet = /(?:^|\n)([-*] ).*$/.exec(text)?.[1]
  const separator = bullet ? `\n${bullet}` : text.includes('\n') ? '\n' : ', '
  const techStack = [text, ...added.map(({ name }) => name)].filter(Boolean).join(separator)
  const digests = [
    ...readFingerprint(stack?.source?.hash).fields,
    ...[...listed, ...added].map(({ name }) => digestOf(name)),
  ]
  const hash = writeFingerprint({ fields: [...new Set(digests)], globs: [] })
  const source = { path: stack?.source?.path ?? added[0]!.source, key: '#tech', hash }
  return specEdits(mirrors, { ...specOf(mirrors), techStack }).map(({ base, next }) => ({
    base,
    next: { ...(next as MapNode), source },
  }))
}
