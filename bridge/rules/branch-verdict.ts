import type { MapHeads } from '#core/map/map-heads'
import type { ChangedFile } from '#core/protocol/chat-calls'
import { checksOf, describeCheck } from '#core/rules/checks'
import { pathsOf } from '#core/rules/violations'
import type { Git } from '../git/git'
import { changesSince } from './checks/changes-since'
import type { Rules } from './rules'

/** What a tree's changes since `before` break that was not broken then. */
export async function verdictOn(
  checker: Rules['checker'],
  heads: MapHeads,
  git: Git,
  review: { before: string; files: ChangedFile[] },
) {
  const index = checksOf(heads)
  const covering = new Set(
    review.files.flatMap(pathsOf).flatMap((path) => index.at(path).map(({ ruleId }) => ruleId)),
  )
  if (covering.size === 0) return { rules: 0, violations: [] }
  const changes = await changesSince(git, review.before, index)
  const { violations, failures } = await checker.judge(git.folder, index.rules, changes)
  const nameOf = (id: string) => heads.get('node', id)?.name ?? id
  return {
    rules: covering.size,
    violations: [
      ...violations.map(({ ruleId, path, line, check }) => ({
        rule: nameOf(ruleId),
        path,
        line,
        message: describeCheck(check),
      })),
      ...failures.map(({ ruleId, path, reason }) => ({
        rule: nameOf(ruleId),
        path,
        line: 0,
        message: reason,
      })),
    ],
  }
}
