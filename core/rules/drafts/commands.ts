import { z } from 'zod'
import { readYaml } from '../../map/importers/data-files'
import type { SourceTree } from '../../map/importers/source-tree'
import { placeIn, type Draft } from './draft'
import { codeGlob, stacksOf, type Stack } from './stacks'
import { spansIn, statementsOf } from './statements'
import { tasksOf, type ProjectScript } from './tasks'

const roles = ['lint', 'types', 'test'] as const
type Role = (typeof roles)[number]

interface Command extends Pick<Draft, 'source' | 'line' | 'quote'> {
  command: string
  role: Role
  stack: Stack
}

const taskNames: Record<Role, string[]> = {
  lint: ['lint', 'lint:check', 'check:lint', 'lint-check', 'check'],
  types: [
    'typecheck',
    'type-check',
    'check-types',
    'check:types',
    'types:check',
    'types',
    'tsc',
    'test:types',
  ],
  test: ['test', 'test:unit', 'test-unit', 'tests'],
}
const tools: [RegExp, Role, Stack][] = [
  [/\b(eslint|oxlint|biome (check|lint|ci))\b/, 'lint', 'javascript'],
  [/\b(tsc|tsgo)\b.*--noEmit/, 'types', 'javascript'],
  [/\b(vitest|jest|bun test|node --test)\b/, 'test', 'javascript'],
  [/\b(ruff check|flake8)\b/, 'lint', 'python'],
  [/\b(mypy|pyright|ty check)\b/, 'types', 'python'],
  [/\bpytest\b/, 'test', 'python'],
  [/\b(golangci-lint run|go vet)\b/, 'lint', 'go'],
  [/\bgo test\b/, 'test', 'go'],
  [/\bcargo (clippy|check)\b/, 'lint', 'rust'],
  [/\bcargo (test|nextest run)\b/, 'test', 'rust'],
]
/** A check must end by itself, and leave the files as they are. */
const changesOrWaits =
  /--(write|fix|apply|watch(All)?|ui|update|inline-snapshot)\b(?!=false)|\b(prettier|gofmt|tsc|jest|vitest)\b.* -[wu]\b|\bvitest (watch|dev)\b|no test specified|\b(ruff format|cargo fmt|black)\b(?!.*--(check|diff))|\bpre-commit run\b/
/** One command, with nothing of the machine that it ran on. */
const plain = /^(?!cd |echo |\w+=|.*\binstall\b)[\w ./:=@,-]+$/
const wanted =
  /\b(before (you )?(commit|finish|push|submit|open|mark|consider|complet|hand)|after (any |all |making |every |each )?(code )?(change|edit)|always run|must pass|(make sure|ensure) (that )?`[^`]+` passes)/i
const whenDone = /\b(when|once) (you are |you['’]re )?(done|finished)\b/i

const Step = z.object({
  run: z.string().optional(),
  'working-directory': z.unknown().optional(),
  if: z.unknown().optional(),
})
const Workflow = z.object({
  on: z.unknown(),
  jobs: z.record(z.string(), z.object({ defaults: z.unknown().optional(), steps: z.array(Step).optional() })),
})

/** One command for each language's lint, types and tests: the one that the project's people use, if it says so. */
export function commandDrafts(tree: SourceTree, ruleFiles: string[]): Draft[] {
  const present = stacksOf(tree.paths)
  const tasks = tasksOf(tree)
  const found = [
    ...ruleFiles.flatMap((path) => tree.attempt(path, () => askedFor(path, tree, tasks, present)) ?? []),
    ...roles
      .flatMap((role) => taskNames[role].flatMap((name) => tasks.filter((task) => task.name === name)))
      .flatMap((task) => fromTask(task, present)),
    ...tree
      .filesBelow('.github/workflows')
      .flatMap((path) => tree.attempt(path, () => fromWorkflow(path, tree)) ?? []),
    ...fromManifests(tree),
  ]
  const chosen = present.flatMap((stack) =>
    roles.flatMap((role) => found.find((each) => each.role === role && each.stack === stack) ?? []),
  )
  return chosen.map(draftOf)
}

function draftOf({ command, role, stack, source, line, quote }: Command): Draft {
  // A whole test suite is too slow to wait for after every turn.
  const isSlow = role === 'test'
  return {
    name: `${command.replace(/ (-|\{files\}).*/, '')} passes`,
    content: `\`${command}\` must pass ${isSlow ? 'before the work is merged' : 'when you finish'}.`,
    source,
    line,
    quote,
    globs: [codeGlob([stack])],
    checks: [{ kind: 'passes', pattern: command, ...(isSlow && { when: 'merge' }) }],
  }
}

function fromTask(task: ProjectScript, present: Stack[]): Command[] {
  const used = tools.filter(([tool]) => tool.test(task.body))
  // A command that an agent file asks for, and whose name tells nothing, takes its role from the slowest thing that it
  // runs.
  const role =
    roles.find((each) => taskNames[each].includes(task.name)) ??
    (['test', 'lint', 'types'] as const).find((each) => used.some(([, does]) => does === each))
  const stack = task.stack ?? used[0]?.[2] ?? present[0]
  // `check` may be anything, the whole test suite included.
  const isUnclear =
    task.name === 'check' && (!used.some(([, does]) => does === 'lint') || /\btests?\b/.test(task.body))
  return role && stack && !isUnclear && !changesOrWaits.test(task.body) ? [{ ...task, role, stack }] : []
}

function fromLine(command: string, source: string, text: string): Command[] {
  const [, role, stack] = tools.find(([tool]) => tool.test(command)) ?? []
  // A command for a single package or file is an example, or one CI job of several.
  const isPart =
    / (-p|--package|--test|--target|--doc|--lib|-run|-k|-m|-tags|-bench|-c|--config|--manifest-path)\b|\/(?!\.\.\.)\w|\.\w+( |$)|report|cover|--output|--profile/.test(
      command,
    )
  if (!role || !stack || isPart || !plain.test(command) || changesOrWaits.test(command)) return []
  return [{ command, role, stack, source, ...placeIn(text, command) }]
}

/** A block of commands, as the list of code spans that it stands for. */
function withBlocksAsLists(markdown: string): string {
  return markdown.replace(/^```(\w*)\n([^]*?)(?:^```$|(?![^]))/gm, (whole, language: string, lines: string) =>
    /^(sh|bash|shell|console|)$/.test(language) && !/\bcd /.test(lines)
      ? lines.replace(/^(?:\$ )?([^#\n]*).*/gm, (_, command: string) => command && `- \`${command.trim()}\``)
      : whole,
  )
}

/** A script of the project's own, such as `./scripts/lint.sh`, is a task named by its file. */
function scriptTask(command: string, tree: SourceTree): Pick<ProjectScript, 'name' | 'body'> | undefined {
  const [, path, name] = /^(?:bash |sh )?(?:\.\/)?((?:[\w-]+\/)*([\w-]+)(?:\.sh)?)$/.exec(command) ?? []
  return path && name && /[ /]/.test(command) && tree.hasFile(path)
    ? { name, body: tree.text(path) }
    : undefined
}

function askedFor(source: string, tree: SourceTree, tasks: ProjectScript[], present: Stack[]): Command[] {
  const text = tree.text(source)
  const withoutRun = (command: string) => command.replace(' run ', ' ')
  return statementsOf(withBlocksAsLists(text))
    .filter(
      (each) =>
        [wanted, whenDone].some((words) => words.test(`${each.lead} ${each.text}`)) &&
        !/\b(never|not|don't|avoid|if|when)\b/i.test(each.text.replace(whenDone, '')),
    )
    .flatMap((each) => spansIn(each.text))
    .flatMap((command) => {
      const task =
        tasks.find((each) => withoutRun(each.command) === withoutRun(command)) ?? scriptTask(command, tree)
      if (!task) return fromLine(command, source, text)
      return fromTask(
        {
          ...task,
          command,
          source,
          ...placeIn(text, text.includes(`\`${command}\``) ? `\`${command}\`` : command),
        },
        present,
      )
    })
}

function fromWorkflow(source: string, tree: SourceTree): Command[] {
  if (!/\.ya?ml$/.test(source)) return []
  const text = tree.text(source)
  if (!tools.some(([tool]) => tool.test(text))) return []
  const { on, jobs } = readYaml(text, Workflow)
  if (!/pull_request|workflow_call/.test(JSON.stringify(on))) return []
  return Object.values(jobs)
    .flatMap((job) =>
      JSON.stringify(job.defaults ?? '').includes('working-directory') ? [] : (job.steps ?? []),
    )
    .flatMap(({ run, ...step }) =>
      run && !step['working-directory'] && !step.if && !/\bcd /.test(run) ? run.split('\n') : [],
    )
    .flatMap((line) => fromLine(line.trim(), source, text).filter(({ stack }) => stack !== 'javascript'))
}

/** What the language's own tools do when the project says nothing more. */
function fromManifests(tree: SourceTree): Command[] {
  const textOf = (path: string) => (tree.hasFile(path) && tree.attempt(path, () => tree.text(path))) || ''
  const usesUv = tree.hasFile('uv.lock') || textOf('pyproject.toml').includes('[tool.uv')
  const python = usesUv ? 'uv run ' : tree.hasFile('poetry.lock') ? 'poetry run ' : ''
  const usual: [file: RegExp, says: RegExp, command: string][] = [
    [/^Cargo\.toml$/, /^\[.*lints\.clippy/, 'cargo clippy --workspace --all-targets'],
    [/^Cargo\.toml$/, /^\[(workspace|package)\]/, 'cargo check --workspace --all-targets'],
    [/^Cargo\.toml$/, /^\[(workspace|package)\]/, 'cargo test --workspace'],
    [/^\.golangci\.\w+$/, /^\w/, 'golangci-lint run'],
    [/^go\.mod$/, /^module /, 'go vet ./...'],
    [/^go\.mod$/, /^module /, 'go test ./...'],
    [/^pyproject\.toml$/, /^\[tool\.ruff/, `${python}ruff check --no-fix --force-exclude {files}`],
    [/^\.?ruff\.toml$/, /^[\w[]/, `${python}ruff check --no-fix --force-exclude {files}`],
    [/^pyproject\.toml$|^pyrightconfig\.json$/, /^\[tool\.pyright|^\{/, `${python}pyright`],
    [/^pyproject\.toml$|^mypy\.ini$/, /^\[(tool\.)?mypy/, `${python}mypy {files}`],
    [/^pyproject\.toml$|^pytest\.ini$/, /^\[(tool\.)?pytest/, `${python}pytest`],
  ]
  const atRoot = tree.paths.filter((path) => !path.includes('/'))
  return usual.flatMap(([file, says, command]) =>
    atRoot
      .filter((path) => file.test(path))
      .flatMap((source) => {
        const place = placeIn(textOf(source), says)
        const [, role, stack] = tools.find(([tool]) => tool.test(command))!
        return place.line ? { command, role, stack, source, ...place } : []
      }),
  )
}
