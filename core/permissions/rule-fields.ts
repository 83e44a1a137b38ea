import { kindOf, toolKey, type ToolKind } from './tools'
import type { PermissionRule } from './types'

export const ruleFields = ['paths', 'commands', 'patterns', 'domains'] as const
export type RuleField = (typeof ruleFields)[number]

const fieldsByKind: Partial<Record<ToolKind, RuleField[]>> = {
  read: ['paths'],
  search: ['paths'],
  write: ['paths'],
  shell: ['commands', 'patterns'],
  web: ['domains'],
}

/** The fields by which a rule can match calls of these tools. */
export function fieldsFor(tools: string[]): RuleField[] {
  return [...new Set(tools.flatMap((tool) => fieldsByKind[kindOf(toolKey(tool))] ?? []))]
}

/** Why a rule would not do what it seems to. */
export function ruleProblem(rule: PermissionRule): string | undefined {
  const known = ['tools', 'action', 'message', ...ruleFields]
  const stray = Object.keys(rule).find((field) => !known.includes(field))
  if (stray !== undefined)
    return known.includes(`${stray}s`)
      ? `A rule has no ${stray}. Did you mean ${stray}s?`
      : `A rule has no ${stray}. It has ${known.join(', ')}.`
  if (rule.tools.length === 0) return 'A rule needs a tool, such as Bash or Edit.'
  const isFilled = (field: RuleField) => Boolean(rule[field]?.length)
  if (fieldsFor(rule.tools).some(isFilled)) return undefined
  const wanted = fieldsFor(rule.tools).join(' or ')
  const tools = rule.tools.join(', ')
  return wanted
    ? `A rule for ${tools} needs ${wanted}, or it matches nothing.`
    : `A rule cannot match ${tools}. Put a whole tool in the ${rule.action} list instead.`
}

/** A deny rule that was stored with `path` for `paths`, or the like, denies what it was meant to. */
export function withPluralFields(rule: PermissionRule): PermissionRule {
  if (rule.action !== 'deny') return rule
  const mended: PermissionRule & Record<string, unknown> = { ...rule }
  for (const field of ruleFields) {
    const singular = field.slice(0, -1)
    const meant = [mended[singular]].flat().filter((entry) => typeof entry === 'string')
    if (meant.length === 0) continue
    mended[field] = [...(rule[field] ?? []), ...meant]
    delete mended[singular]
  }
  return mended
}
