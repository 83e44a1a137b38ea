import fc from 'fast-check'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { listField, readFrontmatter } from './frontmatter'
import { offerOf } from './test-offer'

const seeded = { seed: 3, numRuns: 300 }

test.each([
  ['.taskmaster/tasks/tasks.json', '{"tasks": [', /not valid JSON/],
  ['.taskmaster/tasks/tasks.json', '{"master": {"tasks": [{"id": 1}]}}', /at master\.tasks\.0\.title/],
  ['Cargo.toml', '[dependencies', /not valid TOML/],
  ['openspec/config.yaml', 'context: [', /not valid YAML/],
  ['.cursor/rules/a.mdc', '---\nglobs: *.ts\nBe brief.', /frontmatter never ends/],
  ['docs/a.md', '# A\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n', /conflict markers, from line 2/],
  ['openspec/changes/a/proposal.md', '<<<<<<< HEAD\n=======\n>>>>>>> other', /conflict markers/],
])('a broken %s is listed with the reason, and the rest is still read', (source, text, reason) => {
  const { items, unreadable } = offerOf({ [source]: text, 'AGENTS.md': 'Be brief.' })
  expect(unreadable).toEqual([{ source, reason: expect.stringMatching(reason) }])
  expect(items).toMatchObject([{ source: 'AGENTS.md' }])
})

test('a page may show conflict markers as an example', () => {
  expect(offerOf({ 'docs/git.md': '```\n<<<<<<< HEAD\n=======\n>>>>>>> other\n```' }).items).toHaveLength(1)
})

const path = fc.constantFrom(
  ...`README.md CLAUDE.md a/AGENTS.md .cursor/rules/a.mdc .clinerules .kiro/steering/product.md docs/a.md
  .kiro/specs/a/tasks.md .kiro/specs/a/requirements.md specs/001-a/tasks.md specs/001-a/spec.md docs/adr/1-a.md
  specs/001-a/plan.md openspec/changes/a/tasks.md openspec/changes/a/proposal.md openspec/specs/a/spec.md
  backlog/tasks/a.md backlog/tasks/b.md backlog/milestones/m.md backlog/config.yml go.mod`.split(/\s+/),
)
const line = fc.oneof(
  fc.constantFrom(
    ...`---|---|\`\`\`|<!--|-->||# Title|## Phase 1: A|## Acceptance Criteria|- [ ] 1. A|- [x] 1.1 B|- [X] T001 C|  - more
|globs: *.ts|paths: []|id: 1|id: ''|title: "|status: Done|milestone: m|dependencies: [1]|@CLAUDE.md|#|- [ ] **|- [ ] ![a](b)`.split(
      '|',
    ),
  ),
  fc.string({ unit: 'grapheme', maxLength: 12 }),
)
const project = fc.dictionary(
  path,
  fc.array(line, { maxLength: 14 }).map((lines) => lines.join('\n')),
  { maxKeys: 8 },
)

test('any project gives named items with keys of their own, whose links all lead somewhere', () => {
  fc.assert(
    fc.property(project, (files) => {
      const { items, unreadable } = offerOf(files)
      const kinds = new Map(items.map(({ key, kind }) => [key, kind]))
      expect(kinds.size).toBe(items.length)
      for (const { reason } of unreadable)
        expect(reason).toMatch(/^(Its frontmatter never ends|It has no tasks)/)
      for (const item of items) {
        expect(item.name.trim()).not.toBe('')
        if (item.kind !== 'ticket') continue
        expect(kinds.get(item.phase)).toBe('phase')
        for (const key of item.dependsOn) expect(kinds.get(key)).toBe('ticket')
        for (const key of item.nodes) expect(kinds.get(key)).toMatch(/rule|spec|standard/)
      }
    }),
    seeded,
  )
})

test('a BOM, CRLF and the order of the files change nothing', () => {
  fc.assert(
    fc.property(project, (files) => {
      const saved = Object.entries(files).map(([name, text]) => [
        name,
        `\uFEFF${text.replaceAll('\n', '\r\n')}`,
      ])
      expect(offerOf(Object.fromEntries(saved.reverse()))).toEqual(offerOf(files))
    }),
    seeded,
  )
})

test('frontmatter that is valid YAML reads as YAML does', () => {
  const text = fc.string({ minLength: 1, maxLength: 120 }).filter((value) => value.trim() !== '')
  const fields = fc.dictionary(fc.constantFrom('title', 'globs', 'id'), fc.oneof(text, fc.array(text)), {
    minKeys: 1,
  })
  fc.assert(
    fc.property(fields, (written) => {
      expect(Object.fromEntries(readFrontmatter(`---\n${stringify(written)}---\n`).fields)).toEqual(written)
    }),
    seeded,
  )
})

test('a list of globs reads the same however it is written', () => {
  const glob = fc.array(fc.constantFrom('**', '*', 'src', '*.{ts,tsx}', '{a,b}', '(shop)', 'é b'), {
    minLength: 1,
    maxLength: 3,
  })
  const quote = fc.constantFrom('', '"', "'")
  fc.assert(
    fc.property(
      fc.array(
        glob.map((parts) => parts.join('/')),
        { minLength: 1 },
      ),
      quote,
      (globs, mark) => {
        const quoted = globs.map((one) => mark + one + mark)
        const forms = [
          quoted.join(', '),
          mark + globs.join() + mark,
          `[${quoted.join()}]`,
          `\n  - ${quoted.join('\n  - ')}`,
        ]
        for (const form of forms)
          expect(listField(readFrontmatter(`---\nglobs: ${form}\n---`), 'globs')).toEqual(globs)
      },
    ),
    seeded,
  )
})
