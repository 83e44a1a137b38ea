import { headingOf, linesOf, plainText } from '../markdown'

/** `6`, `6.2`, `R6.2` and `REQ-6.2` are of one series, and `NFR-6` of another. */
const id = /(?:([a-z]{1,12}|要件|需求)[-_ ]?)?(\d+)(?:\.(\d+))?/.source
const ownId = new RegExp(`^${id}`, 'i')
const citation = new RegExp(`(?<![a-z\\d.])${id}(?: ?[-–〜~] ?${id})?`, 'gi')
const citingLine = /^[ \t*_-]{0,12}(?:Validates:[* ]{0,3})?(?:Requirements?|要件|需求)[*_]{0,2}[:： ](.*)/gim

const seriesOf = (word = '') =>
  /^(r|reqs?|requirements?|要件|需求|and)?$/i.test(word) ? '' : word.toLowerCase()

interface Criterion {
  series: string
  requirement: number
  number: number
  text: string
}

/** `2.3` is the third criterion of Requirement 2. */
export function acceptanceCriteria(requirements: string): Criterion[] {
  const criteria: Criterion[] = []
  let current: { series: string; requirement: number; level: number } | undefined
  for (const line of linesOf(requirements)) {
    const heading = headingOf(line)
    const [, word, requirement, part] = (heading && ownId.exec(heading.title)) ?? []
    const isInside = heading && current && heading.level > current.level && (!word || part !== undefined)
    if (heading && requirement && !isInside)
      current = { series: seriesOf(word), requirement: Number(requirement), level: heading.level }
    else if (heading && current && heading.level <= current.level) current = undefined
    const [, number, text = ''] =
      /^(?:(?:- )?\**\d+\.(?=\d))?(\d{1,9})(?:[.)]|(?<=\.\d{1,9}))\**:?\s+(\S.*)/.exec(line.prose) ?? []
    if (number && current) criteria.push({ ...current, number: Number(number), text: text.trim() })
  }
  return criteria
}

/** What a task's `_Requirements: 1.2, 3.1-3.4, 6_` names. A requirement stands for all its criteria. */
export function criteriaCited(details: string, criteria: Criterion[]): string[] {
  const cited = [...details.matchAll(citingLine)].flatMap(([, list]) => [
    ...plainText(list!).slice(0, 500).matchAll(citation),
  ])
  const place = (requirement: number, number: number) => requirement * 1000 + number
  const texts = cited.flatMap(([, word, first, firstPart, , last, lastPart]) => {
    const from = place(Number(first), Number(firstPart ?? 0))
    // `1.2-4` ends at 1.4.
    const [requirement, part] = !last
      ? [first, firstPart]
      : firstPart && !lastPart
        ? [first, last]
        : [last, lastPart]
    const to = place(Number(requirement), Number(part ?? 999))
    return criteria.filter(({ series, requirement, number }) => {
      const at = place(requirement, number)
      return series === seriesOf(word) && at >= from && at <= to
    })
  })
  return [...new Set(texts)].map(({ text }) => text)
}
