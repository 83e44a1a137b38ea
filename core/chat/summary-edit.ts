import { escapeText, trimBlankLines } from './escape'
import { fenceAfter } from './fences'
import { Frontmatter } from './frontmatter'
import type { Replacement } from './merge'
import { findSummary, lastRuleAfter } from './summary'

/** A model's summary with no heading or rule that could pass for the file's own. */
export function tidySummary(answer: string): string {
  let fence: string | undefined
  const lines = answer.split(/\r?\n/).flatMap((line) => {
    const isCode = fence !== undefined
    fence = fenceAfter(line, fence)
    if (/^---\s*$/.test(line)) return isCode ? ` ${line}` : []
    if (isCode) return line
    return /^#{1,2} +summary\s*$/i.test(line) ? [] : line.replace(/^#{1,2}(?= )/, '###')
  })
  return trimBlankLines([...lines, fence ?? ''].join('\n'))
}

/** Puts a summary above the first message, in place of any earlier one. */
export function writeSummary(preamble: string, text: string): Replacement {
  const section = `## summary\n\n${escapeText(text)}\n\n`
  const { closingAt } = Frontmatter.parse(preamble)
  const at = lastRuleAfter(preamble, closingAt === undefined ? 0 : closingAt + 3)
  const { from, to } = findSummary(preamble) ?? { from: at, to: at }
  return { from, to, insert: to === preamble.length ? `${section}---\n\n` : section }
}
