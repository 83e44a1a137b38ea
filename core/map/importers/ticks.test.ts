import { expect, test } from 'vitest'
import { byCategory, tallyOf } from './categories'
import { offerOf } from './test-offer'

const tickedIn = (files: Record<string, string>) =>
  offerOf(files).items.flatMap(({ source, selected }) => (selected ? source : []))
/** Each with a text of its own, so that none is taken for a copy. */
const pages = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, `Words of ${path}.`]))

test('an offer is told apart into rules, reference, open work and history', () => {
  const { items } = offerOf({
    ...pages('AGENTS.md', 'docs/design.md', 'docs/plans/2026-03-01-cart.md', 'docs/audit-report.md'),
    ...pages('specs/001-cart/spec.md', 'specs/002-tax/spec.md', 'cli/templates/app/AGENTS.md'),
    'docs/adr/20260301-cents.md': 'A dated decision still holds.',
    'specs/001-cart/tasks.md': '- [x] T001 Sum',
    'specs/002-tax/tasks.md': '- [x] T001 Look up\n- [ ] T002 Add',
  })
  expect(
    byCategory(items, (item) => item).map(({ title, members }) => [
      title,
      tallyOf(members),
      [...new Set(members.map(({ selected }) => selected))],
    ]),
  ).toEqual([
    ['Rules', '1 rule', [true]],
    ['Reference', '3 documents', [true]],
    ['Open work', '1 phase, 1 ticket', [true]],
    ['History', '3 documents, 1 phase, 2 tickets', [false]],
    ["Not this project's own", '1 rule', [false]],
  ])
})

test.each([
  'cli/templates/app/AGENTS.md',
  'test/fixtures/shop/.cursor/rules/a.mdc',
  'examples/next/CLAUDE.md',
  'AGENTS.zh-CN.md',
  'docs/ja/AGENTS.md',
  'docs/ja/guide.md',
  'docs/guide.de.md',
  'locales/fr/CONTRIBUTING.md',
])('%s is offered, but not ticked', (path) => {
  const files = pages('AGENTS.md', 'docs/guide.md', path)
  expect(offerOf(files).items).toHaveLength(3)
  expect(tickedIn(files)).toEqual(['AGENTS.md', 'docs/guide.md'])
})

test('a project that writes only in Japanese, or about templates, is its own voice', () => {
  expect(tickedIn(pages('docs/ja/guide.md', 'docs/templates/syntax.md'))).toHaveLength(2)
})

test('AGENTS.override.md takes the place of the file beside it, unless it is empty', () => {
  const files = pages('AGENTS.md', 'AGENTS.override.md', 'api/AGENTS.md')
  expect(tickedIn({ ...files, 'api/AGENTS.override.md': '\n' })).toEqual([
    'AGENTS.override.md',
    'api/AGENTS.md',
  ])
})

test('an agent file is judged by what it holds and by what includes it', () => {
  const { items } = offerOf({
    'CLAUDE.md': '@docs/agents.md\n@.cursor/rules/tone.mdc\n@templates/shared/AGENTS.md',
    'docs/agents.md': 'Run the tests.',
    '.cursor/rules/tone.mdc': '---\ndescription: Tone\n---\nBe kind.',
    'templates/shared/AGENTS.md': 'Use tabs.',
    'new/AGENTS.md': '# {{name}}\nFill this in.',
    'site/providers/gemini.md': '---\nsidebar_position: 2\n---\nSet your key.',
    'src/CLAUDE.md': '<claude-mem-context>\n# Recent activity\n</claude-mem-context>',
  })
  const rules = items.filter(({ kind, selected }) => kind === 'rule' && selected)
  expect(rules.map(({ source }) => source).sort()).toEqual([
    '.cursor/rules/tone.mdc',
    'docs/agents.md',
    'templates/shared/AGENTS.md',
  ])
  for (const rule of rules) expect(rule).toMatchObject({ scope: 'project', globs: [] })
})

test('a rule loses its comments, but not one in an example', () => {
  const text =
    '<!-- Owner: platform -->\n# Pages\n\nBe brief.<!-- why? -->\n\n<!--\nOld\n-->\n\n```\n<!-- slot -->\n```'
  expect(offerOf({ 'AGENTS.md': text }).items[0]!.content).toBe(
    '# Pages\n\nBe brief.\n\n```\n<!-- slot -->\n```',
  )
})

test.each([
  ['.roo/rules/a.md', '', [], true],
  ['.roo/rules-code/a.md', '', [], true],
  ['.roo/rules-debug/a.md', '', [], false],
  ['.kilocode/rules/a.md', '', [], true],
  ['.continue/rules/a.md', '---\nglobs: "*.go"\n---\n', ['**/*.go'], true],
  ['web/.amazonq/rules/a.md', '', ['web/**'], true],
  ['.junie/guidelines.md', '', [], true],
  ['.augment/rules/a.md', '---\ntype: always_apply\n---\n', [], true],
  ['.unheard-of/rules/a.md', '', [], false],
])('%s is a rule', (path, head, globs, selected) => {
  expect(offerOf({ [path]: `${head}Be brief.` }).items).toMatchObject([{ kind: 'rule', globs, selected }])
})

test.each([
  ['.cursor/rules/a.json', '{"be": "brief"}'],
  ['specs/001-cart/tasks.md', 'First sum, then round.'],
  ['.kiro/specs/cart/tasks.md', 'First sum, then round.'],
  ['TODO.md', 'First sum, then round.'],
])('%s is listed as unread rather than dropped', (source, text) => {
  expect(offerOf({ [source]: text })).toMatchObject({ items: [], unreadable: [{ source }] })
})

test.each([
  '# Shop\n\n![demo](a.gif)\n\nThe demo above shows the basket.\n\nSells plants online.',
  '# Shop\n\n> **Looking for the app?** See [the app](app) for more.\n\nSells plants online.',
  '<!-- NEWS_START -->\n# Holiday\n\nThe tracker reopens on Monday.\n<!-- NEWS_END -->\n\nHosting donated by a friend\n\n# Shop\n\nSells plants online.',
  '<!-- intro-start -->\n# Shop\n\nSells plants online.\n<!-- intro-end -->\n\n## Install\n\nRun the installer.',
])('the description is what the project says of itself: %j', (text) => {
  expect(offerOf({ 'README.md': text }).items).toMatchObject([
    { content: 'Sells plants online.', projectName: 'Shop' },
  ])
})

test('a task list that no tool keeps is offered, and ticked only at the root', () => {
  const { items } = offerOf({ 'TODO.md': '- [ ] Sum', 'plans/cart/tasks.md': '- [ ] Round' })
  expect(items.filter(({ kind }) => kind === 'ticket')).toMatchObject([
    { selected: true },
    { selected: false },
  ])
})

test('the projects that tests run on are not the tech stack', () => {
  const files = {
    'test/ecosystem/blog/requirements.txt': 'django',
    'e2e/package.json': '{}',
    'tests/go.mod': 'go 1',
  }
  expect(offerOf(files).items.map(({ name }) => name)).toEqual(['Node.js', 'Go'])
})
