import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { scanProject } from './scan-project'

const samples = join(import.meta.dirname, '../../../../shared/samples/projects')
const itemsOf = async (name: string): Promise<any[]> => (await scanProject(join(samples, name))).items

describe.skipIf(!existsSync(samples))('public repositories', () => {
  test.each([
    ['backlog-md', { standard: 2, phase: 6, ticket: 23 }],
    ['cline', { rule: 7 }],
    ['conforme', { rule: 6 }],
    ['copilot-instructions', { rule: 11 }],
    ['cursor-rules', { rule: 20 }],
    ['light-session', { description: 1, rule: 1, spec: 1, standard: 4, phase: 8, ticket: 77 }],
    ['log4brains', { standard: 6 }],
    ['madr', { standard: 5 }],
    ['modular-godot', { rule: 1, spec: 2, standard: 2, phase: 10, ticket: 62 }],
    ['oneco', { description: 1, goal: 1, rule: 2, spec: 5, standard: 14, phase: 4, ticket: 104 }],
    ['openspec', { spec: 7, standard: 4, phase: 5, ticket: 70 }],
    ['sveltest', { description: 1, rule: 5 }],
    ['testcraft', { description: 1, rule: 7, phase: 1, ticket: 34 }],
  ])('%s', async (name, expected) => {
    const { items, unreadable } = await scanProject(join(samples, name))
    const counts: Record<string, number> = {}
    for (const { kind, field = kind } of items as any[])
      if (kind !== 'tech') counts[field] = (counts[field] ?? 0) + 1
    expect(counts).toEqual(expected)
    expect(unreadable).toEqual([])
  })

  test('a rule kept in five formats is offered once', async () => {
    const rules = (await itemsOf('conforme')).filter(({ copies }) => copies.length > 0)
    expect(rules.map(({ globs, copies }) => [globs.length, copies.length])).toEqual([
      [4, 4],
      [1, 4],
      [1, 4],
      [0, 4],
    ])
  })

  test('archives, drafts and done tasks are left unselected, and a reused id names two tickets', async () => {
    const items = await itemsOf('backlog-md')
    const left = items.filter(({ selected }) => !selected)
    expect(left.map(({ kind }) => kind).sort()).toEqual(['phase', 'phase', ...Array(17).fill('ticket')])
    expect(items.filter(({ name }) => name.startsWith('BACK-569 ')).map(({ status }) => status)).toEqual([
      'in_progress',
      'done',
    ])
  })

  test('only the superseded decision is switched off', async () => {
    const items = [...(await itemsOf('log4brains')), ...(await itemsOf('madr'))]
    expect(items.filter(({ active }) => !active).map(({ source }) => source)).toEqual([
      expect.stringContaining('20200926'),
    ])
  })

  test('every Task Master subtask is a criterion', async () => {
    const criteria = (await itemsOf('testcraft')).flatMap((item) => item.criteria ?? [])
    expect([criteria.length, criteria.filter(({ done }) => done).length]).toEqual([111, 68])
  })
})
