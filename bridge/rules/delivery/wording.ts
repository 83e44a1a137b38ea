import { fenced } from '#core/chat/fences'
import { digestOf, readFingerprint } from '#core/map/fingerprint'
import { cutAt, type Head } from '#core/map/heads'
import type { MapNode } from '#core/map/records'
import { describeCheck, type RuleCheck } from '#core/rules/checks'
import type { Governing } from '#core/rules/governing'
import { withoutComments } from '#core/map/importers/markdown'
import { takesFiles, type PassResult } from '#core/rules/passes'
import type { CheckFailure, Violation } from '#core/rules/violations'
import { groupBy } from '#core/map/group-by'
import { capped, paragraphs } from '#core/text/lists'
import type { SpecMap } from '../../map/spec-map'
import { label, oneLine, staleLine } from '../../map/tools/spec-lines'
import { unchangedMarker } from './held-writes'

// All that an agent is told about rules.

export const rulesHeading = "The user's rules for this project, from its spec map. Follow them."
export const pointersHeading =
  'These rules apply too. Before you change their files, read them with vibeless_get_node:'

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
    withoutComments(content),
    checks.length > 0 && `Checked: ${checks.map(describeCheck).join('; ')}.`,
    staleLine(map, node.id),
  ]
    .filter(Boolean)
    .join('\n')
}

export function pointerText(map: SpecMap, governing: Governing): string {
  const { name, tokens, summary, id } = governing.node
  const about = summary.replace(/^#+ /, '') === name ? '' : `: ${summary}`
  const line = `- ${label(governing.node)} (${reach(governing)}, ~${tokens} tokens)${about}`
  return [line, staleLine(map, id)].filter(Boolean).join('\n  ')
}

export const suggestionsHeading = 'Background on this file, only if you need it (vibeless_get_node):'
/** So that three, with their heading, stay under 1,000 characters. */
const longestSuggestion = 300

export function suggestionText(map: SpecMap, node: Head<'node'>): string {
  const { source, summary, tokens, id } = node
  const facts = `(~${tokens} tokens${staleLine(map, id) ? ', may be stale' : ''})`
  // An imported document's first line is its title again.
  const about = source || !summary ? '' : `: ${summary}`
  return cutAt(`- ${label({ ...node, name: cutAt(node.name, 100) })} ${facts}${about}`, longestSuggestion)
}

export const withdrawnText = (names: string[]) =>
  `These rules no longer apply: ${capped(names.map(oneLine), 20).join('; ')}.`

/** `kept` has the files whose text need not be typed again. */
export function heldText(names: string[], kept: string[]): string {
  const opening = `Held for its rules: ${capped(names.map(oneLine), 5).join(', ')}. Nothing was done.`
  if (kept.length === 0) return `${opening} Read them, then try again in a way that follows them.`
  return `${opening} Read them. If your text for ${kept.map(oneLine).join(', ')} already follows them, do not type it again: write the file with ${unchangedMarker} as its only line, and your text is put in its place. Otherwise write it anew.`
}

export const nothingHeldText = `No text is held for this file, so ${unchangedMarker} stands for nothing. Nothing was written. Write the file in full.`

const longestQuote = 1200

/** Each broken rule in its own words, with where it is broken. */
function brokenRules(map: SpecMap, violations: (RuleCheck & Partial<Violation>)[]) {
  const rules = [...groupBy(violations, ({ ruleId }) => [ruleId])].slice(0, 5).flatMap(([id, own]) => {
    const node = map.read(id)
    if (node?.kind !== 'node') return []
    const words = withoutComments(node.content)
    const places = own.map(
      ({ path, line, check, text }) =>
        `- ${path ? `${path}:${line}: ` : ''}${describeCheck(check)}${text ? `: ${text}` : ''}`,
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
  return `Refused by a rule: ${names}. Nothing was written.\n\n${text}\n\nMake the change in a way that follows the rule, or tell the user why you cannot. Do not go around it with the shell.`
}

export function uncheckedText(map: SpecMap, failures: CheckFailure[]): string {
  const reasons = failures.map(({ path, check, reason }) => `- ${path}: ${describeCheck(check)}. ${reason}`)
  return `Refused by a rule: ${brokenRules(map, failures).names}. Nothing was written, because its check could not be run:\n${capped([...new Set(reasons)], 5).join('\n')}\n\nTell the user, who can mend the check or leave the file out of the rule. Do not go around it with the shell.`
}

export function forbiddenCommandText(map: SpecMap, broken: RuleCheck[]): string {
  const { names, text } = brokenRules(map, broken)
  return `Refused by a rule: ${names}. Nothing was run.\n\n${text}\n\nDo it in a way that follows the rule, or tell the user why you cannot.`
}

export function brokenByCommandText(map: SpecMap, violations: Violation[]): string {
  return `That command broke the user's rules. Put it right, or tell the user why not.\n\n${brokenRules(map, violations).text}`
}

/** Sends the agent back to work. */
export function unfinishedText(map: SpecMap, left: Violation[], failed: PassResult[]): string {
  const unchanged = left.map(({ ruleId, check, path }) => ({
    ruleId,
    check,
    text: `you changed ${path}, and nothing there`,
  }))
  const failures = failed
    .slice(0, 3)
    .map(
      ({ ruleName, command, output }) =>
        `The rule "${oneLine(ruleName)}" demands that this passes, and it failed: ${command}${takesFiles(command) ? ' ({files} is those of its files that you changed)' : ''}\n${fenced(output || '(no output)')}`,
    )
  const closing =
    'Put it right, or tell the user why not. Do not weaken a check to get past it. It is checked again when you finish.'
  return paragraphs(
    "Your changes break the user's rules.",
    brokenRules(map, unchanged).text,
    ...failures,
    closing,
  )
}
