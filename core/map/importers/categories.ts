import { counted } from '../../text/numbers'
import { groupBy } from '../group-by'
import { isNode, type OfferedItem } from './offer'

const isAboutProject = (item: OfferedItem) =>
  item.kind === 'tech' || (isNode(item) && item.field !== undefined)

/** How an offer is grouped, in the app and on the command line. */
const categories = [
  { title: 'Rules', meaning: 'Sent to every agent that works on their files.' },
  { title: 'Reference', meaning: 'Suggested to an agent when it fits the task, three at most.' },
  { title: 'Open work', meaning: 'Goes to the Phase Planner and Tickets.' },
  { title: 'About the project', meaning: 'Fills the Spec Editor.' },
  {
    title: 'History',
    meaning: 'Finished features, done tickets, dated plans and reports. Only found by searching.',
  },
  { title: "Not this project's own", meaning: 'Templates, examples, fixtures and translations.' },
] as const

type Category = (typeof categories)[number]['title']

function categoryOf(item: OfferedItem): Category {
  if (item.borrowed) return "Not this project's own"
  if (item.history) return 'History'
  if (isAboutProject(item)) return 'About the project'
  return item.kind === 'rule' ? 'Rules' : isNode(item) ? 'Reference' : 'Open work'
}

/** The categories that have members, in order. */
export function byCategory<Member>(members: Member[], itemOf: (member: Member) => OfferedItem) {
  const groups = groupBy(members, (member) => [categoryOf(itemOf(member))])
  return categories.flatMap((category) =>
    groups.has(category.title) ? { ...category, members: groups.get(category.title)! } : [],
  )
}

/** Such as "3 documents, 2 phases, 14 tickets". */
export function tallyOf(items: OfferedItem[]): string {
  const count = (holds: (item: OfferedItem) => boolean) => items.filter(holds).length
  const technologies = count(({ kind }) => kind === 'tech')
  const nouns = {
    rule: count(({ kind }) => kind === 'rule'),
    document: count((item) => isNode(item) && item.kind !== 'rule' && !item.field),
    phase: count(({ kind }) => kind === 'phase'),
    ticket: count(({ kind }) => kind === 'ticket'),
  }
  return [
    ...items.flatMap((item) => (isNode(item) && item.field ? `a ${item.field}` : [])),
    ...Object.entries(nouns).flatMap(([noun, number]) => (number > 0 ? counted(number, noun) : [])),
    ...(technologies > 0 ? [counted(technologies, 'technology', 'technologies')] : []),
  ].join(', ')
}
