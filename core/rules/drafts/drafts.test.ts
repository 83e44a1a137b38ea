import { describe, expect, test } from 'vitest'
import { diffLinesOf } from '../../chat/diffs/diff-lines'
import { offerNode } from '../../map/importers/offer'
import { SourceTree } from '../../map/importers/source-tree'
import { ruleFrom } from './corrections'
import { allDrafts, bestDrafts } from './drafts'

function draftsOf(files) {
  const tree = new SourceTree(Object.keys(files).sort(), (path) => files[path])
  const offered = tree.paths
    .filter((path) => path.endsWith('AGENTS.md'))
    .flatMap((source) =>
      offerNode({
        kind: 'rule',
        source,
        name: source,
        content: files[source],
        globs: source.includes('/') ? [source.replace('AGENTS.md', '**')] : [],
      }),
    )
  return allDrafts(tree, offered, (path) => files[path])
}
const checksOf = (files) =>
  draftsOf(files).flatMap(({ checks }) =>
    checks.map(({ kind, pattern, when }) => `${kind} ${pattern}${when ? ` (${when})` : ''}`),
  )
const code = {
  'src/a.ts': '',
  'src/b.py': '',
  'src/c.rs': '',
  'gen/api.ts': '',
  'api.proto': '',
  'yarn.lock': '',
}

describe('a sentence', () => {
  test.each([
    ['Never use `console.log`.', ['code console.log($$$)']],
    [
      '- **Do NOT** call `print()` or `eval()` directly; use the logger.',
      ['code print($$$)', 'code eval($$$)'],
    ],
    ['- AVOID using `panic!`, `.unwrap()`', ['code panic!($$$)', 'code $A.unwrap()']],
    [
      'No log statements (`console.log`, `debugger`) in production code',
      ['code console.log($$$)', 'code debugger'],
    ],
    ['Avoid adding new `# type: ignore`\ncomments.', ['text # type: ignore']],
    ["Don't import `lodash` - it is too big", ['import lodash']],
    ['NEVER run: `npm run dev`, `git push --force`', ['command npm run dev', 'command git push --force']],
    ['Never run `git reset --hard` unless the user asks for it.', ['command git reset --hard']],
    ['Use pnpm, not npm or yarn.', ['command npm', 'command yarn']],
    [
      '## Forbidden commands\n\n- `git stash` - hides work\n- `git clean -fd`',
      ['command git stash', 'command git clean -fd'],
    ],
    ['`git add -A` is forbidden.', ['command git add -A']],
    ['Do not edit `gen/` by hand.', ['frozen gen/**']],
    ['When you change `api.proto`, also update `gen/api.ts`.', ['together gen/api.ts']],
  ])('%j is enforced', (text, checks) => expect(checksOf({ ...code, 'AGENTS.md': text })).toEqual(checks))

  test.each([
    'Never use `console.log` for errors.',
    'Never use `any` unless it is needed.',
    'In migrations, never use `print()`.',
    'When you release:\n- Never run `git push --force`',
    'Never run bare `cass`.',
    'Do not forget to run `npm run build`.',
    'Never use `git`.',
    'Do not edit `missing/` or `missing/**`.',
    'Do not edit `yarn.lock` by hand.',
    'Never use `fmt.Println`.',
    '```\nNever use `console.log`.\n```\n<!-- Never use `print()`. -->',
  ])('%j is left alone', (text) => expect(checksOf({ ...code, 'AGENTS.md': text })).toEqual([]))

  test('holds where it says, or in the folder of its file', () => {
    const [nested] = draftsOf({ ...code, 'src/AGENTS.md': 'Never use `print()`.' })
    expect(nested.globs).toEqual(['src/**/*.py'])
    const [product] = draftsOf({ ...code, 'AGENTS.md': 'No `print()` outside tests.' })
    expect(product.globs).toContain('!**/{test,tests,__tests__,e2e,benches}/**')
  })

  test('keeps its line and its advice, however the file was saved', () => {
    const text = '# Rules\n\n- Be brief.\n- Never use `console.log`. Use `log.info` instead.\n'
    const [draft] = draftsOf({ ...code, 'AGENTS.md': text })
    expect(draft).toMatchObject({ line: 4, content: 'Never use `console.log`. Use `log.info` instead.' })
    expect(draftsOf({ ...code, 'AGENTS.md': `\uFEFF${text.replaceAll('\n', '\r\n')}` })).toEqual([draft])
  })
})

describe("a project's commands", () => {
  const scripts = (all) => ({ 'a.ts': '', 'package.json': JSON.stringify({ scripts: all }, null, 2) })

  test('need no docs', () => {
    expect(
      checksOf({
        ...scripts({ lint: 'eslint .', typecheck: 'tsc', test: 'vitest run' }),
        'pnpm-lock.yaml': '',
      }),
    ).toEqual(['passes pnpm run lint', 'passes pnpm run typecheck', 'passes pnpm run test (merge)'])
    expect(checksOf({ 'a.go': '', 'go.mod': 'module x', Makefile: 'lint:\n\tgolangci-lint run\n' })).toEqual([
      'passes make lint',
      'passes go test ./... (merge)',
    ])
  })

  test('are taken from CI before the usual ones', () => {
    const ci =
      'on: [pull_request]\njobs:\n  a:\n    steps:\n      - run: cargo test -p one\n      - run: cargo clippy -- -D warnings\n'
    expect(checksOf({ 'a.rs': '', 'Cargo.toml': '[package]', '.github/workflows/ci.yml': ci })).toEqual([
      'passes cargo clippy -- -D warnings',
      'passes cargo test --workspace (merge)',
    ])
  })

  test('never rewrite files, wait, or break a rule of the project', () => {
    expect(checksOf(scripts({ lint: 'npm run tidy', tidy: 'eslint --fix .', test: 'jest --watch' }))).toEqual(
      [],
    )
    expect(checksOf({ ...scripts({ test: 'jest' }), 'AGENTS.md': 'Never run `npm test`.' })).toEqual([
      'command npm test',
    ])
  })
})

test('generated and vendored files are frozen by globs that match nothing else', () => {
  const generated = '// Code generated by protoc. DO NOT EDIT.'
  expect(
    checksOf({
      'a/x.pb.go': generated,
      'b/y.pb.go': generated,
      'b/own.go': '// Reads generated files. Do not edit them.',
      'c/one.go': generated,
      'c/own.go': '',
      'testdata/z.go': generated,
      'vendor/p/a.go': '',
      'vendor/p/b.go': '',
    }),
  ).toEqual(['frozen **/*.pb.go', 'frozen c/one.go', 'frozen vendor/**'])
})

test('ten drafts are kept, with the best of each kind, and none that the code ignores', () => {
  const draft = (kind, pattern, violations = 0) => ({
    content: 'Avoid it.',
    checks: [{ kind, pattern }],
    violations,
  })
  const commands = Array.from({ length: 12 }, (_, at) => draft('command', `c${at}`))
  const best = bestDrafts([draft('code', 'any', 900), ...commands, draft('passes', 'lint')])
  expect(best.map(({ checks }) => checks[0].pattern).join(' ')).toBe('c0 lint c1 c2 c3 c4 c5 c6 c7 c8')
})

describe('a correction', () => {
  const lines = diffLinesOf("@@ -1 +1,3 @@\n+import _ from 'lodash'\n+console.log(total)\n return total\n")
  const from = (said) => ruleFrom({ kind: 'lines', file: 'src/cart/total.ts', lines, said })

  test('on lines covers their folder, with a check for what it names', () => {
    expect(from('')).toMatchObject({
      text: 'Do not use `console.log`.',
      checks: [{ kind: 'code', pattern: 'console.log($$$)' }],
    })
    expect(from('we dropped lodash').checks).toEqual([{ kind: 'import', pattern: 'lodash' }])
    expect(from('Round to cents')).toEqual({
      text: 'Round to cents',
      globs: [expect.stringMatching(/^src\/cart\/\*\*/)],
      checks: [],
    })
  })

  test('of a command forbids its start', () => {
    const { checks } = ruleFrom({
      kind: 'command',
      command: 'cd web && git push --force origin main',
      said: '',
    })
    expect(checks).toEqual([{ kind: 'command', pattern: 'git push --force' }])
  })
})
