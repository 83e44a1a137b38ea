import { expect, test } from 'vitest'
import { offerOf } from './test-offer'

const ofKind = (kind: string, files: Record<string, string>): any[] =>
  offerOf(files).items.filter((item) => item.kind === kind)

test('Kiro tasks nest by number, and take their criteria from the requirements they cite', () => {
  const tickets = ofKind('ticket', {
    '.kiro/specs/cart/requirements.md': '### 要件 2: Totals\n#### Acceptance Criteria\n1. Sums\n2. Rounds',
    '.kiro/specs/cart/tasks.md': [
      '- [-] 1. Totals',
      '- [x] 1.1 (P) Add up\n  - Use cents\n  - _Requirements: 2.2, 9.9_',
      '- [ ]* 1.10 Test',
      '- [~] 1.10 Test again',
      '```\n- [ ] 2. An example\n```\n<!--\n- [ ] 3. Dropped\n-->',
    ].join('\n'),
  })
  const key = (id: string) => `.kiro/specs/cart/tasks.md#${id}`
  expect(tickets).toMatchObject([
    { name: '1 Totals', status: 'in_progress', dependsOn: ['1.1', '1.10', '1.10~2'].map(key) },
    {
      name: '1.1 Add up',
      status: 'done',
      content: 'Add up\n\n- Use cents\n- _Requirements: 2.2, 9.9_',
      criteria: [{ text: 'Rounds', done: true }],
      nodes: ['.kiro/specs/cart/requirements.md'],
    },
    { status: 'todo', content: 'Test\n\nOptional.' },
    { status: 'in_progress' },
  ])
})

test("spec-kit takes only T lines, and relates the spec to its tasks' files", () => {
  const files = {
    'specs/20260101-120000-cart/spec.md': '# Feature Specification: Cart\n**Status**: Draft',
    'specs/20260101-120000-cart/plan.md':
      '**Language/Version**: Go 1.22\n**Storage**: [if applicable, e.g., PostgreSQL]\n**Scope**: unlike Rails',
    'specs/20260101-120000-cart/tasks.md':
      '## Phase 1: Core\n### Tests\n- [X] T001 [P] Add src/cart/sum.go\n- [ ] **T002** Use and/or (depends on T001)\n' +
      '## Notes\n- [P] parallel\n- [x] All good',
  }
  expect(ofKind('spec', files)).toMatchObject([
    { name: 'Cart', scope: 'feature', mentions: ['src/cart/sum.go'] },
  ])
  expect(ofKind('tech', files)).toMatchObject([{ name: 'Go' }])
  expect(ofKind('phase', files)).toMatchObject([{ name: 'Cart: Phase 1: Core', status: 'active' }])
  const [first, ...others] = ofKind('ticket', files)
  expect(first).toMatchObject({ name: 'T001 Add src/cart/sum.go', status: 'done' })
  expect(others).toMatchObject([{ status: 'todo', dependsOn: [first.key] }])
})

test('an OpenSpec delta goes with its phase and leaves the main spec alone', () => {
  const files = {
    'openspec/specs/cart/spec.md': '# Spec\nSums.',
    'openspec/changes/round/proposal.md': '## Why\nCents.',
    'openspec/changes/round/specs/cart/spec.md': '## MODIFIED Requirements\nRounds.',
    'openspec/changes/round/tasks.md': '- [x] Round\n  - [ ] Half up',
  }
  expect(ofKind('spec', files)).toMatchObject([{ name: 'cart', content: '# Spec\nSums.' }])
  expect(ofKind('phase', files)).toMatchObject([
    { name: 'round', content: expect.stringMatching(/Cents.*Rounds/s) },
  ])
  expect(ofKind('ticket', files)).toMatchObject([
    { name: 'Round', status: 'done', nodes: ['openspec/specs/cart/spec.md'] },
    { name: 'Half up', status: 'todo' },
  ])
})

test('Backlog.md is read through its configuration, and a task keeps its key when its file moves', () => {
  const task = (id: string, fields: string) => `---\nid: ${id}\nassignee: @someone\n${fields}\n---\n`
  const board = {
    'backlog.config.yml': 'backlog_directory: "plan"\nstatuses: [Ideas, Building, Live]\ntask_prefix: shop',
    'plan/milestones/m-1 - launch.md': '---\nid: m-1\ntitle: Launch\n---',
    'plan/tasks/shop-4.1 - a.md': task(
      'SHOP-4.1',
      'title: >-\n  Two\n  lines\nstatus: building\nmilestone: Launch',
    ),
  }
  const moving =
    task('SHOP-4.10', "title: 'It''s here'\nstatus: Live\ndependencies: [task-4.1, task-9]") +
    '## Acceptance Criteria\n- [x] #1 Works\n## Definition of Done\n- [ ] #1 Linted'
  const files = { ...board, 'plan/tasks/shop-4.10 - b.md': moving }
  const tickets = ofKind('ticket', files)
  expect(tickets).toMatchObject([
    { name: 'SHOP-4.1 Two lines', status: 'in_progress', phase: 'plan#milestone:m-1' },
    {
      name: "SHOP-4.10 It's here",
      status: 'done',
      dependsOn: [tickets[0].key],
      criteria: [{ text: 'Works', done: true }],
    },
  ])
  expect(ofKind('phase', files).map(({ name, selected }) => [name, selected])).toEqual([
    ['Launch', true],
    ['Backlog', false],
  ])
  const moved = ofKind('ticket', { ...board, 'plan/completed/shop-4.10 - c.md': moving })
  expect(moved[0].key).toBe(tickets[1].key)
})

test('Task Master ids count within their tag, in either layout', () => {
  const tasks = [
    { id: 1, title: 'A', status: 'review', subtasks: [{ id: 1, title: 'Part', status: 'done' }] },
    { id: '2', title: 'B', status: 'deferred', dependencies: ['1.1', 7] },
  ]
  const tagged = JSON.stringify({
    master: { tasks },
    later: { tasks: [{ id: 1, title: 'C', status: 'cancelled' }] },
  })
  const path = '.taskmaster/tasks/tasks.json'
  const tickets = ofKind('ticket', { [path]: tagged, '.taskmaster/tasks/task_001.txt': 'Generated' })
  expect(tickets).toMatchObject([
    { status: 'review', criteria: [{ text: 'Part', done: true }] },
    { status: 'deferred', dependsOn: [tickets[0].key] },
    { status: 'cancelled', phase: `${path}#later` },
  ])
  expect(ofKind('ticket', { [path]: JSON.stringify({ tasks }) })).toEqual(tickets.slice(0, 2))
  expect(ofKind('spec', { '.taskmaster/docs/prd.txt': 'Sell plants.' })).toHaveLength(1)
})

test('a box with any sign is a task, and only a tick is done', () => {
  const files = { '.kiro/specs/a/tasks.md': '- [x] 1. A\n- [?] 2. B\n- [!] 3. C\n- [✓] 4. D\n- [a](link)' }
  expect(ofKind('ticket', files).map(({ status }) => status)).toEqual(['done', 'todo', 'todo', 'done'])
  expect(ofKind('phase', files)).toMatchObject([{ status: 'active' }])
})

test.each([
  '#### T001: Sum ✅\n#### T002: Round\n**Depends on**: T001',
  '- [x] [T001] Sum\n- [ ] [T002] Round (depends on t1)',
  '- [x] **T-001**: Sum\n- [ ] [P] T002 Round\n  - Blocked by: T001',
  '| ID | Task | Status |\n|---|---|---|\n| T001 | Sum | Done |\n| T002 | Round, depends on T01 | To do |',
])('spec-kit tasks are found, with what they wait for, in %j', (text) => {
  const tickets = ofKind('ticket', { 'specs/001-cart/tasks.md': text })
  expect(tickets).toMatchObject([
    { name: expect.stringContaining('001 Sum'), status: 'done' },
    { name: expect.stringContaining('T002 Round'), status: 'todo', dependsOn: [tickets[0].key] },
  ])
})

test.each([
  ['6', 'A B C'],
  ['6.2, 7', 'B D'],
  ['6.1-6.2', 'A B'],
  ['REQ-6.3', 'C'],
  ['NFR-6', ''],
])('a Kiro task that cites requirements %s has the criteria %j', (cited, criteria) => {
  const [ticket] = ofKind('ticket', {
    '.kiro/specs/a/requirements.md': '### Requirement 6\n1. A\n2. B\n3. C\n### Requirement 7\n1. D',
    '.kiro/specs/a/tasks.md': `- [ ] 1. Sum\n  - _Requirements: ${cited}_`,
  })
  expect(ticket.criteria.map(({ text }: any) => text).join(' ')).toBe(criteria)
})

test('Beads epics are phases, and a line that cannot be read costs only itself', () => {
  const issues = [
    { id: 'bd-a', title: 'Cart', issue_type: 'epic', status: 'open' },
    { id: 'bd-a.1', title: 'Sum', status: 'closed' },
    {
      id: 'bd-b',
      title: 'Round',
      status: 'in_progress',
      acceptance_criteria: '- Half up',
      dependencies: [
        { depends_on_id: 'bd-a', type: 'parent-child' },
        { depends_on_id: 'bd-a.1', type: 'blocks' },
      ],
    },
    { id: 'bd-c', title: 'Deleted', status: 'tombstone' },
  ]
  const lines = [...issues.map((issue) => JSON.stringify(issue)), '{"id":', '{}']
  const { items, unreadable } = offerOf({ '.beads/issues.jsonl': lines.join('\n') })
  const phase = items[0]!.key
  expect(items).toMatchObject([
    { kind: 'phase', name: 'bd-a Cart', status: 'active', selected: true },
    { name: 'bd-a.1 Sum', phase, status: 'done', selected: false },
    { phase, status: 'in_progress', criteria: [{ text: 'Half up' }], dependsOn: [items[1]!.key] },
  ])
  expect(unreadable).toMatchObject([{ reason: expect.stringMatching(/^2 lines cannot be read. Its line 5/) }])
})

test('BMAD stories take their status from the sprint, which also lists those not yet written', () => {
  const folder = '_bmad-output/implementation-artifacts'
  const tickets = ofKind('ticket', {
    [`${folder}/1-1-sum.md`]: '# Story 1.1: Sum\nStatus: review\n## Acceptance Criteria\n1. Adds up',
    [`${folder}/sprint-status.yaml`]:
      'development_status:\n  epic-1: in-progress\n  1-1-sum: done\n  1-2-round-up: backlog',
    'docs/stories/2.1.story.md': '# Story 2.1: Tax\n## Status\nInProgress',
  })
  expect(tickets).toMatchObject([
    { name: '1.1 Sum', status: 'done', criteria: [{ text: 'Adds up', done: true }] },
    { name: '1.2 round up', status: 'todo', phase: tickets[0].phase },
    { name: '2.1 Tax', status: 'in_progress' },
  ])
})
