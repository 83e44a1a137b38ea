import { globMatcher, globsMatcher } from '#core/map/globs'
import { languageOf, unreadLanguagesIn } from '#core/map/topology/code-file'
import type { ParamsOf } from '#core/protocol/call'
import type { CheckPreview, ruleCalls } from '#core/protocol/rule-calls'
import { checkedRule, checkProblem, isAboutFiles, needsParser } from '#core/rules/checks'
import { LatestCalls } from '../../base/latest-calls'
import type { Handlers } from '../../base/connection'
import type { MapParts } from '../../map/map-parts'
import type { CheckerProcess } from './checker-process'

type Parts = MapParts & { checker: CheckerProcess }

const mostExamples = 8

export function previewHandler(parts: Parts): Handlers<typeof ruleCalls>['rules.preview'] {
  const previews = new LatestCalls()
  return async (asked, connection) =>
    (await previews.run(connection, (signal) => preview(parts, asked, signal), asked.slot)) ?? null
}

async function preview(
  { projects, files, maps, checker }: Parts,
  { projectId, nodeId: id, scopeLevel, globs, check }: ParamsOf<(typeof ruleCalls)['rules.preview']>,
  signal: AbortSignal,
): Promise<CheckPreview> {
  const problem = checkProblem(check)
  if (problem) throw new Error(problem)

  const { heads } = maps.of(projectId)
  const { source } = heads.get('node', id) ?? {}
  const rule = checkedRule({ id, name: '', scopeLevel, source, checks: [check] }, globs)
  const paths = await files.list(projectId)
  if (!isAboutFiles(check)) {
    const partners = check.kind === 'together' ? paths.filter(globMatcher(check.pattern.trim())) : []
    const examples = partners.slice(0, 3).map((path) => ({ path, line: 1, text: '' }))
    return {
      covered: paths.filter(globsMatcher(rule.globs)).length,
      violations: 0,
      files: partners.length,
      examples,
    }
  }
  const languages = check.kind === 'code' ? await checker.languagesOf(check.pattern) : undefined
  const isReadable = (path: string) =>
    languages
      ? languages.some((each) => each === languageOf(path))
      : check.kind !== 'import' || languageOf(path)
  const scan = await checker.scan(projects.linked(projectId).path, [rule], paths, { signal })
  const failure = scan.failures.at(-1)
  return {
    covered: scan.scanned.filter(isReadable).length,
    violations: scan.violations.length,
    files: new Set(scan.violations.map(({ path }) => path)).size,
    examples: scan.violations.slice(0, mostExamples).map(({ path, line, text }) => ({ path, line, text })),
    problem: failure && `${failure.path} was not checked. ${failure.reason}`,
    unread: needsParser(check) ? unreadLanguagesIn(scan.scanned) : undefined,
  }
}
