import { idFrom } from './new-records'

/**
 * What was imported, kept with the record as `source.hash`: a digest of each field, in the order of `fieldsOf`,
 * then of each glob. With it, what the file said can be told from what a person changed.
 */
export interface Fingerprint {
  fields: string[]
  globs: string[]
}

export function digestOf(value: unknown): string {
  // Storing a record may reorder the keys of its criteria.
  const text = typeof value === 'string' ? value : JSON.stringify(value ?? null, ['text', 'done'])
  return idFrom(text).slice(0, 8)
}

export function writeFingerprint({ fields, globs }: Fingerprint): string {
  return `${fields.join('.')}/${globs.join('.')}`
}

export function readFingerprint(hash = ''): Fingerprint {
  const [fields = [], globs = []] = hash.split('/').map((part) => part.split('.').filter(Boolean))
  return { fields, globs }
}
