import { groupBy } from '#core/map/group-by'
import { unreadLanguagesIn } from '#core/map/topology/code-file'
import {
  CheckIndex,
  checkProblem,
  checksOf,
  describeCheck,
  needsParser,
  readsText,
  withChecks,
  type RuleCheck,
} from '#core/rules/checks'
import { outputLines } from '#core/rules/command-output'
import { leftBehind, pathsOf, type Violation } from '#core/rules/violations'
import { counted } from '#core/text/numbers'
import { visible } from '#core/text/visible'
import type { Git } from '../git/git'
import { listFiles } from '../map/files/list-files'
import type { OnSkipped } from '../map/files/read-folder'
import type { Environment } from '../projects/environments'
import { existingFolder, workTreeOf } from '../projects/locate'
import { changesSince, forkPoint, gitWithoutLocalPrograms } from '../rules/checks/changes-since'
import { Checker } from '../rules/checks/checker'
import { byPlace } from '../rules/checks/drift-state'
import { mapToCheck } from '../rules/checks/map-to-check'
import { scanOnCores } from '../rules/checks/scan-on-cores'
import { dueCommands, type DueCommand } from '../rules/passes/due-commands'

type Options = { since?: string; run?: boolean; json?: boolean }

/** Exits with 1 on a violation, and otherwise with 2 if something could not be checked. */
export async function check({ since, run, json }: Options): Promise<void> {
  const { root, heads, from } = await mapToCheck(existingFolder('.'))
  const index = checksOf(heads)
  const { violations, failures, unread, inQuestion } = await find(root, index, since)
  const hasCommands = withChecks(index.rules, ({ kind }) => kind === 'passes').length > 0
  const due = hasCommands ? dueCommands(index, root, await inQuestion()) : []
  if (run) violations.push(...(await runCommands(due, root)))
  violations.sort((a, b) => byPlace(a, b) || a.ruleId.localeCompare(b.ruleId))
  const ruleOf = ({ ruleId }: RuleCheck) => heads.get('node', ruleId)!
  const problems = [
    ...unread,
    ...failures.map((each) => `${each.path} was not checked for "${ruleOf(each).name}". ${each.reason}`),
    ...index.rules.flatMap(({ name, checks }) =>
      checks
        .flatMap((each) => checkProblem(each) ?? [])
        .map((problem) => `A check of "${name}" cannot run. ${problem}`),
    ),
  ]
  process.exitCode = violations.length > 0 ? 1 : problems.length > 0 ? 2 : 0
  for (const problem of problems) console.error(visible(problem))
  const parsed = new CheckIndex(withChecks(index.rules, needsParser))
  const governed =
    parsed.rules.length > 0 ? (await inQuestion()).filter((path) => parsed.at(path).length > 0) : []
  const passedOver = unreadLanguagesIn(governed)
  if (passedOver) console.error(passedOver)
  if (!run && due.length > 0)
    console.error(`Not run: ${due.map(({ command }) => command).join('; ')}. Add --run for that.`)
  if (json) {
    const listed = violations.map((each) => ({
      file: each.path,
      line: each.line,
      text: each.text,
      rule: ruleOf(each).name,
      nodeId: each.ruleId,
      check: each.check,
      message: describeCheck(each.check),
    }))
    return console.log(JSON.stringify(listed, null, 2))
  }

  for (const own of groupBy(violations, ({ ruleId }) => [ruleId]).values()) {
    const { name, summary } = ruleOf(own[0]!)
    const places = own.map(
      ({ path, line, text, check: broken }) =>
        `${broken.kind === 'passes' ? '' : `${path}:${line}: `}${describeCheck(broken)}${text && `: ${text}`}`,
    )
    console.log(`${[`${name}${summary && `: ${summary}`}`, ...places].map(visible).join('\n')}\n`)
  }
  if (index.rules.length === 0)
    return console.log(
      `Nothing was checked: no active rule in the ${from} has a check. Add one in the Context Editor.`,
    )
  const noun = since === undefined ? 'violation' : 'new violation'
  const found = violations.length === 0 ? `no ${noun}s` : counted(violations.length, noun)
  console.log(`Found ${found}, by ${counted(index.rules.length, 'rule')} with checks in the ${from}.`)
}

/** Frozen paths and `together` are about a change, so without `since` the tree is compared with the last commit. */
async function find(root: string, index: CheckIndex, since: string | undefined) {
  const isRepository = workTreeOf(root) !== undefined
  if (since !== undefined && !isRepository)
    throw new Error(`--since needs git, and ${root} is in no repository.`)
  const openGit = () => gitWithoutLocalPrograms(root, process.env as Environment)
  const unread: string[] = []
  const onSkipped: OnSkipped = (path, reason) =>
    path.endsWith('/') && unread.push(`${path} was not checked. ${reason}`)
  let listing: Promise<string[]> | undefined
  const files = () => (listing ??= listFiles(root, onSkipped))
  const checker = new Checker(files)

  async function compare(git: Git, base: string, rules: CheckIndex) {
    const changes = await changesSince(git, base, rules)
    const { violations, failures } = await checker.judge(root, rules.rules, changes)
    const changed = changes.flatMap(pathsOf)
    return { violations: [...violations, ...leftBehind(rules, changed)], failures, changed }
  }

  if (since !== undefined) {
    const git = await openGit()
    const { changed, ...found } = await compare(git, await forkPoint(git, since), index)
    return { ...found, unread, inQuestion: async () => changed }
  }
  const ofTexts = withChecks(index.rules, readsText)
  const ofChanges = withChecks(index.rules, ({ kind }) => kind === 'frozen' || kind === 'together')
  const { violations, failures } = await scanOnCores(root, ofTexts, ofTexts.length > 0 ? await files() : [])
  const git = isRepository && ofChanges.length > 0 ? await openGit() : undefined
  const head = git && (await git.idOf('HEAD'))
  if (git && head) violations.push(...(await compare(git, head, new CheckIndex(ofChanges))).violations)
  return { violations, failures, unread, inQuestion: files }
}

/** A violation for each that fails. Their output goes to stderr as it comes, which leaves stdout to the findings. */
async function runCommands(due: DueCommand[], root: string): Promise<Violation[]> {
  const { runCommand } = await import('../rules/passes/run-command')
  const onOutput = (text: string) => void process.stderr.write(text)
  const violations: Violation[] = []
  for (const { ruleId, command: pattern, files, isForMerge } of due) {
    console.error(`$ ${pattern}`)
    const options = { environment: process.env as Environment, seconds: Infinity, onOutput }
    const { outcome, output } = await runCommand(pattern, files, root, options)
    const failed = { kind: 'passes', pattern, when: isForMerge ? 'merge' : undefined } as const
    const text = outputLines(output).at(-1) ?? ''
    if (outcome !== 'passed') violations.push({ ruleId, check: failed, path: '.', line: 1, text, found: '' })
  }
  return violations
}
