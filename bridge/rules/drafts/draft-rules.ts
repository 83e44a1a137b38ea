import { closeSync, constants, openSync, readSync } from 'node:fs'
import { join } from 'node:path'
import { SourceTree } from '#core/map/importers/source-tree'
import type { MapHeads } from '#core/map/map-heads'
import { limits } from '#core/protocol/limits'
import { checkedRule, readsText } from '#core/rules/checks'
import type { CountedDraft } from '#core/rules/drafts/draft'
import { allDrafts, bestDrafts, isInMap } from '#core/rules/drafts/drafts'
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
  const drafts = allDrafts(tree, items, (path) => headOf(join(root, path))).filter(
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

function headOf(file: string): string {
  let handle: number | undefined
  try {
    handle = openSync(file, constants.O_NOFOLLOW | constants.O_NONBLOCK)
    const bytes = Buffer.allocUnsafe(headBytes)
    return bytes.toString('utf8', 0, readSync(handle, bytes)).split(/\r?\n/, 6).join('\n')
  } catch {
    // A link, or a file that is gone or locked, is not known to be generated.
    return ''
  } finally {
    if (handle !== undefined) closeSync(handle)
  }
}
