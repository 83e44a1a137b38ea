import { languageOf } from '#core/map/topology/code-file'
import { CheckIndex, withChecks, type CheckedRule } from '#core/rules/checks'
import type { Findings } from '#core/rules/violations'
import { helpersFor } from '../../base/worker-process'
import { Checker } from './checker'
import { CheckerProcess } from './checker-process'

/** With fewer, a process spends longer starting its parser than it saves. */
const codeFilesPerProcess = 700

/**
 * Scans on several cores, for `vibeward check`. Parsing is most of a `code` check, so only many code files are worth
 * it.
 */
export async function scanOnCores(
  root: string,
  rules: CheckedRule[],
  paths: readonly string[],
  cores?: number,
): Promise<Findings> {
  const ofCode = new CheckIndex(withChecks(rules, ({ kind }) => kind === 'code'))
  const codeFiles = paths.filter((path) => languageOf(path) && ofCode.at(path).length > 0).length
  const count = helpersFor(codeFiles / codeFilesPerProcess, cores)
  const files = async () => paths
  const others = Array.from({ length: count }, () => new CheckerProcess(files))
  const scans = [...others, new Checker(files)].map((checker, share, all) => {
    const own = paths.filter((_, at) => at % all.length === share)
    return checker.scan(root, rules, own)
  })
  const found = await Promise.all(scans).finally(() => others.forEach((other) => other.stop()))
  return {
    violations: found.flatMap(({ violations }) => violations),
    failures: found.flatMap(({ failures }) => failures),
  }
}
