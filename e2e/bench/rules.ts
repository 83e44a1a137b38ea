import { execFileSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import picomatch from 'picomatch'
import { MapHeads } from '../../core/map/map-heads'
import { governingAny } from '../../core/rules/governing'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { Machine } from '../support/machine'
import { putRecords } from '../support/map-records'
import { forbids, mapped } from '../support/rules'
import { use, type Step } from '../support/script'
import { gap, inTurns, throughBridge, wholes } from './agents'
import { warmClaude, warmCodex } from './bare-agents'
import { interleave, timed, type Row } from './row'
import { under, within } from './targets'

const mappings = 10_000
const calls = 20

const shapes: Record<string, (at: number) => string> = {
  'of mixed shapes': (at) =>
    [`src/area${at % 100}/part${at}/**`, `src/area${at % 100}/**/*.kind${at}.ts`, `**/name${at}/*.{ts,tsx}`][
      at % 3
    ],
  'all distinct and under `**/`': (at) =>
    [`**/name${at}/**`, `**/*.kind${at}.ts`, `**/components/**/x${at}*.ts`, `**/{name${at},part${at}}/*.ts`][
      at % 4
    ],
}
const pathOf = (at: number) => `src/area${at % 100}/part${at}/components/name${at}/x${at}.kind${at}.ts`
const rulesOf = (globOf: (at: number) => string) =>
  Array.from({ length: mappings }, (_, at) => mapped(`rule${at}`, `Rule ${at}.`, [globOf(at)])).flat()

async function lookupRow([shape, globOf]: [string, (at: number) => string]): Promise<Row> {
  const heads = new MapHeads()
  for (const record of rulesOf(globOf)) heads.apply(record.id, record)
  const first = await timed(() => governingAny(heads, [pathOf(0)]))
  const matchers = Array.from({ length: mappings }, (_, at) => picomatch(globOf(at), { dot: true }))
  let at = 0
  let found = 0
  const samples = await interleave(
    100,
    () => timed(() => (found = governingAny(heads, [pathOf((at = (at + 37) % mappings))]).length)),
    () =>
      timed(() => {
        const path = pathOf(at)
        if (matchers.filter((matches) => matches(path)).length !== found)
          throw new Error(`They differ on ${path}.`)
      }),
  )
  return {
    work: `Rules for a path among 10,000 mappings ${shape}`,
    baseline: 'picomatch, compiled, on each',
    ...samples,
    target: under(1),
    note: `the first, which builds the index, ${first.toFixed(0)} ms`,
  }
}

const checked = [
  ...mapped('tone', 'Write plain English.', []),
  ...mapped('logging', 'Log through the logger.', ['src/**'], forbids('regex', String.raw`console\.\w+`)),
  ...mapped('layers', 'Never reach the database.', ['src/**'], forbids('import', 'src/db/**')),
  ...mapped('vendor', 'Patch upstream.', [], forbids('frozen', 'vendor/**')),
]

async function started() {
  const machine = await Machine.create()
  const repeated = (step: () => Step) => Array.from({ length: calls }, () => step)
  const file = (name: string) => join(machine.project, 'src', name)
  const write = () => use('Write', { file_path: file(`${randomUUID()}.js`), content: 'export {}\n' })
  machine.model.on('Make reads', ...repeated(() => use('Bash', { command: 'cat src/greet.js' })), 'Answered')
  machine.model.on('Make writes', ...repeated(write), 'Answered')
  machine.model.on(
    'Make commands that write',
    ...repeated(() => use('Bash', { command: `touch src/${randomUUID()}.js` })),
    'Answered',
  )
  machine.write('src/db/pool.js', 'export {}\n')
  await machine.vibeward('trust')
  const client = await AppClient.pair(await machine.startBridge())
  await putRecords(client, [...checked, ...rulesOf(shapes['of mixed shapes'])])
  // Stopping waits for the snapshot, so that nothing is still at work while the clock runs.
  await machine.stopBridge()
  await machine.startBridge()
  await client.reconnect()
  return { machine, client }
}

type Started = Awaited<ReturnType<typeof started>>

async function callRows(agent: string, { machine, client }: Started): Promise<Row[]> {
  const bare = await (agent === 'claude' ? warmClaude : warmCodex)(machine)
  const chat = await ChatDriver.create(client, agent)
  await chat.command('allow', 'Bash')
  const rows: Row[] = []
  for (const kind of ['reads', 'writes', 'commands that write']) {
    const [ours, theirs] = (await inTurns(3, `Make ${kind}`, throughBridge(chat), bare)).map(wholes)
    rows.push({
      work: `${agent}: a turn of ${calls} ${kind}, with 10,000 rules and three checks`,
      baseline: agent === 'claude' ? 'bare warm CLI' : 'bare warm CLI, empty hook',
      ours,
      theirs,
      target: within(5, calls),
      note: `${gap(ours, theirs, calls)} a call`,
    })
  }
  await bare.end()
  return rows
}

async function commandRows({ machine }: Started): Promise<Row[]> {
  const run = (program: string, args: string[], input = '') =>
    timed(() => execFileSync(program, args, { cwd: machine.project, env: machine.env, input }))
  const hook = () => {
    const tool_calls = [
      {
        tool_name: 'Read',
        tool_use_id: randomUUID(),
        tool_input: { file_path: join(machine.project, 'src/greet.js') },
      },
    ]
    return run(
      'node',
      [machine.cli, 'hook'],
      JSON.stringify({ hook_event_name: 'PostToolBatch', session_id: 'bench', tool_calls }),
    )
  }
  const idle = () => run('node', ['-e', '0'])
  const hooks = await interleave(5, hook, idle)
  const body = Array.from({ length: 100 }, (_, at) => `export const value${at} = (a) => a + ${at}\n`).join('')
  for (let at = 0; at < 2000; at++)
    machine.write(`src/many/${at % 40}/${at}.js`, `import './${at + 40}.js'\n${body}`)
  machine.commit('Many files')
  const checks = await interleave(1, () => run('node', [machine.cli, 'check']), idle)
  const baseline = 'starting Node'
  return [
    { work: 'A hook of a terminal claude, with 10,000 rules', baseline, ...hooks },
    { work: 'vibeward check of 2,000 files, imports included', baseline, ...checks },
  ]
}

export async function ruleRows(): Promise<Row[]> {
  const rows: Row[] = []
  for (const shape of Object.entries(shapes)) rows.push(await lookupRow(shape))
  const bridge = await started()
  try {
    for (const agent of ['claude', 'codex']) rows.push(...(await callRows(agent, bridge)))
    await bridge.machine.stopBridge()
    return [...rows, ...(await commandRows(bridge))]
  } finally {
    bridge.client.socket.terminate()
    await bridge.machine.dispose()
  }
}
