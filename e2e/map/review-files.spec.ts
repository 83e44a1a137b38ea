import { readdirSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { editsToApprove, isApprovedWithAll, planImport } from '#core/map/importers/import-plan'
import { idOf } from '#core/map/new-records'
import type { Edit } from '#core/map/records'
import { decisionEdits } from '#core/map/review/proposal'
import type { AppClient } from '../support/app-client'
import { expect, test } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { newNode, sendEdits } from '../support/map-records'
import { connectMcp } from '../support/mcp-client'

/** Plays the app's part. */
function person(client: AppClient) {
  const { projectId } = client
  const records = new Map()
  const none = () => []
  const heads: any = {
    get: (_: string, id: string) => records.get(id),
    list: none,
    mirrors: none,
    globsOf: none,
  }
  const list = () => client.call('review.list', { projectId })
  async function save(edits: Edit[]) {
    for (const edit of edits) records.set(idOf(edit), edit.next)
    await sendEdits(client, edits)
    return () => save(edits.map(({ base, next }) => ({ base: next, next: base })))
  }
  return {
    list,
    save,
    export: () => client.call('review.export', { projectId }),
    sees: (...lines: string[]) =>
      expect
        .poll(async () => (await list()).map(({ label, title }) => `${label}: ${title}`), { intervals: [50] })
        .toEqual(lines),
    decide: async (verdict: 'accepted' | 'dismissed') =>
      save((await list()).flatMap((proposal) => decisionEdits(proposal, verdict, heads))),
    async importAll() {
      const { items } = await client.call('import.scan', { projectId })
      const plan = await planImport(items, { heads, read: async () => [] })
      await save(editsToApprove(plan.filter(isApprovedWithAll), plan).flat())
    },
  }
}

async function declareIntent(machine: Machine): Promise<string> {
  const agent = await connectMcp(machine)
  return agent.call('vibeless_declare_intent', { description: 'prices' }).finally(agent.close)
}

test('only news about rules, specs and tasks waits, also from while the bridge was off', async ({
  machine,
  client,
}) => {
  const me = person(client)
  machine.write('.gitignore', '.cursor/\n')
  machine.write('.cursor/rules/money.mdc', '---\nglobs: *.js\n---\n# Money\nUse cents.')
  machine.write('docs/z-copy.md', '# Taxes\nAdd them last.')
  machine.write('docs/prices.md', '# Prices\nSee src/greet.js.')
  machine.write('docs/taxes.md', '# Taxes\nAdd them last.')
  machine.write('.kiro/specs/cart/tasks.md', '- [ ] 1. Sum')
  const scanned = JSON.parse((await machine.vibeward('scan', '--json')).stdout)
  expect(scanned[0]).toMatchObject({
    source: '.cursor/rules/money.mdc',
    kind: 'rule',
    name: 'Money',
    globs: ['**/*.js'],
  })
  expect(await me.list()).toEqual([])
  await me.importAll()

  rmSync(join(machine.project, 'src/greet.js'))
  machine.write('src/cart.js', 'export {}')
  machine.write('docs/returns.md', '# Returns\nThirty days.')
  await me.sees('New: Returns')
  const undo = await me.decide('accepted')
  await me.sees()
  await undo()
  await me.sees('New: Returns')
  await me.decide('dismissed')
  machine.write('docs/returns.md', '# Returns\nSixty days.')
  machine.write('.cursor/rules/money.mdc', '---\nglobs: *.ts\n---\n# Money\nUse cents.')
  await me.sees('Changed: Money')
  expect((await me.list())[0].diff).toContain('-files: **/*.js\n+files: **/*.ts')
  await me.decide('accepted')
  await me.sees()

  machine.write('docs/z-copy.md', '# Duties\nAdd them first.')
  await me.sees('New: Duties')
  await me.decide('dismissed')

  await machine.stopBridge()
  expect(await declareIntent(machine)).not.toContain('waiting for review')
  rmSync(join(machine.project, 'docs/prices.md'))
  machine.write('docs/taxes.md', '<<<<<<< HEAD\n=======\n>>>>>>> other\n')
  machine.write('.kiro/specs/cart/tasks.md', '- [x] 1. Sum\n- [ ] 2. Round')
  await machine.startBridge()
  // No app has asked yet.
  await expect.poll(() => declareIntent(machine)).toContain('3 changes are waiting for review')
  await client.reconnect()
  await me.sees('Changed: cart and 2 more', 'Source gone: Prices', 'Cannot be read: taxes.md')
  await machine.stopBridge()
  expect(await declareIntent(machine)).toContain('3 changes are waiting for review')
})

test('a task put in above others is proposed, and so is cancelling one that went', async ({
  machine,
  client,
}) => {
  const me = person(client)
  const tasks = '.kiro/specs/cart/tasks.md'
  machine.write(tasks, '- [ ] 1. Sum\n- [-] 2. Round')
  await me.sees()
  await me.importAll()
  await me.sees()
  machine.write(tasks, '- [ ] 1. Parse\n- [ ] 2. Sum\n- [-] 3. Round')
  await me.sees('Changed: 1 Parse and 2 more')
  await me.decide('accepted')
  await me.sees()
  rmSync(join(machine.project, tasks))
  await expect
    .poll(me.list)
    .toMatchObject([{ label: 'Source gone', edits: Array(3).fill({ next: { status: 'cancelled' } }) }])
  await me.decide('accepted')
  await me.sees()
})

test('an export never overwrites what has not been decided on, or what it cannot read', async ({
  machine,
  client,
}) => {
  const me = person(client)
  const money = newNode({ id: 'money', name: 'Money', content: 'One' })
  const file = 'spec-map/nodes/money.md'
  const pull = (from: string, to: string) => machine.write(file, machine.read(file).replace(from, to))
  await me.save([{ next: money }])
  expect(await me.export()).toMatchObject({ written: 1 })
  expect(await me.export()).toMatchObject({ written: 0 })

  // Each pull is merged against the one before, so a line that changes twice is no conflict.
  for (const [from, to] of [
    ['One', 'Two'],
    ['Two', 'Three'],
  ]) {
    pull(from, to)
    await me.sees('Shared: Money')
    expect(await me.list()).toMatchObject([
      { displaces: false, diff: expect.stringContaining(`-${from}\n+${to}`) },
    ])
    await expect(me.export()).rejects.toThrow('wait in Review')
    const undo = await me.decide('accepted')
    await me.sees()
    await undo()
    await me.sees('Shared: Money')
    await me.decide('accepted')
  }
  expect(await me.export()).toMatchObject({ written: 0, removed: 0 })
  expect(readdirSync(join(machine.project, 'spec-map'))).toEqual(['README.md', 'nodes'])

  pull('Three', '<<<<<<< HEAD')
  await me.sees('Cannot be read: money.md')
  await expect(me.export()).rejects.toThrow('conflict markers')
  machine.write('spec-map/README.md', '---\nformat: 2\n---\n')
  await expect(me.export()).rejects.toThrow('newer Vibeward')
  expect(machine.read(file)).toContain('<<<<<<< HEAD')

  // As on a branch that has no export.
  rmSync(join(machine.project, 'spec-map'), { recursive: true })
  await me.sees()
  symlinkSync('src', join(machine.project, 'spec-map'))
  await expect(me.export()).rejects.toThrow('is a link')
  expect(readdirSync(join(machine.project, 'src'))).toEqual(['greet.js'])
})
