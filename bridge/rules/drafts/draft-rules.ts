import { constants } from 'node:fs'
import { join } from 'node:path'
import { SourceTree } from '#core/map/importers/source-tree'
import type { MapHeads } from '#core/map/map-heads'
import { limits } from '#core/protocol/limits'
import { checkedRule, readsText } from '#core/rules/checks'
import type { CountedDraft } from '#core/rules/drafts/draft'
import { allDrafts, bestDrafts, isInMap } from '#core/rules/drafts/drafts'
import { orUndefined } from '#core/text/or-undefined'
import { firstBytes } from '../../base/files'
import { readSource } from '../../map/import/read-source'
import { scanProject } from '../../map/import/scan-project'
import type { Checker } from '../checks/checker'

const headBytes = 600

/** It only reads, and runs nothing: the folder may be untrusted. */
export async function draftRules(
  root: string,
  files: readonly string[],
  checker: Pick<Checker, 'scan'>,
  heads?: MapHeads,
): Promise<CountedDraft[]> {
  const { items } = await scanProject(root, { files })
  const tree = new SourceTree(files, (path) => readSource(root, path, limits.nodeBytes))
  const drafts = allDrafts(tree, items, (path) => firstLinesOf(join(root, path))).filter(
    (draft) => !heads || !isInMap(draft, heads),
  )
  const rules = drafts.map(({ name, globs, checks }, at) =>
    checkedRule({ id: String(at), name, scopeLevel: 'project', checks: checks.filter(readsText) }, globs),
  )
  const { violations } = await checker.scan(root, rules, files)
  return bestDrafts(
    drafts.map((draft, at) => ({
      ...draft,
      violations: violations.filter(({ ruleId }) => ruleId === String(at)).length,
    })),
  )
}

/** A link, or a file that is gone or locked, has no first lines, and so is not taken for generated. */
function firstLinesOf(file: string): string {
  const text = orUndefined(() => firstBytes(file, headBytes, constants.O_NOFOLLOW))?.toString() ?? ''
  return text.split(/\r?\n/, 6).join('\n')
}
