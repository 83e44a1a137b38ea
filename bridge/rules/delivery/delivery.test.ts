import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { digestOf } from '#core/map/fingerprint'
import { newMapping, newNode } from '#core/map/new-records'
import { MapHeads } from '#core/map/map-heads'
import { newTicket } from '#core/map/plan'
import { effectsOf } from '#core/permissions/effects'
import { scratchMaps } from '../../map/test-maps'
import { namesIn, realPath } from '../../base/paths'
import { Checker } from '../checks/checker'
import { AgentRules, type AgentInProject } from './agent-rules'
import { memoryEntryOf } from './delivery'
import { HeldWrites, unchangedMarker } from './held-writes'
import { Ledger } from './ledger'
import { UsageLog } from './usage-log'

const toolRoom = 10_000

/** An agent in a project whose rules, of these lengths, are all mapped to `a.js`. */
function agentWith(lengths: number[], budget: number, sign = 'x') {
  const { data, open } = scratchMaps()
  const { maps, put } = open()
  const nodes = lengths.map((length, at) =>
    newNode({
      id: `r${at}`,
      name: 'Rule',
      type: 'rule',
      content: `Rule.\n${sign.repeat(length)} end of r${at}.`,
    }),
  )
  put(...nodes, ...nodes.map(({ id }) => newMapping(id, 'a.js')))
  const root = realPath(data)!
  writeFileSync(join(root, 'a.js'), '')
  const folder = join(root, 'session')
  const place = {
    cwd: root,
    roots: [root],
    home: root,
    dataFolder: '/none',
    readable: [],
    scratch: [],
    agentFiles: { config: [], logins: [] },
    realPath,
    namesIn,
  }
  const use = (tool: string, input: object = { file_path: join(root, 'a.js'), content: 'new' }) => {
    const call = { tool, input: { ...input } }
    return { calls: [call], ...effectsOf(call, place) }
  }
  // Read from the disk at each step, as a terminal's hooks do.
  const rules = (more: Partial<AgentInProject> = {}) =>
    new AgentRules({
      map: maps.of('shop'),
      ledger: new Ledger(folder),
      agent: '',
      projectRoot: root,
      cwd: root,
      checker: new Checker(async () => []),
      driftFile: '',
      task: '',
      budget,
      toolRoom,
      ...more,
    })
  return {
    folder,
    root,
    put,
    rules,
    use,
    read: async () => (await rules().after([use('Read')])).context ?? '',
    write: () => rules().before(use('Write')),
    respond: () => new Ledger(folder).note({ type: 'read', agent: '' }),
  }
}

test('whatever the rules and budget, each delivery fits, none is repeated and a write is held once at most', async () => {
  const lengths = fc.array(fc.oneof(fc.nat(400), fc.nat(30_000)), { minLength: 1, maxLength: 25 })
  await fc.assert(
    fc.asyncProperty(
      lengths,
      fc.nat(12_000),
      fc.nat(2),
      fc.constantFrom('x', '日'),
      async (all, budget, reads, sign) => {
        const agent = agentWith(all, budget, sign)
        const texts: string[] = []
        for (let count = 0; count < reads; count++) {
          texts.push(await agent.read())
          expect(Buffer.byteLength(texts.at(-1)!)).toBeLessThanOrEqual(toolRoom)
          agent.respond()
        }
        const { refusal = '', context = '' } = await agent.write()
        expect(Buffer.byteLength(refusal + context)).toBeLessThanOrEqual(40_000)
        texts.push(context)
        for (const text of texts)
          expect(text.split('These rules apply too')[0]!.length / 4).toBeLessThanOrEqual(budget + 40)
        agent.respond()
        expect(await agent.write()).toEqual({})

        const given = texts.join().match(/end of r\d+/g) ?? []
        expect(new Set(given).size).toBe(given.length)
        const total = all.reduce((sum, length) => sum + length + 100, 0)
        if (total / 4 < budget && total * 3 < 38_000) expect(given).toHaveLength(all.length)
      },
    ),
    { seed: 1, numRuns: 60 },
  )
})

test('rules that a stopped turn never took to the model are sent again', async () => {
  const agent = agentWith([10], 1000)
  await agent.read()
  agent.rules().withPrompt('')
  expect((await agent.write()).context).toContain('end of r0')
})

test('a torn line in the ledger loses only itself, and a newer format is refused', async () => {
  const agent = agentWith([10], 1000)
  await agent.read()
  appendFileSync(join(agent.folder, 'told.jsonl'), '\n{"type":"comp')
  agent.respond()
  expect(await agent.write()).toEqual({})
  writeFileSync(join(agent.folder, 'told.jsonl'), '{"format":2}')
  expect(agent.rules).toThrow('newer Vibeward')
})

test('a rule that missed the budget of a read still comes before the write', async () => {
  const agent = agentWith([3000, 3100], 1000)
  expect((await agent.read()).match(/end of r\d/g)).toEqual(['end of r0'])
  agent.respond()
  expect(await agent.read()).toBe('')
  expect(await agent.write()).toMatchObject({
    refusal: expect.stringContaining('Held'),
    context: expect.stringContaining('end of r1'),
  })
})

test('a rule is news when it comes to govern other files', async () => {
  const agent = agentWith([10], 1000)
  await agent.read()
  agent.respond()
  expect(agent.rules().withPrompt('')).toBeUndefined()
  agent.put(newMapping('r0', 'tax/**'))
  expect(agent.rules().withPrompt('')).toMatch(/tax\/\*\*.*This has changed/s)
})

test('project-wide rules return after a compaction, whatever tool is used next', async () => {
  const agent = agentWith([], 1000)
  agent.put(newNode({ name: 'Git', type: 'rule', scopeLevel: 'project', content: 'Never push.' }))
  const command = async () => (await agent.rules().after([agent.use('Bash', { command: 'pwd' })])).context
  agent.rules().withPrompt('')
  expect(await command()).toBeUndefined()
  new Ledger(agent.folder).note({ type: 'compacted', agent: '' })
  expect(await command()).toContain('Never push.')
})

test('every tool that writes is held to the checks', async () => {
  const { root, put, rules, use } = agentWith([], 1000)
  const checks = [{ kind: 'text', pattern: 'eval(' } as const]
  put(newNode({ name: 'Safe', type: 'rule', scopeLevel: 'project', content: 'No eval.', checks }))
  const [file_path, notebook_path] = [join(root, 'a.js'), join(root, 'a.ipynb')]
  writeFileSync(file_path, 'one\nsay(“hi”)\n')
  writeFileSync(
    notebook_path,
    JSON.stringify({ cells: [{ source: ['a\n', 'eval(0)'] }, { id: 'b', source: 'b' }] }),
  )
  const brokenAt = async (tool: string, input: object) =>
    /^- (\S+):/m.exec((await rules().before(use(tool, input))).refusal ?? '')?.[1]
  const bad = 'eval(1)'
  expect([
    await brokenAt('Edit', { file_path, old_string: 'say("hi")', new_string: bad }),
    await brokenAt('Edit', { file_path, old_string: 'spelled another way', new_string: bad }),
    await brokenAt('mcp__vibing-nvim__nvim_set_buffer', { file_path, lines: `\n\n${bad}` }),
    await brokenAt('NotebookEdit', { notebook_path, cell_id: 'b', new_source: bad }),
    await brokenAt('NotebookEdit', { notebook_path, cell_id: 'cell-0', new_source: 'b\neval(0)' }),
  ]).toEqual(['a.js:2', 'a.js:1', 'a.js:3', 'a.ipynb:1', undefined])
})

test('a rule whose file the CLI should load waits one response, and is sent unless the CLI reports it', async () => {
  for (const isReported of [true, false]) {
    const { root, folder, put, rules, use, respond } = agentWith([], 1000)
    const path = join(root, 'CLAUDE.md')
    writeFileSync(path, '<!-- Generated -->\r\nUse tabs.\r\n')
    const source = { path: 'CLAUDE.md', key: 'CLAUDE.md', hash: '' }
    put(
      newNode({ id: 'own', name: 'Own', type: 'rule', content: 'Use tabs.', source }),
      newMapping('own', '*.js'),
    )
    const after = async (used = use('Read')) =>
      (await rules({ filesLoadedOnRead: () => [path] }).after([used])).context
    expect([await after(), await after()]).toEqual([undefined, undefined])
    if (isReported) new Ledger(folder).note(memoryEntryOf({ type: 'instructions', path, atStart: false })!)
    respond()
    expect((await after(use('Bash', { command: 'pwd' })))?.includes('Use tabs.') ?? false).toBe(!isReported)
  }
})

test('an agent file that 0.1.0 imported as a standard is a rule, sent without its comments', () => {
  const { put, rules } = agentWith([], 1000)
  const source = { path: 'AGENTS.md', key: 'AGENTS.md', hash: `${digestOf('x')}.${digestOf('standard')}` }
  const content = 'Use tabs.<!-- since May -->\n<!--\nOld\n-->\n```html\n<!-- example -->\n```'
  put(newNode({ name: 'AGENTS.md', type: 'standard', scopeLevel: 'project', content, source }))
  expect(rules().withPrompt('')).toContain('\nUse tabs.\n```html\n<!-- example -->\n```')
})

test("a project's general rules are sent before shorter ones on one subject", () => {
  const { put, rules } = agentWith([], 1000)
  const tokens = {
    '.clinerules/debug-harness.md': 300,
    '.clinerules/general.md': 400,
    '.clinerules/network.md': 50,
    '.github/copilot-instructions.md': 350,
    'AGENTS.md': 100,
  }
  for (const [path, count] of Object.entries(tokens)) {
    const [source, content] = [{ path, key: path, hash: '' }, `# ${path}\n${'word'.repeat(count - 30)}`]
    put(newNode({ name: path, type: 'rule', scopeLevel: 'project', content, source }))
  }
  const text = rules().withPrompt('')!
  expect(text.match(/(?<=^# \[\w+\] )\S+/gm)).toEqual([
    'AGENTS.md',
    '.github/copilot-instructions.md',
    '.clinerules/general.md',
    '.clinerules/network.md',
  ])
  expect(text).toMatch(/^- .*debug-harness.* tokens\)$/m)
})

test('a read names three nodes at most, those about the task first, in under 1,000 characters', async () => {
  const { put, rules, use, respond } = agentWith([], 1000)
  const topics = [...Array.from({ length: 30 }, (_, at) => `topic${at}`), 'refunds']
  for (const id of topics) {
    const name = `${id} ${'long '.repeat(80)}`
    put(newNode({ id, name, type: 'spec', content: `All about ${name}` }), newMapping(id, 'a.js'))
  }
  const read = async () => (await rules({ task: 'Fix refunds' }).after([use('Read')])).context
  const text = (await read())!
  expect(text.length).toBeLessThan(1000)
  expect(text.match(/^- \[\w+/gm)).toEqual(['- [refunds', expect.anything(), expect.anything()])
  respond()
  expect(await read()).toBeUndefined()
})

test("a file's rules come early when a message, a ticket or a narrow search names it", async () => {
  const afterSearch = async (tool: string, input: object, output: string) => {
    const { rules, use } = agentWith([10], 1000)
    return (await rules().after([{ ...use(tool, input), output }])).context
  }
  expect(await afterSearch('Grep', { pattern: 'x' }, 'a.js:1:x')).toContain('end of r0')
  expect(await afterSearch('Bash', { command: 'grep -rl x .' }, './a.js\n')).toContain('end of r0')
  expect(await afterSearch('Bash', { command: 'make' }, 'a.js')).toBeUndefined()

  const { put, rules, use, respond, write } = agentWith([10, 10, 10], 1000)
  put(newMapping('r1', 'tax/**'), newMapping('r2', 'mail/*.js'))
  const sent = (text?: string) => text?.match(/end of r\d/g)
  expect(sent(rules().withPrompt('Update Node.js'))).toBeUndefined()
  expect(sent(rules().withPrompt('Add a rate in tax/, please.'))).toEqual(['end of r1'])
  respond()
  put(newTicket(new MapHeads(), { id: 'T1', name: 'Bounces', content: 'Create `mail/bounce.js`.' }))
  const opened = await rules().after([use('mcp__vibeward__vibeless_get_node', { node_id: 'T1' })])
  expect(sent(opened.context)).toEqual(['end of r2'])
  respond()
  expect(sent(rules().withPrompt('Now a.js'))).toEqual(['end of r0'])
  expect((await write()).refusal).toBeUndefined()
})

test('a confirmed write meets the checks of that moment, and is only for the agent that was held', async () => {
  const { root, folder, put, rules, use, respond } = agentWith([10], 1000)
  const write = (content: string) => use('Write', { file_path: join(root, 'a.js'), content })
  const heldWrites = new HeldWrites(folder, '', root)
  expect((await rules({ heldWrites }).before(write('eval(1)\n'.repeat(100)))).stop).toBe('held')
  respond()
  put(
    newNode({
      name: 'Safe',
      type: 'rule',
      scopeLevel: 'project',
      checks: [{ kind: 'text', pattern: 'eval(' }],
    }),
  )

  const confirmation = write(unchangedMarker)
  expect(new HeldWrites(folder, 'subagent', root).restore(confirmation.calls)).toBeUndefined()
  const calls = heldWrites.restore(confirmation.calls)!
  expect((await rules({ heldWrites }).before({ ...confirmation, calls })).refusal).toContain('a.js:1')
})

test("a rule's use is counted across sessions, for 30 days", async () => {
  const { root, rules, use } = agentWith([10], 1000)
  const usage = new UsageLog(root, 'shop')
  for (const agent of ['', '', 'subagent']) await rules({ usage, agent }).after([use('Read')])
  usage.count('broken', [{ ruleId: 'r0' }, { ruleId: 'r0' }])
  expect(usage.totals()).toEqual({ r0: { sent: 2, tokens: 24, refused: 0, broken: 1 } })
  expect(usage.totals(Date.now() + 31 * 86_400_000)).toEqual({})
})

test('a write on which a check cannot be run is refused, with the cause', async () => {
  const { put, rules, use, root } = agentWith([], 1000)
  const checks = [{ kind: 'regex' as const, pattern: '(a+)+$' }]
  put(newNode({ id: 'slow', name: 'Slow', type: 'rule', checks }), newMapping('slow', 'a.js'))
  const write = (content: string) => rules().before(use('Write', { file_path: join(root, 'a.js'), content }))
  expect(await write(`${'a'.repeat(60)}b`)).toMatchObject({
    stop: 'refused',
    refusal: expect.stringMatching(/Slow\. Nothing was written.*\n- a\.js: .*The pattern took over 500 ms/),
  })
  expect((await write('b')).stop).not.toBe('refused')
})
