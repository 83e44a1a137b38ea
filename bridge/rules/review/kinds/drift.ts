import { basename } from 'node:path'
import { groupBy } from '#core/map/group-by'
import { idFrom } from '#core/map/new-records'
import type { Proposal } from '#core/map/review/proposal'
import { describeCheck, keyOf } from '#core/rules/checks'
import { deleted } from '#core/rules/drift'
import { turnAddress } from '#core/rules/origin'
import type { CheckFailure } from '#core/rules/violations'
import type { DriftReport } from '../../checks/project-drift'
import type { SpecMap } from '../../../map/spec-map'
import type { ProposalKind } from '../proposal-kind'

type Drifted = DriftReport['drifted']

const mostLines = 50
const distinct = <Item>(items: Item[]) => [
  ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
]

/** Code that has come to break a rule's check, and checks that cannot be run. */
export const drift: ProposalKind = {
  // The drift has a watcher of its own, and `inputs` gives its version.
  watches: () => false,
  inputs: async (context) => String((await context.drift()).version),
  async find(context) {
    const { drifted, failures } = await context.drift()
    return [
      ...[...groupBy(drifted, (each) => [each.drift.id])].map(([id, all]) =>
        driftProposal(id, all, context.map),
      ),
      ...[...groupBy(failures, (each) => [keyOf(each)]).values()].map((all) =>
        failureProposal(all, context.map),
      ),
    ]
  },
}

function ruleOf(map: SpecMap, id: string) {
  const { name = 'A rule', summary = '' } = map.heads.get('node', id) ?? {}
  return { name, summary, link: { label: `Rule: ${name}`, href: `/context/${id}` } }
}

function driftProposal(id: string, all: Drifted, map: SpecMap): Proposal {
  const places = all.map((each) => ({ ...each, ...each.drift.firstChange }))
  const first = places[0]!
  const rule = ruleOf(map, first.ruleId)
  const turns = distinct(all.flatMap((each) => each.drift.turn ?? []))
  const commits = distinct(all.flatMap((each) => each.drift.commit ?? []))
  const unexplained = all.find((each) => !each.drift.turn && !each.drift.commit)
  const causes = [
    ...turns.map(({ chatName }) => `a turn of the chat "${chatName}"`),
    ...commits.map(({ hash, subject }) => `commit ${hash.slice(0, 7)}, "${subject}"`),
    ...(unexplained
      ? [unexplained.drift.askedAt ? 'a change that is not committed' : 'a change to the file']
      : []),
  ]
  const broken = distinct(all.map(({ check }) => describeCheck(check))).join('; ')
  return {
    id,
    evidence: id,
    label: 'Drift',
    tone: 'danger',
    title: rule.name,
    path: first.found === deleted ? `${first.path} (deleted)` : `${first.path}:${first.line}`,
    explanation: [
      rule.summary,
      `${broken[0]!.toUpperCase()}${broken.slice(1)}. This was broken by ${causes.slice(0, 5).join(' and ')}.`,
      first.worktree && `It is in the worktree ${basename(first.worktree)}, and not merged yet.`,
      'Put it right and this goes away, or dismiss it to let it stand.',
    ]
      .filter(Boolean)
      .join('\n'),
    links: [
      rule.link,
      ...turns.map((turn) => ({ label: `Turn in ${turn.chatName}`, href: turnAddress(turn) })),
    ],
    diff: distinct(
      places
        .filter(({ text }) => text !== '')
        .map(({ line, text }) => `@@ -${line},0 +${line},1 @@\n+${text}\n`),
    )
      .slice(0, mostLines)
      .join(''),
    edits: [],
  }
}

function failureProposal(all: CheckFailure[], map: SpecMap): Proposal {
  const last = all.at(-1)!
  const rule = ruleOf(map, last.ruleId)
  const others = all.length > 1 ? ` and ${all.length - 1} more` : ''
  return {
    id: idFrom('unchecked', keyOf(last)),
    evidence: idFrom(keyOf(last)),
    label: 'Not checked',
    tone: 'warning',
    title: rule.name,
    path: last.path,
    explanation: `That ${describeCheck(last.check)} could not be checked in ${last.path}${others}. ${last.reason}`,
    links: [rule.link],
    diff: '',
    edits: [],
  }
}
