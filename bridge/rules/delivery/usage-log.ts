import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { dayMs } from '#core/map/overview'
import { usageDays, type RuleUsage } from '#core/rules/usage'
import { LineLog } from '../../base/line-log'
import { namesIn } from '../../base/paths'

/** What to add to each rule's counts, by its id. */
type Additions = Record<string, Partial<RuleUsage>>

const fileOfDay = (time: number) => `${new Date(time).toISOString().slice(0, 10)}.jsonl`

/** Counts what a project's rules do. A file for each day, only appended to, so a terminal's hooks need no lock. */
export class UsageLog {
  readonly #folder: string

  constructor(dataFolder: string, projectId: string) {
    this.#folder = join(dataFolder, 'review', projectId, 'usage')
  }

  sent(rules: { id: string; tokens: number }[]): void {
    this.#add(Object.fromEntries(rules.map(({ id, tokens }) => [id, { sent: 1, tokens }])))
  }

  /** Once for each rule, in however many places it was broken. */
  count(what: 'refused' | 'broken', violations: { ruleId: string }[]): void {
    this.#add(Object.fromEntries(violations.map(({ ruleId }) => [ruleId, { [what]: 1 }])))
  }

  /** By rule id. Days that no longer count are deleted. */
  totals(now = Date.now()): Record<string, RuleUsage> {
    const totals = new Map<string, RuleUsage>()
    for (const name of namesIn(this.#folder) ?? []) {
      const path = join(this.#folder, name)
      if (name <= fileOfDay(now - usageDays * dayMs)) rmSync(path, { force: true })
      for (const { rules = {} } of new LineLog<{ rules?: Additions }>(path).read()) {
        for (const [id, added] of Object.entries(rules)) {
          const total = totals.get(id) ?? { sent: 0, tokens: 0, refused: 0, broken: 0 }
          for (const field of ['sent', 'tokens', 'refused', 'broken'] as const)
            total[field] += added[field] ?? 0
          totals.set(id, total)
        }
      }
    }
    return Object.fromEntries(totals)
  }

  #add(rules: Additions): void {
    if (Object.keys(rules).length > 0)
      new LineLog(join(this.#folder, fileOfDay(Date.now()))).addOrLog({ rules })
  }
}
