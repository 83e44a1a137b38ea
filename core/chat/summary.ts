import { trimBlankLines, unescapeText } from './escape'

/** Where the last `---` line after `start` begins, or else the end. */
export function lastRuleAfter(preamble: string, start: number): number {
  const rule = [...preamble.slice(start).matchAll(/^---[ \t\r]*$/gm)].at(-1)
  return rule ? start + rule.index : preamble.length
}

/** Where the summary stands in a chat's preamble: from its heading to the rule above the first message. */
export function findSummary(preamble: string): { from: number; to: number; text: string } | undefined {
  const heading = /^## summary[ \t\r]*$/im.exec(preamble)
  if (!heading) return undefined
  const start = heading.index + heading[0].length
  const to = lastRuleAfter(preamble, start)
  return { from: heading.index, to, text: unescapeText(trimBlankLines(preamble.slice(start, to))) }
}
