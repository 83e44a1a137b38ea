import { globMatcher, globProblem } from '../../map/globs'
import { groupBy } from '../../map/group-by'
import type { OfferedNode } from '../../map/importers/offer'
import { folderOf, resolveFrom } from '../../map/importers/paths'
import type { SourceTree } from '../../map/importers/source-tree'
import type { Check } from '../../map/records'
import { checksFor, type LikelyCheck } from './check-for'
import { placeIn, type Draft } from './draft'
import { isLockFile } from './generated'
import { prohibitionIn, type Prohibition } from './prohibitions'
import { codeGlob, stacksOf, testGlobs } from './stacks'
import { spansIn, statementsOf, type Statement } from './statements'

type RuleFile = Pick<OfferedNode, 'source' | 'globs'>
type FoundRule = Pick<Draft, 'name' | 'globs' | 'checks'>

const changeBoth =
  /^(?:when(?:ever)?|if|after) (?:you )?(?:chang|edit|modify|updat|touch)\w* (?:the |files in |anything in )?`([^`]+)`,? (?:you must |always |also |remember to )*(?:update|regenerate|change|edit) (?:the )?`([^`]+)`(?: too| as well| accordingly| to match| in the same \w+)?\.?$/i

/** A `frozen` check also refuses new files, so it does not suit a folder of migrations. */
const canFreeze = (path: string) => !isLockFile(path) && !/\bmigrat/i.test(path)

/** Whether the check would also refuse what the rule recommends, as for "Use `pytest -x`, not `pytest`". */
function refusesAdvice({ kind, pattern }: Check, { advice }: Statement, { things }: Prohibition): boolean {
  const advised = spansIn(advice).filter((each) => !things.includes(each))
  return kind === 'command' && advised.some((each) => each.startsWith(`${pattern} `))
}

const aboutTests = /^(?:unit |writing )?test(?:s|ing)?(?: (?:guidelines|conventions|rules))?(?::|$)/i

/** The sentences of one rule file that a program can enforce. */
export function draftsFromRuleFile(file: RuleFile, tree: SourceTree): Draft[] {
  const text = tree.text(file.source)
  return statementsOf(text).flatMap((statement) =>
    foundIn(statement, file, tree).map((found) => ({
      ...found,
      content:
        statement.lead && statement.text.startsWith('`')
          ? `${statement.lead.replace(/:?$/, ':')} ${statement.advice}`
          : statement.advice,
      source: file.source,
      ...placeIn(text.split('\n')[statement.line - 1]!, ''),
      line: statement.line,
    })),
  )
}

function foundIn(statement: Statement, file: RuleFile, tree: SourceTree): FoundRule[] {
  const pathOf = (thing: string) => globFor(thing, folderOf(file.source), tree)
  const [, first, second] = changeBoth.exec(statement.text) ?? []
  const [changed, follows] = [first && pathOf(first), second && pathOf(second)]
  if (changed && follows)
    return [
      {
        name: `Change ${second} with ${first}`,
        globs: [changed],
        checks: [{ kind: 'together', pattern: follows }],
      },
    ]

  const prohibition = prohibitionIn(statement)
  if (!prohibition) return []
  if (prohibition.act === 'edit') {
    const paths = prohibition.only
      ? []
      : prohibition.things.filter(canFreeze).flatMap((each) => pathOf(each) ?? [])
    const checks = paths.map((pattern) => ({ kind: 'frozen' as const, pattern }))
    return paths.length > 0 ? [{ name: `Do not edit ${paths.join(', ')}`, globs: paths, checks }] : []
  }
  const likely = prohibition.things.flatMap((thing) =>
    checksFor(thing, prohibition.act)
      .filter(({ check }) => !refusesAdvice(check, statement, prohibition))
      .map((each) => ({ ...each, thing })),
  )
  return [
    ...groupBy(likely, ({ check }) => [check.kind === 'command' ? 'commands' : 'code']).values(),
  ].flatMap((group) => {
    const things = [...new Set(group.map(({ thing }) => thing))].join(', ')
    const checks = group.map(({ check }) => check)
    // A command check holds in the whole project, which a rule for some files does not ask for.
    if (checks[0]!.kind === 'command')
      return file.globs.length > 0 || prohibition.only
        ? []
        : { name: `Never run ${things}`, globs: [], checks }
    const isOfTests = [statement.text, statement.lead, statement.heading].some((each) =>
      aboutTests.test(each),
    )
    const globs = globsFor(group, prohibition.only ?? (isOfTests ? 'tests' : undefined), file, tree)
    return globs.length > 0 ? { name: `No ${things}`, globs, checks } : []
  })
}

/** None if the project has no such code. */
function globsFor(
  likely: LikelyCheck[],
  only: Prohibition['only'],
  file: RuleFile,
  tree: SourceTree,
): string[] {
  const [, ruleFolder] = (file.globs.length === 1 && /^([^*{]+)\/\*\*$/.exec(file.globs[0]!)) || []
  const folder = (typeof only === 'object' ? resolveFrom(ruleFolder ?? '', only.folder) : ruleFolder) ?? ''
  const present = stacksOf(tree.filesBelow(folder))
  const named = likely.flatMap(({ stack }) => stack ?? [])
  const wanted = named.length > 0 ? present.filter((stack) => named.includes(stack)) : present
  if (wanted.length === 0) return []
  if (only === 'tests') return testGlobs.map((glob) => `${folder && `${folder}/`}${glob}`)
  const covered = file.globs.length > 0 && !folder ? file.globs : [codeGlob(wanted, folder)]
  // A test is meant to panic.
  const sparesTests =
    only === 'product' || likely.some(({ check }) => /unwrap|expect|panic/.test(check.pattern))
  return sparesTests ? [...covered, ...testGlobs.map((glob) => `!${glob}`)] : covered
}

/** A path that a rule file names, from its own folder or from the root. Undefined if there is no such file. */
function globFor(thing: string, folder: string, tree: SourceTree): string | undefined {
  if (globProblem(thing)) return undefined
  for (const path of [resolveFrom(folder, thing), resolveFrom('', thing)]) {
    if (!path) continue
    if (tree.hasFolder(path)) return `${path}/**`
    if (tree.paths.some(globMatcher(path))) return path
  }
  return undefined
}
