import type { RuleStop } from '../../permissions/types'

/**
 * Whether a rule held or refused a call. For what 0.1.0 stored, which knew such a call only by how its output begins.
 * Later replies record it, and their output is not read, since any command could print these words.
 */
export function ruleStopIn(output: string): RuleStop | undefined {
  if (output.startsWith('Held for its rules: ')) return 'held'
  return output.startsWith('Refused by a rule: ') ? 'refused' : undefined
}
