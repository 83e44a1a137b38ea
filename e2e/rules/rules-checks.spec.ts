import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { decisionEdits } from '#core/map/review/proposal'
import { MapHeads } from '#core/map/map-heads'
import { expect, test } from '../support/fixtures'
import { putRecords, sendEdits } from '../support/map-records'
import { connectMcp } from '../support/mcp-client'
import { firstScan, forbids, mapped } from '../support/rules'

const rules = [
  ...mapped(
    'Logging',
    'Log through the logger.',
    ['src/**', '!**/*.test.js'],
    forbids('regex', String.raw`console\.(?!error)\w+`),
  ),
  ...mapped('Layers', 'No lodash.', [], forbids('import', 'lodash')),
  ...mapped('Vendor', 'Patch upstream.', [], forbids('frozen', 'vendor/**')),
]

test('only new violations reach Review, with their line and their commit', async ({ machine, client }) => {
  const waiting = () => client.call('review.list', { projectId: client.projectId })
  const places = async () => (await waiting()).map(({ path }: any) => path).sort()
  machine.write('src/old.js', "console.log('old')\nconsole.log('older')\n")
  machine.write('vendor/a.js', 'one\ntwo\n')
  machine.write('vendor/b.js', 'one\n')
  machine.commit('Before the rules')
  await putRecords(client, rules)
  await firstScan(machine, client)

  await test.step('moved lines, renamed files and ordinary edits are no drift', async () => {
    machine.git('mv', 'src/old.js', 'src/renamed.js')
    machine.write('src/renamed.js', "\uFEFF// A comment\r\n  console.log('older')\r\n")
    machine.write('src/other.js', "console.error(1)\nconsole.log('old')\n")
    machine.write('src/a.test.js', 'console.log(1)\n')
    machine.write('src/new.js', 'ok\n\nconsole.warn(1)\n')
    await expect.poll(places).toEqual(['src/new.js:3'])
    expect((await waiting())[0].explanation).toContain('a change that is not committed')
  })

  await test.step('a commit is named once there is one, and a dismissal follows its line', async () => {
    machine.commit('Warn loudly')
    await expect.poll(async () => (await waiting())[0].explanation).toMatch(/commit \w{7}, "Warn loudly"/)
    await sendEdits(client, decisionEdits((await waiting())[0], 'dismissed', new MapHeads()))
    machine.git('mv', 'src/new.js', 'src/newer.js')
    machine.write('src/newer.js', 'console.warn(1)\n')
    machine.write('vendor/a.js', 'one\n2\n')
    await expect.poll(places).toEqual(['vendor/a.js:2'])
    machine.git('checkout', '-q', 'vendor')
    await expect.poll(places).toEqual([])
    machine.commit('Rename')
  })

  await test.step('what a pull brought while no bridge ran is found', async () => {
    await machine.stopBridge()
    machine.write('src/greet.js', "// Greets\nimport get from 'lodash/get'\n")
    rmSync(join(machine.project, 'vendor/b.js'))
    machine.commit('Use lodash')
    await machine.startBridge()
    await client.reconnect()
    await expect.poll(places).toEqual(['src/greet.js:2', 'vendor/b.js (deleted)'])
    for (const { explanation } of await waiting()) expect(explanation).toContain('"Use lodash"')
  })

  await test.step('a pattern that never ends is given up, while the bridge answers', async () => {
    machine.write('slow/a.txt', `${'a'.repeat(60)}b`)
    await putRecords(client, mapped('Slow', 'Slow.', ['slow/**'], forbids('regex', '(a+)+$')))
    await expect.poll(waiting).toContainEqual(
      expect.objectContaining({
        label: 'Not checked',
        explanation: expect.stringContaining('Simplify it'),
      }),
    )
  })
})

test('vibeward check reads the live map, and in CI the export alone', async ({ machine, client }) => {
  const check = async (...args: string[]) => {
    const { code, stdout } = await machine.vibeward('check', '--json', ...args)
    return [code, ...JSON.parse(stdout).map(({ file, line, rule }: any) => `${file}:${line} ${rule}`)]
  }
  await putRecords(client, [...rules, ...mapped('Todo', 'Never write FIXME.', [], forbids('text', 'FIXME'))])
  expect(await machine.vibeward('check')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('no violations, by 4 rules with checks in the live map'),
  })
  machine.write('src/old.js', "// Old\nconsole.log('old')\n")
  machine.write('vendor/a.js', 'one\ntwo\n')
  machine.write('vendor/b.bin', Buffer.from([0xff]))
  await client.call('review.export', { projectId: client.projectId })
  machine.commit('Export')
  await machine.stopBridge()
  rmSync(machine.data, { recursive: true })

  const marker = join(machine.root, 'marker')
  machine.git('checkout', '-qb', 'feature')
  machine.git('mv', 'src/old.js', 'src/moved.js')
  machine.write('src/moved.js', "// Old\n\n\nconsole.log('old')\n")
  machine.commit('Move')
  machine.write('.gitignore', 'moved.js\nbuilt.js\n')
  machine.write('src/built.js', "console.log('ignored')\n")
  expect(await check()).toEqual([1, 'src/moved.js:4 Logging'])
  expect(await check('--since', 'main')).toEqual([0])
  machine.write('lib/new.py', 'import os\nimport lodash.fp  # FIXME\n')
  machine.write('vendor/a.js', 'one\n2\n')
  machine.write('vendor/b.bin', Buffer.from([0xfe]))
  machine.write('.git/info/attributes', '* filter=mark\n')
  machine.git('config', 'filter.mark.clean', `touch '${marker}'; cat`)
  machine.git('config', 'filter.mark.required', 'true')
  const fresh = ['lib/new.py:2 Layers', 'lib/new.py:2 Todo', 'vendor/a.js:2 Vendor', 'vendor/b.bin:1 Vendor']
  expect(await check('--since', 'main')).toEqual([1, ...fresh])
  expect(await check()).toEqual([1, ...fresh.toSpliced(2, 0, 'src/moved.js:4 Logging')])
  expect((await machine.vibeward('check')).stdout).toContain(
    'Layers: No lodash.\nlib/new.py:2: "lodash" must not be imported',
  )
  expect([existsSync(marker), existsSync(machine.data)]).toEqual([false, false])

  const refusal = async (...args: string[]) => {
    const { code, stderr } = await machine.vibeward('check', ...args)
    expect(code).toBe(2)
    return stderr
  }
  expect(await refusal('--since', 'nowhere')).toContain('names no commit')
  machine.write('spec-map/nodes/broken.md', '<<<<<<< ours\n')
  expect(await refusal()).toContain('spec-map/nodes/broken.md: It has git conflict markers')
  rmSync(join(machine.project, 'spec-map'), { recursive: true })
  expect(await refusal()).toContain('There are no rules to check')
})

test('vibeward check knows code, UTF-16 and files that go together, and runs commands only if told', async ({
  machine,
  client,
}) => {
  await putRecords(client, [
    ...mapped('Unwrap', 'Handle errors.', [], forbids('code', '$A.unwrap()')),
    ...mapped('Eval', 'No eval.', [], forbids('text', 'Invoke-Expression')),
    ...mapped('Log', 'Note it.', ['*.rs'], forbids('together', 'CHANGELOG.md')),
    ...mapped('Lint', 'Lint it.', ['*.rs'], forbids('passes', 'echo {files} > ../ran; exit 3')),
  ])
  machine.write('a.rs', '// a.unwrap()\nfn f() { a.unwrap(); }\n')
  machine.write('deploy.ps1', Buffer.from('\uFEFFInvoke-Expression $x', 'utf16le'))
  machine.write('wide.ps1', Buffer.from('Invoke-Expression $x', 'utf16le'))
  const check = async (...args: string[]) => {
    const { stdout, stderr } = await machine.vibeward('check', '--json', ...args)
    expect(stderr).toContain('wide.ps1 was not checked for "Eval"')
    expect(stderr.match(/pass over.*?\)/g)).toEqual(['pass over 2 files in other languages (.ps1)'])
    return JSON.parse(stdout).map(({ file, line, rule }: any) => `${file}:${line} ${rule}`)
  }
  const found = ['a.rs:1 Log', 'a.rs:2 Unwrap', 'deploy.ps1:1 Eval']
  expect([await check(), existsSync(join(machine.project, '../ran'))]).toEqual([found, false])
  expect([await check('--run', '--since', 'HEAD'), machine.read('../ran')]).toEqual([
    ['.:1 Lint', ...found],
    'a.rs\n',
  ])
})

test('an agent proposes with the bridge closed, within bounds, and no agent sees it', async ({
  machine,
  client,
}) => {
  const [money] = mapped('Money', 'Keep cents.\n\nRound once.\n', [])
  await putRecords(client, [money])
  await machine.stopBridge()
  const mcp = await connectMcp(machine)
  const propose = (given: object) => mcp.call('vibeless_propose', { ...given })
  const { name, description, inputSchema } = (await mcp.client.listTools()).tools.at(-1)!
  expect(
    JSON.stringify({ name: `mcp__vibeward__${name}`, description, input_schema: inputSchema }).length,
  ).toBeLessThan(650)
  expect(await propose({ node_id: 'Money', content: 'Keep cents.\n\nRound zebras.\n' })).toContain(
    'waits in Review',
  )
  expect(await propose({ content: 'x' })).toContain('Give a name')
  expect(await propose({ node_id: 'nothing', content: 'x' })).toContain('has no node')
  expect(await propose({ name: 'Big', content: 'x'.repeat(40_000) })).toContain('32 KB at most')
  expect(await propose({ name: 'Out', content: 'x', globs: ['../**'] })).toContain(
    "Start from the project's folder",
  )
  for (let count = 1; count < 50; count++) await propose({ name: `Zebra ${count}`, content: 'Zebras.' })
  expect(await propose({ name: 'One more', content: 'x' })).toContain('50 proposals are waiting')
  expect(await mcp.call('vibeless_search_specs', { query: 'zebras' })).toBe('Results: none')
  expect(await mcp.call('vibeless_declare_intent', { description: 'zebras' })).not.toMatch(/zebra/i)

  await machine.startBridge()
  await client.reconnect()
  await sendEdits(client, [
    { base: money, next: { ...money, content: 'Keep pence.\n\nRound once.\n' } as any },
  ])
  const waiting = await client.call('review.list', { projectId: client.projectId })
  expect(waiting).toHaveLength(50)
  await sendEdits(client, decisionEdits(waiting[0], 'accepted', new MapHeads()))
  expect(await mcp.call('vibeless_get_node', { node_id: 'Money' })).toContain('Keep pence.\n\nRound zebras.')
  expect(await propose({ name: 'One more', content: 'x' })).toContain('waits in Review')
  await mcp.close()
})
