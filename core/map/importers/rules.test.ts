import { expect, test } from 'vitest'
import { offerOf } from './test-offer'

const rule = (fields: string, body = 'Keep it small.') => `---\n${fields}\n---\n${body}\n`
const only = (path: string, text: string, others = {}): any => {
  const { items, unreadable } = offerOf({ [path]: text, ...others })
  expect(unreadable).toEqual([])
  expect(items).toHaveLength(1)
  return items[0]
}

test.each([
  ['**/*.ts', ['**/*.ts']],
  ['*.py', ['**/*.py']],
  ['**.go, go.mod', ['**/*.go', '**/go.mod']],
  ['src/**.ts', ['src/**/*.ts']],
  ['**/*.{ts,tsx}, lib/**', ['**/*.{ts,tsx}', 'lib/**']],
  ['{src,lib}/**', ['{src,lib}/**']],
  ['["a/*.ts", \'b/*.ts\']', ['a/*.ts', 'b/*.ts']],
  ['[**/*.c, **/*.h]', ['**/*.c', '**/*.h']],
  ['[\n  "a/**",\n  "b/**"\n]', ['a/**', 'b/**']],
  ['"a/**", "b/**"', ['a/**', 'b/**']],
  ["\"['a/**', 'b/**']\"", ['a/**', 'b/**']],
  ['\n  - **/*.c\n  - "**/*.h"', ['**/*.c', '**/*.h']],
  ['\n- a/**\n- b/**', ['a/**', 'b/**']],
  ['**/*.ts # the sources', ['**/*.ts']],
  ['src/web/', ['src/web/**']],
  ['src/api', ['src/api/**']],
  ['./Makefile, /go.mod', ['Makefile', 'go.mod']],
  ['src\\**\\*.cs', ['src/**/*.cs']],
  ['app/(shop)/[id]/**', ['app/(shop)/[id]/**']],
  ['src/**, !*.test.ts', ['src/**', '!**/*.test.ts']],
  ['!src/old/', ['**', '!src/old/**']],
  ['**', []],
  ['**/*', []],
  ['*', []],
  ['src/**, **/*', []],
])('globs: %s', (written, globs) => {
  const item = only('.cursor/rules/a.mdc', rule(`globs: ${written}`), { 'src/api/a.ts': '' })
  expect(item.globs).toEqual(globs)
  if (globs.length === 0) expect(item.scope).toBe('project')
})

const everywhere = { scope: 'project', globs: [], active: true }
const onRequest = { scope: 'domain', globs: [], active: true }
const inApi = { scope: 'domain', scopeName: 'api', globs: ['api/**'] }

test.each([
  ['.cursor/rules/deep/a.MDC', 'globs: api/**\nalwaysApply: True', everywhere],
  ['.cursor/rules/a.mdc', 'globs:\ndescription: When deploying', onRequest],
  ['.cursorrules', '', everywhere],
  ['.claude/rules/a.md', 'paths: api/**', inApi],
  ['.claude/rules/a.md', 'other: x', everywhere],
  ['.github/instructions/a.instructions.md', "applyTo: 'api/**'", inApi],
  ['.github/instructions/a.instructions.md', 'name: A', onRequest],
  ['.github/copilot-instructions.md', '', everywhere],
  ['.windsurf/rules/a.md', 'trigger: always_on\nglobs: api/**', everywhere],
  ['.devin/rules/a.md', 'trigger: glob\nglobs: api/**', inApi],
  ['.windsurf/rules/a.md', 'trigger: manual', onRequest],
  ['.windsurfrules', '', everywhere],
  ['.clinerules', '', everywhere],
  ['.cline/rules/a.txt', 'paths:\n  - api/**', inApi],
  ['.clinerules/a.md', 'paths: []', { active: false }],
  ['.kiro/steering/a.md', 'inclusion: fileMatch\nfileMatchPattern: "api/**"', inApi],
  ['.kiro/steering/a.md', 'inclusion: manual', onRequest],
  ['api/.cursor/rules/a.mdc', 'alwaysApply: true', inApi],
  ['api/.cursor/rules/a.mdc', 'globs: *.go, api/cmd/**', { globs: ['api/**/*.go', 'api/cmd/**'] }],
])('%s with "%s"', (path, fields, expected) => {
  expect(only(path, rule(fields))).toMatchObject({ kind: 'rule', source: path, ...expected })
})

test("a rule's description is its summary, even with a quote left open, and mdc links are plain", () => {
  const text = rule('description: "Naming: the short of it\nglobs: *.ts', '# Names\nSee [a](mdc:src/a.ts).')
  expect(only('.cursor/rules/a.mdc', text)).toMatchObject({
    name: 'Names',
    summary: 'Naming: the short of it',
    content: '# Names\nSee [a](src/a.ts).',
  })
})

test('headings in fences and comments name nothing, and a comment is no summary', () => {
  const item = only(
    '.claude/rules/shell.md',
    '<!--\n# Report\n-->\n````md\n```\n# Example\n```\n````\nQuote it.',
  )
  expect(item.name).toBe('shell')
  expect(item.content).toMatch(/^````md/)
})

test('a document that opens with a horizontal rule loses nothing', () => {
  const text = '---\nRead this first.\n---\nThen this.'
  expect(only('docs/a.md', text).content).toBe(text)
})

test('copies become one item that applies wherever any of them did', () => {
  const { items } = offerOf({
    '.claude/rules/a.md': rule('paths: api/**', 'Keep it\nsmall.'),
    '.cursor/rules/a.mdc': rule('globs: web/**'),
    '.cursor/rules/b.mdc': rule('globs: web/**', 'Keep it smaller.'),
  })
  expect(items).toMatchObject([
    { source: '.claude/rules/a.md', copies: ['.cursor/rules/a.mdc'], globs: ['api/**', 'web/**'] },
    { source: '.cursor/rules/b.mdc', copies: [] },
  ])
})

test('agent files govern their folder, and bring what they include', () => {
  const { items } = offerOf({
    'AGENTS.md': 'Be brief.',
    'CLAUDE.md': '@AGENTS.md\n',
    'CLAUDE.local.md': 'Mine.',
    'api/CLAUDE.md': 'See @notes/style.md and @../CLAUDE.local.md, @../../outside.md, @.env\n`@notes/no.md`',
    'api/notes/style.md': 'Tabs. Back to @../CLAUDE.md',
    'api/notes/no.md': 'Quoted, so not included.',
    'api/.env': 'SECRET=1',
    'web/.claude/CLAUDE.md': 'No classes.',
  })
  expect(items.map(({ source, kind, globs }) => [source, kind, globs])).toEqual([
    ['AGENTS.md', 'rule', []],
    ['api/CLAUDE.md', 'rule', ['api/**']],
    ['api/notes/style.md', 'rule', ['api/**']],
    ['web/.claude/CLAUDE.md', 'rule', ['web/**']],
  ])
})

test('templates, commands, changelogs and borrowed folders are passed over, but not pages about them', () => {
  const passedOver = [
    '.clinerules/workflows/release.md',
    '.claude/skills/a/AGENTS.md',
    '.kiro/settings/templates/specs/design.md',
    'docs/adr/0000-template.md',
    'docs/adr/index.md',
    'docs/CHANGELOG.md',
    'vendor/lib/AGENTS.md',
    'web/dist/docs/a.md',
    'specs/001-a/checklists/requirements.md',
  ]
  const kept = ['.cursor/rules/workflows/git.mdc', 'docs/build/flags.md', 'docs/email-template.md']
  const files = Object.fromEntries([...passedOver, ...kept].map((path) => [path, `About ${path}`]))
  expect(offerOf({ ...files, 'docs/empty.md': '\n' }).items.map(({ source }) => source)).toEqual(kept)
})

test.each([
  ['---\nstatus: Deprecated\n---\n# A', false],
  ['# A\n\n* **Status:** rejected', false],
  ['# A\n\n## Status\n\nAccepted\n\nSuperceded by [2](2.md)\n\n## Context', false],
  ['# A\n\n## Status\n\nAccepted\n\nSupersedes [1](1.md)', true],
  ['# A\n\n```\nstatus: rejected\n```\n<!-- - Status: rejected -->', true],
])('decision record %j is active: %s', (text, active) => {
  expect(only('doc/adr/0002-a.md', text)).toMatchObject({ kind: 'standard', name: 'A', active })
})

test('documents are related to the code they mention, if it exists', () => {
  const text =
    '# Login\nSee `src/auth/`, [it](../src/db/users.ts), src/gone.ts, src/ and https://a.example/src/x.ts'
  const code = { 'src/auth/a.ts': '', 'src/db/users.ts': '', 'src/x.ts': '' }
  expect(only('docs/login.md', text, code)).toMatchObject({
    kind: 'standard',
    globs: [],
    mentions: ['src/auth/**', 'src/db/users.ts'],
  })
  expect(only('docs/prd-login.md', text).kind).toBe('spec')
})

test("the description is the README's first sentence of prose", () => {
  const text = [
    '<p align="center"><img src="logo.png"></p>',
    'Shop\n====',
    '[![Build status](b.svg)](ci) [![Licence](l.svg)](l)',
    '<a href="d">Documentation</a> | [Discussions](x)',
    '> [!NOTE]\n> This is still a beta.',
    'A **small** shop for\n[plants](p).',
  ].join('\n\n')
  expect(only('README.md', text)).toMatchObject({
    field: 'description',
    projectName: 'Shop',
    content: 'A small shop for plants.',
  })
})

test.each([
  ['web/package.json', '{"dependencies":{"vue":"3","left-pad":"1"},"scripts":{"jest":""}}', 'Node.js Vue'],
  ['pyproject.toml', '[tool.poetry.group.dev.dependencies]\npytest = "8"', 'Python pytest'],
  ['requirements-dev.txt', '# flask\nDjango[argon2]>=5', 'Python Django'],
  ['Cargo.toml', '[workspace.dependencies]\naxum = { version = "0.7" }', 'Rust Axum'],
  [
    'go.mod',
    'require (\n\tgithub.com/jackc/pgx/v5 v5.1.0\n\tgorm.io/gorm v1.2.0 // indirect\n)',
    'Go PostgreSQL',
  ],
  ['Gemfile', "gem 'rails'\n# gem 'redis'", 'Ruby Rails'],
  ['pom.xml', '<artifactId>junit</artifactId><!-- <artifactId>jedis</artifactId> -->', 'Java JUnit'],
  ['App/App.csproj', '<PackageReference Include="xunit" />', 'C# .NET xUnit'],
  ['compose.yaml', 'services:\n  db:\n    image: docker.io/library/postgres:16', 'Docker PostgreSQL'],
])('%s gives the tech stack', (path, text, names) => {
  const { items } = offerOf({ [path]: text })
  expect(items.map(({ kind, name }) => `${kind} ${name}`)).toEqual(
    names.split(' ').map((name) => `tech ${name}`),
  )
})

test.each([
  ['*.ts *.js', ['**/*.ts', '**/*.js']],
  ['src/**/*.{ts, tsx}; lib/**', ['src/**/*.{ts, tsx}', 'lib/**']],
  ['My Docs/**', ['My Docs/**']],
])('a rule in a folder of its own, with only a description and the globs %s', (globs, wanted) => {
  const { items } = offerOf({
    '.cursor/rules/money/RULE.md': `---\ndescription: Use cents\nglobs: ${globs}\n---\n`,
  })
  expect(items).toMatchObject([{ name: 'money', content: 'Use cents', globs: wanted }])
})

test('a status that is struck through does not count', () => {
  const { items } = offerOf({ 'docs/adr/1-a.md': '# A\n## Status\n~~Accepted~~ Superseded by [2](2-b.md)' })
  expect(items).toMatchObject([{ active: false }])
})
