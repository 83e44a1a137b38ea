import type { z } from 'zod'

const typeNames: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a table',
  record: 'a table',
}

/** What a schema found wrong with a value, as the end of a sentence that begins with the value's name. */
export function plainIssue(issue: z.core.$ZodIssue): string {
  const unit = (origin: string) =>
    origin === 'string' ? ' characters' : origin === 'array' ? ' entries' : ''
  const verb = (origin: string) => (unit(origin) ? 'must have' : 'must be')
  if (issue.code === 'invalid_type') return `must be ${typeNames[issue.expected] ?? issue.expected}`
  if (issue.code === 'invalid_value') return `must be one of: ${issue.values.join(', ')}`
  if (issue.code === 'too_big')
    return `${verb(issue.origin)} at most ${issue.maximum.toLocaleString()}${unit(issue.origin)}`
  if (issue.code !== 'too_small') return 'is not in a form that can be used'
  if (unit(issue.origin) && issue.minimum === 1) return 'cannot be empty'
  return `${verb(issue.origin)} ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}${unit(issue.origin)}`
}
