import type { ChangedFile, CommandResult } from '#core/protocol/chat-calls'
import { checksOf, describeCheck } from '#core/rules/checks'
import { pathsOf, type CheckFailure, type Violation } from '#core/rules/violations'
import type { Needs } from '../chats/kernel'
import type { Git } from '../git/git'
import { SpecMaps } from '../map/spec-maps'
import { changesSince } from './checks/changes-since'
import type { Rules } from './rules'

/** What the features that work on a chat's branch need. */
export type BranchNeeds = Needs<'dataFolder' | 'projects' | 'environments' | 'settings'> &
  Needs<'chats' | 'sessions' | 'gate' | 'deliveries' | 'turns' | 'commands'> & {
    maps: SpecMaps
    rules: Rules
  }

/** The rule violations that a branch has added since `before`, and how many rules cover its files. */
export async function verdictOn(
  { rules: { checker }, maps }: BranchNeeds,
  projectId: string,
  git: Git,
  review: { before: string; files: ChangedFile[] },
) {
  const { heads } = maps.of(projectId)
  const index = checksOf(heads)
  const covering = new Set(
    review.files.flatMap(pathsOf).flatMap((path) => index.at(path).map(({ ruleId }) => ruleId)),
  )
  if (covering.size === 0) return { rules: 0, violations: [] }
  const changes = await changesSince(git, review.before, index)
  const { violations, failures } = await checker.judge(git.folder, index.rules, changes)
  const shown = ({ ruleId, path }: Violation | CheckFailure, line: number, message: string) => ({
    rule: heads.get('node', ruleId)?.name ?? ruleId,
    path,
    line,
    message,
  })
  return {
    rules: covering.size,
    violations: [
      ...violations.map((each) => shown(each, each.line, describeCheck(each.check))),
      ...failures.map((each) => shown(each, 0, each.reason)),
    ],
  }
}

/**
 * Asks the person to confirm a merge or push despite these objections. Undefined if they have confirmed each of them
 * already.
 */
export function secondStep(
  decision: { despite: string[] },
  objections: string[],
  label: string,
  outcome: string,
): CommandResult | undefined {
  if (objections.every((each) => decision.despite.includes(each))) return undefined
  const options = [{ label, argument: JSON.stringify({ ...decision, despite: objections }) }]
  return { pick: { title: `${outcome}: ${objections.join('; ')}.`, options } }
}
