import { digestOf, readFingerprint } from '#core/map/fingerprint'
import type { MapNode } from '#core/map/records'
import { describeCheck } from '#core/rules/checks'
import type { Governing } from '#core/rules/governing'
import { brokenRuleOpening, heldOpening } from '#core/rules/refusals'
import type { Violation } from '#core/rules/violations'
import { groupBy } from '#core/map/group-by'
import type { SpecMap } from '../../map/spec-map'
import { capped, label, oneLine, staleLine } from '../../map/tools/spec-lines'

// All that an agent is told about rules.

export const rulesHeading = "The user's rules for this project, from its spec map. Follow them."
export const pointersHeading =
  'These apply too. Before you change their files, read them with vibeless_get_node:'

const reach = ({ glob }: Governing) => (glob ? oneLine(glob) : 'every file')

export function ruleText(map: SpecMap, rule: Governing, node: MapNode, replacesEarlier: boolean): string {
  const { source, content, checks = [] } = node
  const isEdited = source && readFingerprint(source.hash).fields[0] !== digestOf(content)
  const others = map.heads.globsOf(node.id).filter((glob) => glob !== rule.glob)
  const globs = capped([reach(rule), ...others.sort().map(oneLine)], 6).join(', ')
  return [
    `# [${node.id}] ${oneLine(node.name)} (${globs})`,
    replacesEarlier
      ? 'This has changed, and replaces what you were given before.'
      : isEdited && `This is newer than ${oneLine(source.path)}, and replaces it.`,
    content.trim(),
    checks.length > 0 && `Checked on every write: ${checks.map(describeCheck).join('; ')}.`,
    staleLine(map, node.id),
  ]
    .filter(Boolean)
    .join('\n')
}

export function pointerText(map: SpecMap, governing: Governing): string {
  const { type, tokens, summary, id } = governing.node
  const line = `- ${label(governing.node)} (${type}, ${reach(governing)}, ~${tokens} tokens): ${summary}`
  return [line, staleLine(map, id)].filter(Boolean).join('\n  ')
}

export const withdrawnText = (names: string[]) =>
  `These rules no longer apply: ${capped(names.map(oneLine), 20).join('; ')}.`

export function heldText(names: string[]): string {
  const listed = capped(names.map(oneLine), 5).join(', ')
  return `${heldOpening}: ${listed}. Nothing was done. Read them, then try again in a way that follows them.`
}

const longestQuote = 1200

/** Each broken rule in its own words, with where it is broken. */
function brokenRules(map: SpecMap, violations: Violation[]) {
  const rules = [...groupBy(violations, ({ ruleId }) => [ruleId])].slice(0, 5).flatMap(([id, own]) => {
    const node = map.read(id)
    if (node?.kind !== 'node') return []
    const words = node.content.trim()
    const places = own.map(
      ({ path, line, check, text }) => `- ${path}:${line}: ${describeCheck(check)}${text && `: ${text}`}`,
    )
    const quote =
      words.length > longestQuote ? `${words.slice(0, longestQuote)}… (the rest is in [${id}])` : words
    return {
      name: oneLine(node.name),
      text: [`${oneLine(node.name)}: ${quote}`, ...capped(places, 5)].join('\n'),
    }
  })
  return { names: rules.map(({ name }) => name).join(', '), text: rules.map(({ text }) => text).join('\n\n') }
}

export function refusalText(map: SpecMap, violations: Violation[]): string {
  const { names, text } = brokenRules(map, violations)
  return `${brokenRuleOpening}: ${names}. Nothing was written.\n\n${text}\n\nMake the change in a way that follows the rule, or tell the user why you cannot. Do not go around it with the shell.`
}

export function brokenByCommandText(map: SpecMap, violations: Violation[]): string {
  return `That command broke the user's rules. Put it right, or tell the user why not.\n\n${brokenRules(map, violations).text}`
}
