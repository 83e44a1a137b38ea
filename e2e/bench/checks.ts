import { spawnSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Check, MapRecord } from '../../core/map/records'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { Machine } from '../support/machine'
import { putRecords } from '../support/map-records'
import { forbids, mapped } from '../support/rules'
import { use } from '../support/script'
import { installRival } from '../support/tools'
import { gap, inTurns, throughBridge, wholes } from './agents'
import { interleave, timed, type Row } from './row'
import { and, slowerBy, within } from './targets'

const repository = join(import.meta.dirname, '../..')
const writes = 20
const patterns = ['console.log($$$)', '$A as any', 'process.exit($$$)', 'JSON.parse($A)', 'new Promise($$$)']
// The comment has the words of some patterns, so the file has to be parsed.
const content = `// Never console.log, or cast as any.\n${readFileSync(join(repository, 'core/map/merge.ts'), 'utf8')}`

const kinds: ((at: number) => Check)[] = [
  (at) => ({ kind: 'code', pattern: patterns[(at - 4) / 4] ?? `legacy${at}($$$)` }),
  (at) => ({ kind: 'text', pattern: `FORBIDDEN_${at}` }),
  (at) => ({ kind: 'regex', pattern: String.raw`\bold${at}\w*\(` }),
  (at) =>
    at % 8 === 3
      ? { kind: 'import', pattern: `package${at}` }
      : { kind: 'frozen', pattern: `vendor${at}/**` },
]

async function withBridge<Result>(
  records: MapRecord[],
  work: (machine: Machine, client: AppClient) => Promise<Result>,
) {
  const machine = await Machine.create()
  try {
    await machine.vibeward('trust')
    const client = await AppClient.pair(await machine.startBridge())
    await putRecords(client, records)
    return await work(machine, client).finally(() => client.socket.terminate())
  } finally {
    await machine.dispose()
  }
}

/** Twenty rules of ten checks each, or the same rules with none. */
function rules(hasChecks: boolean): MapRecord[] {
  return Array.from({ length: 20 }, (_, rule) => {
    const checks = Array.from({ length: 10 }, (_, at) => kinds[(rule * 10 + at) % 4](rule * 10 + at))
    return mapped(`rule${rule}`, `Rule ${rule}.`, [], hasChecks ? { checks } : {})
  }).flat()
}

async function writer(machine: Machine, client: AppClient) {
  const write = () => use('Write', { file_path: join(machine.project, `src/${randomUUID()}.ts`), content })
  machine.model.on('Make writes', ...Array.from({ length: writes }, () => write), 'Answered')
  return throughBridge(await ChatDriver.create(client, 'claude'))
}

function writeRow(): Promise<Row> {
  return withBridge(rules(true), (checked, checkedClient) =>
    withBridge(rules(false), async (plain, plainClient) => {
      const runners = [await writer(checked, checkedClient), await writer(plain, plainClient)]
      const [ours, theirs] = (await inTurns(3, 'Make writes', ...runners)).map(wholes)
      const written = checked
        .git('status', '--porcelain')
        .split('\n')
        .filter((line) => line.endsWith('.ts')).length
      return {
        work: `claude: a turn of ${writes} writes of 150 lines, against 200 checks, 50 of them code`,
        baseline: 'the same rules with no checks',
        ours,
        theirs,
        target: and(within(10, writes), 'none refused', written >= 4 * writes),
        note: `${gap(ours, theirs, writes)} a write`,
      }
    }),
  )
}

/** The native program, from the package for this platform. */
function astGrep(): string {
  const scope = dirname(installRival('@ast-grep/cli', '0.45.3'))
  return join(
    scope,
    readdirSync(scope).find((name) => name.startsWith('cli-'))!,
    'ast-grep',
  )
}

function commandRow(): Promise<Row> {
  const records = patterns.flatMap((pattern, at) =>
    mapped(`rule${at}`, 'No.', ['**/*.ts'], forbids('code', pattern)),
  )
  return withBridge(records, async (machine) => {
    await machine.stopBridge()
    for (const folder of ['core', 'app', 'bridge', 'e2e'])
      cpSync(join(repository, folder), join(machine.project, folder), { recursive: true })
    machine.commit('Code')
    const astGrepRules = patterns.map((pattern, id) =>
      JSON.stringify({ id: `r${id}`, language: 'ts', rule: { pattern } }),
    )
    const { env } = machine
    const found = { ours: 0, theirs: 0 }
    const run =
      (side: keyof typeof found, program: string, ...args: string[]) =>
      () =>
        timed(() => {
          const { stdout } = spawnSync(program, args, { cwd: machine.project, env, maxBuffer: 2 ** 28 })
          found[side] = JSON.parse(stdout.toString()).length
        })
    const ours = run('ours', 'node', machine.cli, 'check', '--json')
    const work = `vibeward check of Vibeward's own code, with ${patterns.length} code checks`
    const baseline = 'ast-grep scan'
    const theirs = run(
      'theirs',
      astGrep(),
      'scan',
      '--json=compact',
      '--inline-rules',
      astGrepRules.join('\n---\n'),
    )
    const samples = await interleave(3, ours, theirs)
    const target = and(slowerBy(2), 'as many found', found.ours === found.theirs)
    return { work, baseline, ...samples, target, note: `${found.ours} and ${found.theirs} found` }
  })
}

export const checkRows = async (): Promise<Row[]> => [await writeRow(), await commandRow()]
