import { createTwoFilesPatch, OMIT_HEADERS } from 'diff'

const maxEditLength = 2000

/**
 * The hunks of a unified diff, to show to a person. Empty for equal texts. Texts that differ in too many lines, or
 * take over `timeout` milliseconds to compare, are shown as replaced whole.
 */
export function diffText(before: string, after: string, { context = 3, timeout = Infinity } = {}): string {
  if (before === after) return ''
  const options = { context, timeout, maxEditLength, headerOptions: OMIT_HEADERS }
  const hunks = before && after && createTwoFilesPatch('', '', before, after, '', '', options)
  if (hunks) return hunks
  const [removed = [], added = []] = [before, after].map((text) => text.match(/[^\n]*\n|[^\n]+/g) ?? [])
  const range = ({ length }: string[]) => `${Math.min(1, length)},${length}`
  const lines = [...removed.map((line) => `-${line}`), ...added.map((line) => `+${line}`)]
  return `@@ -${range(removed)} +${range(added)} @@\n${lines.map((line) => line.replace(/\n?$/, '\n')).join('')}`
}
