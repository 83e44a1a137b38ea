import fc from 'fast-check'
import { expect, test } from 'vitest'
import { MapHeads } from '../map-heads'
import { mergeRecord } from '../merge'
import { idOf, newMapping } from '../new-records'
import { specEdits, specOf } from '../project-spec'
import { MapRecord, type Edit } from '../records'
import { editsToApprove, isApprovedWithAll, planImport } from './import-plan'
import { offerOf } from './test-offer'

function testMap() {
  const records = new Map<string, any>()
  const heads = new MapHeads()
  const read = async (ids: string[]) => ids.map((id) => records.get(id))
  const plan = (files: Record<string, string>) => planImport(offerOf(files).items, { heads, read })
  const all = (kind: string) => [...records.values()].filter((record) => record?.kind === kind)
  function save(edits: Edit[]) {
    for (const edit of edits) {
      const next = mergeRecord(
        edit.base,
        edit.next && MapRecord.parse(edit.next),
        records.get(idOf(edit)) ?? undefined,
      )
      records.set(idOf(edit), next ?? null)
      heads.apply(idOf(edit), next)
    }
  }
  return {
    heads,
    all,
    save,
    plan,
    edit: (base: any, fields: object) => save([{ base, next: { ...base, ...fields } }]),
    states: async (files: Record<string, string>) => (await plan(files)).map(({ state }) => state),
    async approveAll(files: Record<string, string>) {
      const steps = await plan(files)
      save(editsToApprove(steps.filter(isApprovedWithAll), steps).flat())
    },
  }
}

const rule = (globs: string, body: string) => ({
  '.cursor/rules/a.mdc': `---\nglobs: ${globs}\n---\n${body}`,
})

test("importing again takes the file's changes and keeps the person's", async () => {
  const map = testMap()
  await map.approveAll(rule('a/**, b/**, c/**', 'One'))
  const [{ id }] = map.all('node')
  map.edit(map.all('node')[0], { name: 'Mine', active: false })
  map.save([{ next: newMapping(id, 'mine/**') }, { base: newMapping(id, 'c/**') }])
  expect(await map.states(rule('a/**, b/**, c/**', 'One'))).toEqual(['imported'])

  await map.approveAll(rule('a/**, c/**, d/**', 'Two'))
  expect(map.all('node')).toMatchObject([{ id, name: 'Mine', active: false, content: 'Two' }])
  expect(map.heads.globsOf(id).sort()).toEqual(['a/**', 'd/**', 'mine/**'])
})

test('text that both changed is left alone by Approve all', async () => {
  const map = testMap()
  await map.approveAll(rule('a/**', 'One'))
  map.edit(map.all('node')[0], { content: 'Mine' })
  await map.approveAll(rule('a/**', 'Two'))
  expect(map.all('node')).toMatchObject([{ content: 'Mine' }])
  expect(await map.states(rule('a/**', 'Two'))).toEqual(['displaces'])
})

test('a moved file, a new copy and a deleted node make no duplicate', async () => {
  const map = testMap()
  await map.approveAll({ '.cursor/rules/a.mdc': '# A', 'docs/b.md': '# B', 'docs/c.md': '# C' })
  map.save([{ base: map.all('node')[2] }])
  const later = {
    '.claude/rules/a.md': '# A',
    '.cursor/rules/a.mdc': '# A',
    'docs/c.md': '# C',
    'docs/new/b.md': '# B',
  }
  await map.approveAll(later)
  expect(map.all('node')).toMatchObject([{ name: 'A' }, { name: 'B', source: { path: 'docs/new/b.md' } }])
  expect(await map.states(later)).toEqual(['imported', 'deleted', 'imported'])

  await map.approveAll({ ...later, 'docs/b.md': '# Another' })
  expect(map.all('node').map(({ name }) => name)).toEqual(['A', 'B', 'Another'])
})

test('a task keeps its ticket when the list is renumbered', async () => {
  const map = testMap()
  const tasks = (...titles: string[]) => ({
    '.kiro/specs/cart/tasks.md': titles.map((title, at) => `- [ ] ${at + 1}. ${title}`).join('\n'),
  })
  await map.approveAll(tasks('Sum', 'Round'))
  const [sum, round] = map.all('ticket')
  map.edit(sum, { status: 'in_progress' })
  await map.approveAll(tasks('Parse', 'Sum', 'Round'))
  await map.approveAll(tasks('Parse', 'Sum', 'Round up'))
  expect(map.all('ticket')).toMatchObject([
    { id: sum.id, name: '2 Sum', status: 'in_progress' },
    { id: round.id, name: '3 Round up' },
    { name: '1 Parse', status: 'todo' },
  ])
})

test.each([
  ['.kiro/specs/cart/', '.kiro/specs/basket/'],
  ['specs/001-cart/', 'specs/002-cart/'],
  ['openspec/changes/cart/', 'openspec/changes/archive/2026-01-02-cart/'],
])('tasks that move from %s to %s keep their phase and tickets', async (from, to) => {
  const map = testMap()
  const files = (folder: string, box: string) => ({
    [`${folder}tasks.md`]: `- [${box}] T001 Sum\n- [${box}] T002 Round`,
    [`${folder}${folder.startsWith('specs') ? 'spec' : 'design'}.md`]: '# Cart',
  })
  await map.approveAll(files(from, ' '))
  await map.approveAll(files(to, 'x'))
  expect(map.all('phase')).toMatchObject([{ status: 'done' }])
  const moved = { status: 'done', phaseId: map.all('phase')[0].id, source: { path: `${to}tasks.md` } }
  expect(map.all('ticket')).toMatchObject([moved, moved])
})

test('code that comes or goes is no change to a document that mentions it', async () => {
  const map = testMap()
  await map.approveAll({ 'docs/a.md': 'See src/a.ts and src/b.ts', 'src/a.ts': '' })
  expect(await map.states({ 'docs/a.md': 'See src/a.ts and src/b.ts', 'src/b.ts': '' })).toEqual(['imported'])
})

test.each([
  ['', 'Node.js, Vue, Vitest'],
  ['vue 3', 'vue 3, Node.js, Vitest'],
  ['- Go\n- Vuetify\n', '- Go\n- Vuetify\n- Node.js\n- Vue\n- Vitest'],
])('the tech stack %j gains what it lacks, and a written description stays', async (techStack, merged) => {
  const map = testMap()
  map.save(specEdits([], { ...specOf([]), techStack, description: 'Mine' }))
  await map.approveAll({
    'package.json': '{"dependencies":{"vue":"","vitest":""}}',
    '.kiro/steering/product.md': 'A shop for plants.\n## Goal\nSell many more ferns.',
  })
  expect(specOf(map.all('node'))).toMatchObject({
    techStack: merged,
    description: 'Mine',
    goal: 'Sell many more ferns.',
  })
})

test('a ticket brings its phase, and finds its spec once that is approved', async () => {
  const map = testMap()
  const files = { '.kiro/specs/a/requirements.md': 'Sums.', '.kiro/specs/a/tasks.md': '- [-] 1. Add' }
  const steps = await map.plan(files)
  map.save(editsToApprove(steps.slice(-1), steps).flat())
  expect(await map.states(files)).toEqual(['new', 'imported', 'imported'])
  await map.approveAll(files)
  expect(map.all('ticket')).toMatchObject([
    { status: 'in_progress', phaseId: map.all('phase')[0].id, nodeIds: [map.all('node')[0].id] },
  ])
})

test('a type that an update left alone does not count as an edit by the person', async () => {
  const map = testMap()
  const text = 'Keep functions small.'
  await map.approveAll({ 'docs/a.md': text })
  await map.approveAll({ '.kiro/specs/a/requirements.md': text, '.kiro/specs/a/tasks.md': '- [x] 1. A' })
  expect(await map.states({ '.claude/rules/a.md': text })).toEqual(['changed'])
})

test('whatever was imported before, a second Approve all finds nothing to do', async () => {
  const path = fc.constantFrom(
    'README.md',
    'CLAUDE.md',
    'a/AGENTS.md',
    'docs/a.md',
    'docs/b.md',
    '.claude/rules/a.md',
    '.kiro/specs/a/tasks.md',
    '.kiro/specs/a/requirements.md',
  )
  const text = fc.constantFrom(
    'Keep functions small.',
    '# B\nOther words here.',
    '- [ ] 1. A\n- [ ] 1.1 B',
    '- [x] 1. A',
    '- [ ] 1. B\n- [ ] 2. A\n- [ ] 2. A',
    '---\npaths: a/**\n---\nKeep functions small.',
  )
  await fc.assert(
    fc.asyncProperty(fc.array(fc.dictionary(path, text), { maxLength: 4 }), async (history) => {
      const map = testMap()
      for (const files of history) {
        await map.approveAll(files)
        expect(
          (await map.plan(files)).filter(
            ({ item, state }) => state !== 'imported' && (item.selected || state !== 'new'),
          ),
        ).toEqual([])
      }
    }),
    { seed: 3, numRuns: 150 },
  )
})

test('a second import brings back neither a deleted description nor a removed technology', async () => {
  const map = testMap()
  const files = (packages: string) => ({
    'README.md': 'A small shop for plants.',
    'package.json': `{"dependencies":{${packages}}}`,
  })
  await map.approveAll(files('"vue":"","vitest":""'))
  map.save(specEdits(map.all('node'), { ...specOf(map.all('node')), description: '', techStack: 'Vue' }))
  await map.approveAll(files('"vue":"","vitest":"","react":""'))
  expect(specOf(map.all('node'))).toMatchObject({ description: '', techStack: 'Vue, React' })

  map.save(specEdits(map.all('node'), specOf([])))
  await map.approveAll(files('"vue":"","vitest":"","react":""'))
  expect(specOf(map.all('node'))).toMatchObject({ description: '', techStack: '' })
})

test('an import that was undone can be approved afresh', async () => {
  const map = testMap()
  const files = { 'README.md': 'A small shop for plants.', 'AGENTS.md': 'Be brief.', 'package.json': '{}' }
  await map.approveAll(files)
  map.save(map.all('node').map((base) => ({ base })))
  expect(await map.states(files)).toEqual(['new', 'new', 'new'])
})

test('history that is taken governs nothing, and neither does a mention', async () => {
  const map = testMap()
  const steps = await map.plan({
    'docs/a.md': 'Now see src/a.ts',
    'docs/old-plan.md': 'Status: done\n\nSee src/a.ts',
    'src/AGENTS.md': 'Be brief.',
    'src/a.ts': '',
  })
  map.save(editsToApprove(steps, steps).flat())
  expect(map.heads.list('node').map((node) => [node.source!.path, map.heads.knowledgeOf(node)])).toEqual([
    ['src/AGENTS.md', 'rule'],
    ['docs/a.md', 'reference'],
    ['docs/old-plan.md', 'history'],
  ])
  expect(map.heads.governing('src/a.ts')).toHaveLength(1)
})
