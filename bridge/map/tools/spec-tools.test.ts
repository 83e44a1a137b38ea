import { describe, expect, test } from 'vitest'
import { DocumentHistory, pastOfDocuments } from '#core/map/document-history'
import { newEdge, newMapping, newNode } from '#core/map/new-records'
import { specEdits, specOf } from '#core/map/project-spec'
import type { MapRecord } from '#core/map/records'
import { localCalls } from '#core/protocol/local-calls'
import type { Derived } from '../spec-map'
import { scratchMaps } from '../test-maps'
import { specToolsOn } from './spec-tools'

const day = 86_400_000
const node = (id: string, fields = {}) => newNode({ id, name: id, ...fields })
const many = (count: number, fields = {}) => Array.from({ length: count }, (_, at) => node(`n${at}`, fields))
const ticket = (fields = {}): MapRecord => ({
  kind: 'ticket',
  id: 'ticket',
  updatedAt: 1,
  name: 'Ticket',
  content: '',
  status: 'todo',
  order: 0,
  criteria: [],
  nodeIds: [],
  ...fields,
})

function toolsOn(records: MapRecord[], derived?: Derived) {
  const { open } = scratchMaps(derived)
  const bridge = open()
  bridge.put(...records)
  const { maps: read } = open()
  const server = specToolsOn(() => read.of('shop'))
  const call = (name: string, args: object) => server.call(`vibeless_${name}`, args)
  return {
    ...bridge,
    open,
    server,
    call,
    intent: (description = 'anything', more = {}) => call('declare_intent', { description, ...more }),
    suggested: async (description: string) =>
      [...(await call('get_context', { description })).matchAll(/^- \[(\S+)\]/gm)].map(([, id]) => id),
  }
}

describe('the map', () => {
  test('lists each node with its id, name, source, type, scope, tokens and summary', async () => {
    const text = await toolsOn([
      node('a', {
        name: 'Two\nlines',
        type: 'rule',
        scopeLevel: 'domain',
        scopeName: 'auth',
        content: `\n \n${'x'.repeat(397)}`,
      }),
      node('b', { content: '<!-- note -->\nText', source: { path: 'docs/b.md', key: 'b', hash: '' } }),
      node('c', { content: 'Text', summary: 'Given' }),
      node('d', { name: '<!-- d -->', content: '<!-- All of it -->' }),
    ]).intent()
    expect(text).toContain(
      [
        'Map of shop, 4 nodes:',
        `- [a] Two lines (rule, domain auth, ~100 tokens): ${'x'.repeat(120)}`,
        '- [d] <!-- d --> (spec, project, ~5 tokens): <!-- All of it -->',
        '- [b] b <docs/b.md> (spec, project, ~5 tokens): Text',
        '- [c] c (spec, project, ~1 tokens): Given\n',
      ].join('\n'),
    )
  })

  test('above 150 visible nodes it has only counts by type and scope level', async () => {
    const unseen = [node('off', { active: false }), node('yarn', { name: 'yarn.lock', type: 'standard' })]
    const { intent, put } = toolsOn([...many(150), ...unseen])
    expect((await intent()).match(/^- \[n\d+\]/gm)).toHaveLength(150)
    put(node('more', { type: 'rule', scopeLevel: 'feature' }))
    expect(await intent()).toMatch(/151 nodes.*\n- rule, feature: 1\n- spec, project: 150\n\n1 hidden/)
  })

  test('hides config and entry files unless asked, and never a spec or rule', async () => {
    const hidden = [
      'package-lock.json',
      'pnpm-lock.yaml',
      'Cargo.lock',
      'web/tsconfig.app.json',
      'vite.config.mts',
      'eslint.config.js',
      'src/index.ts',
      'cmd/main.go',
      'api/CLAUDE.md',
      'a/b/AGENTS.md',
    ]
    const shown = [
      'CLAUDE.md',
      'AGENTS.md',
      '.claude/CLAUDE.md',
      'docs/index.md',
      'docs/config.md',
      'maintenance.md',
    ]
    const imported = (path: string, at: number) =>
      node(`n${at}`, { type: 'standard', content: 'setup', source: { path, key: path, hash: '' } })
    const { intent } = toolsOn([
      ...[...hidden, ...shown].map(imported),
      node('rule', { type: 'rule', name: 'tsconfig.json' }),
      node('spec', { type: 'spec', name: 'index.ts' }),
      node('title', { type: 'standard', name: 'How we use next.config.js' }),
    ])
    const pathsIn = (text: string) => [...new Set(text.match(/(?<=<)[^>]+/g))].sort()
    const usual = await intent('setup')
    expect(pathsIn(usual)).toEqual(shown.toSorted())
    expect(usual).toMatch(/\[rule\].*\[spec\].*10 hidden .*include_hidden=true/s)
    expect(pathsIn(await intent('setup', { include_hidden: true }))).toEqual([...hidden, ...shown].sort())
  })
})

describe('freshness', () => {
  const aged = (id: string, days: number, active = true) =>
    node(id, { updatedAt: Date.now() - days * day, active })
  test.each([
    ['the map is empty', [], 0],
    ['the map is empty', [aged('off', 0, false)], 0],
    ['no active node has been updated in 7 days', [aged('old', 7), aged('off', 0, false)], 0],
    ['2 changes are waiting for review', [aged('new', 0)], 2],
  ])('the answer starts with a warning when %s', async (reason, nodes, pending) => {
    const text = await toolsOn(nodes, { pendingReviews: async () => pending }).intent()
    expect(text.split('\n')[0]).toBe(
      `WARNING: the map may be stale: ${reason}. Treat suggestions as hints and check the code.`,
    )
  })

  test('one recent active node and nothing pending clear it', async () => {
    expect(await toolsOn([aged('old', 90), aged('recent', 6.9)]).intent()).not.toMatch(/stale/)
  })
})

describe('suggestions', () => {
  const twins = (fields: object) => [
    node('a', { content: 'refunds' }),
    node('b', { content: 'refunds' }),
    node('c', { content: 'refunds', ...fields }),
  ]

  test('there are five at most, the best text match first, and get_context has nothing else', async () => {
    const { suggested, call } = toolsOn([
      ...many(9, { content: 'payments' }),
      node('best', { content: 'refund payments' }),
    ])
    const ids = await suggested('refunding a payment')
    expect([ids.length, ids[0]]).toEqual([5, 'best'])
    expect((await call('get_context', { description: 'payments' })).split('\n')).toHaveLength(6)
    expect(await suggested('unheard-of')).toEqual([])
  })

  test('an open ticket, recency and a narrow scope each decide between equal matches', async () => {
    const old = Date.now() - 30 * day
    const first = async (records: MapRecord[]) => (await toolsOn(records).suggested('refunds'))[0]
    expect(await first([...twins({ updatedAt: old }), ticket({ nodeIds: ['c'] })])).toBe('c')
    expect(await first([...twins({ updatedAt: old }), ticket({ nodeIds: ['c'], status: 'done' })])).not.toBe(
      'c',
    )
    expect(await first(twins({}).map((one) => (one.id === 'c' ? one : { ...one, updatedAt: old })))).toBe('c')
    expect(await first(twins({ scopeLevel: 'domain', updatedAt: Date.now() - day }))).toBe('c')
  })

  test('all of them together do not outweigh a clearly better match', async () => {
    const { suggested } = toolsOn([
      node('best', { content: 'partial refunds', updatedAt: 0 }),
      node('other', { content: 'full refunds', scopeLevel: 'feature' }),
      ticket({ nodeIds: ['other'] }),
      newEdge('best', 'related_to', 'other'),
    ])
    expect(await suggested('partial refunds')).toEqual(['best', 'other'])
  })

  test('nodes linked by depends_on or related_to inherit part of the score', async () => {
    const { suggested } = toolsOn(
      [
        node('match', { content: 'refunds' }),
        ...['needed', 'auto', 'rival'].map((id) => node(id)),
        node('off', { active: false }),
        newEdge('match', 'depends_on', 'needed'),
        newEdge('match', 'depends_on', 'off'),
        newEdge('match', 'conflicts_with', 'rival'),
      ],
      {
        automaticEdges: async () => [
          { from: 'auto', to: 'match', relationship: 'related_to', confidence: 0.7 },
        ],
      },
    )
    expect(await suggested('refunds')).toEqual(['match', 'needed', 'auto'])
  })

  const imported = (path: string, content: string) =>
    node(path.replace(/\W/g, '_'), { name: 'Page', content, source: { path, key: path, hash: '' } })

  test('the commits that changed a document lead to it, and one that the team keeps editing wins', async () => {
    const commits = [
      { subject: 'Retry declined cards', paths: ['docs/b.md', 'src/card.ts'] },
      { subject: 'Tidy', paths: ['docs/b.md'] },
    ]
    const history = new DocumentHistory(pastOfDocuments(commits, new Set(['docs/a.md', 'docs/b.md'])))
    const records = [imported('docs/a.md', 'payments'), imported('docs/b.md', 'payments')]
    expect(await toolsOn(records).suggested('payments')).toEqual(['docs_a_md', 'docs_b_md'])
    const { suggested } = toolsOn(records, { documentHistory: () => history })
    expect(await suggested('payments')).toEqual(['docs_b_md', 'docs_a_md'])
    expect(await suggested('declining cards')).toEqual(['docs_b_md'])
  })

  test('history is not listed or suggested, and is found last by searching, however much there is', async () => {
    const plans = Array.from({ length: 80 }, (_, at) =>
      imported(`plans/2026-01-02-${at}.md`, 'refunds refunds'),
    )
    const done = ticket({ name: 'Refunds', status: 'done' })
    const { suggested, intent, call } = toolsOn([
      ...plans,
      done,
      imported('docs/pay.md', 'Cards, and refunds.'),
    ])
    expect(await suggested('refunds')).toEqual(['docs_pay_md'])
    expect(await intent()).toMatch(/Map of shop, 1 node:.*80 more are history/s)
    const found = (await call('search_specs', { query: 'refunds' })).match(/(?<=^- \[)\w+/gm)!
    expect([found.length, ...found.slice(0, 2)]).toEqual([20, 'docs_pay_md', 'ticket'])
  })

  test('the same map gives the same answer, in whatever order and at whatever moment it was written', async () => {
    const stamped = (order: MapRecord[]) => order.map((one, at) => ({ ...one, updatedAt: Date.now() + at }))
    const nodes = many(70, { content: 'refunds' })
    expect(await toolsOn(stamped(nodes.toReversed())).suggested('refunds')).toEqual(
      await toolsOn(stamped(nodes)).suggested('refunds'),
    )
  })

  test('a named file leads to the node that governs it, and to its code', async () => {
    const { intent } = toolsOn([node('money'), newMapping('money', 'src/pay/**')], {
      matchingCode: async (_, globs) => [`charge() in ${globs.join()}`],
    })
    expect(await intent('fix `src/pay/card.ts`.')).toMatch(
      /\[money\].*\{governs src\/pay\/card\.ts\}\n\nTheir code:\n- charge\(\) in src\/pay\/\*\*/,
    )
  })
})

describe('get_node', () => {
  const long = `Lead\n# Guide\n## Set up\nInstall it.\n### Linux\nUse apt.\n## Usage\n${'word '.repeat(2000)}`

  test('up to 8 KB comes whole; more comes as an outline, then by section or in full', async () => {
    const { call } = toolsOn([
      node('fits', { content: `# A\n${'é'.repeat(4094)}` }),
      node('over', { content: `# A\n${'é'.repeat(4094)}.` }),
      node('long', { content: long }),
    ])
    expect(await call('get_node', { node_id: 'fits' })).toContain('éé')
    expect(await call('get_node', { node_id: 'over' })).not.toContain('éé')
    const outline = await call('get_node', { node_id: 'long' })
    expect(outline.match(/^#+ [\w ]+\w/gm)).toEqual(['# Guide', '## Set up', '### Linux', '## Usage'])
    expect(outline).not.toContain('Install')
    expect(await call('get_node', { node_id: 'long', sections: ['## set up', 'Linux', 'Nope'] })).toMatch(
      /\n\n## Set up\nInstall it\.\n### Linux\nUse apt\.\n\nNo heading matches: Nope\.$/,
    )
    expect(await call('get_node', { node_id: 'long', full: true })).toContain(long)
    await expect(call('get_node', { node_id: 'long', sections: ['Nope'] })).rejects.toThrow('## Usage')
    await expect(call('get_node', { node_id: 'long', full: true, chunk: 1 })).rejects.toThrow('only one')
  })

  test('with no headings it comes in numbered chunks', async () => {
    const { call } = toolsOn([node('flat', { content: `${'word '.repeat(2000)}end` })])
    expect(await call('get_node', { node_id: 'flat' })).toContain('chunk=1 to 2')
    expect(await call('get_node', { node_id: 'flat', chunk: 2 })).toMatch(/Chunk 2 of 2:\nword .*end$/)
    await expect(call('get_node', { node_id: 'flat', chunk: 0 })).rejects.toThrow('from 1 to 2')
  })

  test('it opens the tickets, phases and project that search returns', async () => {
    const { call, send } = toolsOn([
      node('rule'),
      {
        kind: 'phase',
        id: 'phase',
        updatedAt: 1,
        name: 'Launch',
        content: 'Tea goes live',
        status: 'active',
        order: 0,
      },
      ticket({ phaseId: 'phase', nodeIds: ['rule'], criteria: [{ text: 'Tea is hot', done: true }] }),
    ])
    send(specEdits([], { ...specOf([]), goal: 'Sell tea' }))
    const results = await call('search_specs', { query: 'tea' })
    expect(results.match(/(?<=^- \[)[\w-]+/gm)?.sort()).toEqual(['phase', 'project-goal', 'shop', 'ticket'])
    expect(await call('get_node', { node_id: 'ticket' })).toMatch(
      /ticket, todo.*Launch.*\[x\] Tea is hot.*\[rule\]/s,
    )
    expect(await call('get_node', { node_id: 'phase' })).toMatch(/\[ticket\] Ticket \(todo\).*Tea goes live/s)
    expect(await call('get_node', { node_id: 'shop' })).toContain('Sell tea')
  })
})

test('search gives 20 results at most, matches word forms, and needs 2 characters', async () => {
  const { call } = toolsOn(many(25, { content: 'run it' }))
  expect((await call('search_specs', { query: 'running elsewhere' })).match(/^- /gm)).toHaveLength(20)
  await expect(call('search_specs', { query: ' r ' })).rejects.toThrow('at least 2')
})

test('neighbors lists edges, code and files, and no content', async () => {
  const { call } = toolsOn(
    [
      ...['a', 'b', 'c'].map((id) => node(id, { content: 'secret' })),
      newEdge('a', 'depends_on', 'b'),
      newMapping('a', 'src/*.ts'),
    ],
    {
      automaticEdges: async () => [
        { from: 'c', to: 'a', relationship: 'related_to', confidence: 0.75 },
        { from: 'a', to: 'b', relationship: 'depends_on', confidence: 0.9 },
      ],
      files: async () => ['src/a.ts', 'src/a.css'],
      matchingCode: async () => ['login in src/a.ts'],
    },
  )
  expect(await call('spec_neighbors', { node_id: 'a' })).toBe(
    '[a] a\nEdges:\n- this depends_on [b] b\n- [c] c related_to this (auto 75%)\nFile mappings:\n- src/*.ts\nCode:\n- login in src/a.ts\nFiles:\n- src/a.ts',
  )
})

test("no tool shows an inactive node or another project's, and none writes", async () => {
  const secret = { name: 'Classified', content: 'classified tea' }
  const { call, open, maps, server } = toolsOn([
    node('a', { content: 'tea' }),
    node('off', { ...secret, active: false, mirrors: 'goal' }),
    newEdge('a', 'depends_on', 'off'),
    newMapping('off', 'src/**'),
    ticket({ nodeIds: ['off'] }),
  ])
  open('blog').put(node('foreign', secret))
  const { revision } = maps.of('shop')
  for (const { name } of server.tools) {
    for (const node_id of ['a', 'off', 'foreign', 'ticket', 'shop']) {
      const args = {
        node_id,
        description: 'classified tea in src/a.ts',
        query: 'classified tea',
        include_hidden: true,
      }
      expect(await server.call(name, args).catch(String)).not.toMatch(/classified/i)
    }
  }
  await expect(call('get_node', { node_id: 'off' })).rejects.toThrow('no node off')
  expect(maps.of('shop').revision).toBe(revision)
  expect(Object.keys(localCalls)).not.toContain('map.sync')
})

test('a folder that the task names suggests the nodes mapped to it', async () => {
  const mappings = [
    newMapping('a', 'src/db/**/*.ts'),
    newMapping('b', 'src/**/*.ts'),
    newMapping('b', '!src/db/**'),
  ]
  const { suggested } = toolsOn([node('a'), node('b'), ...mappings])
  for (const task of ['tidy src/db', 'tidy ./src/db/.', 'tidy (src/db/pool.ts)'])
    expect(await suggested(task)).toEqual(['a'])
})

test('a null argument counts as one left out', async () => {
  const { call } = toolsOn([node('a', { content: 'Text' })])
  expect(await call('get_node', { node_id: 'a', sections: null, full: null, chunk: null })).toMatch(/Text$/)
})
