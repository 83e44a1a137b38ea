import { expect, test } from 'vitest'
import { digestOf, writeFingerprint } from './fingerprint'
import { MapHeads } from './map-heads'
import { newEdge, newMapping, newNode } from './new-records'
import { newTicket } from './plan'

/** A map as 0.1.0 imported it: every document a standard, mapped to the paths that it mentions. */
function oldMap(documents, tasks = {}) {
  const heads = new MapHeads()
  const add = (record) => (heads.apply(record.id, record), record)
  const nodes = {}
  for (const [path, globs] of Object.entries(documents)) {
    const hash = writeFingerprint({
      fields: ['text', path, 'standard'].map(digestOf),
      globs: globs.map(digestOf),
    })
    nodes[path] = add(newNode({ type: 'standard', name: path, source: { path, key: path, hash } }))
    for (const glob of globs) add(newMapping(nodes[path].id, glob))
  }
  for (const [path, boxes] of Object.entries(tasks))
    for (const box of boxes)
      add(newTicket(heads, { status: box === 'x' ? 'done' : 'todo', source: { path, key: path, hash: '' } }))
  return { heads, add, nodes, knowledge: (path) => heads.knowledgeOf(heads.get('node', nodes[path].id)) }
}

test.each([
  ['AGENTS.md', 'rule'],
  ['api/CLAUDE.md', 'rule'],
  ['cli/templates/app/AGENTS.md', 'reference'],
  ['docs/agents.md', 'reference'],
  ['docs/architecture.md', 'reference'],
  ['docs/bug-report.md', 'reference'],
  ['docs/adr/20200926-use-markdown.md', 'reference'],
  ['specs/20250101-120000-login/spec.md', 'reference'],
  ['.kiro/specs/reports/design.md', 'reference'],
  ['openspec/specs/archive/spec.md', 'reference'],
  ['docs/plans/2025-11-19-login.md', 'history'],
  ['docs/archive/login.md', 'history'],
  ['docs/QA_REPORT.md', 'history'],
  ['openspec/changes/archive/2025-01-01-login/design.md', 'history'],
])('%s is %s', (path, expected) => {
  expect(oldMap({ [path]: [] }).knowledge(path)).toBe(expected)
})

test('a feature is history once its tickets are done, or most are and five later features have overtaken it', () => {
  const boxes = ['x--', 'xx-', '', 'x-', 'xx', 'xx', 'xx', 'xx-', '']
  const folders = boxes.map((_, at) => `specs/${at + 7}-feature`)
  const { knowledge } = oldMap(
    Object.fromEntries(folders.map((folder) => [`${folder}/spec.md`, []])),
    Object.fromEntries(folders.map((folder, at) => [`${folder}/tasks.md`, boxes[at]])),
  )
  expect(folders.map((folder) => knowledge(`${folder}/spec.md`)).join(' ')).toBe(
    'reference history history reference history history history reference reference',
  )
})

test('a superseded node is history, and what a person says of a node holds', () => {
  const { add, nodes, knowledge } = oldMap({ 'docs/a.md': [], 'docs/archive/b.md': [] })
  expect(knowledge('docs/a.md')).toBe('reference')
  add(newEdge(nodes['docs/archive/b.md'].id, 'supersedes', nodes['docs/a.md'].id))
  add({ ...nodes['docs/archive/b.md'], history: false })
  expect([knowledge('docs/a.md'), knowledge('docs/archive/b.md')]).toEqual(['history', 'reference'])
})

test("a mention relates, a person's mapping governs, and history does neither", () => {
  const { heads, add, nodes } = oldMap({
    'src/AGENTS.md': ['src/**'],
    'docs/mentions.md': ['src/api/a.ts'],
    'docs/mapped.md': [],
    'docs/archive/old.md': ['src/api/a.ts'],
  })
  add(newMapping(nodes['docs/mapped.md'].id, 'src/api/**'))
  const names = (found) => found.map(({ node }) => node.name).sort()
  expect(names(heads.governing('src/api/a.ts'))).toEqual(['docs/mapped.md', 'src/AGENTS.md'])
  expect(names(heads.related('src/api/a.ts'))).toEqual(['docs/mentions.md'])
})
