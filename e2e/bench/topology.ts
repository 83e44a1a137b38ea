import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { AppClient } from '../support/app-client'
import { Machine } from '../support/machine'
import { newMapping, newNode, putRecords } from '../support/map-records'
import { checkout } from '../support/tools'
import { realDocuments } from './corpus'
import { interleave, timed, type Row } from './row'
import { faster, under } from './targets'

const packages = realpathSync(join(checkout, 'node_modules'))
const longestSource = 100_000
/** So that no package of generated one-liners makes up the tree. */
const mostFromPackage = 800

/** Real source files with their real imports: installed packages, whole, in the order of their names. */
function writeSources(machine: Machine, count: number): string[] {
  const taken = new Map<string, number>()
  const written: string[] = []
  for (const path of readdirSync(packages, { recursive: true, encoding: 'utf8' }).sort()) {
    if (written.length === count) break
    const name = /^(@[^/]+\/)?[^/]+/.exec(path)![0]
    if (!/\.([cm]?js|tsx?)$/.test(path) || /node_modules|^\./.test(path)) continue
    const stats = statSync(join(packages, path))
    if (!stats.isFile() || stats.size > longestSource || taken.get(name) === mostFromPackage) continue
    taken.set(name, (taken.get(name) ?? 0) + 1)
    written.push(`lib/${path}`)
    machine.write(`lib/${path}`, readFileSync(join(packages, path)))
  }
  return written
}

async function cruise({ project, env }: Machine): Promise<string> {
  const program = join(packages, 'dependency-cruiser/bin/dependency-cruise.mjs')
  const args = [program, 'lib', '--no-config', '--ts-pre-compilation-deps', '--output-type', 'text']
  return (await promisify(execFile)(process.execPath, args, { cwd: project, env, maxBuffer: 2 ** 30 })).stdout
}

export async function topologyRows(): Promise<Row[]> {
  const machine = await Machine.create()
  const sources = writeSources(machine, 10_000)
  const label = `${sources.length.toLocaleString('en')} files`
  let client!: AppClient
  const call = (name: string, params = {}) => client.call(name, { projectId: client.projectId, ...params })
  const imports = { ours: 0, theirs: 0 }

  const start = () =>
    timed(async () => {
      client = await AppClient.pair(await machine.startBridge())
      const { outline } = await call('topology.outline')
      imports.ours ||= outline.imports.flat().length
    })
  async function stop() {
    // Answered after the cache is written.
    await call('topology.file', { path: sources[0] })
    await machine.stopBridge()
  }

  try {
    const cold = await interleave(
      1,
      async () => {
        rmSync(join(machine.data, 'topology'), { recursive: true, force: true })
        const time = await start()
        await stop()
        return time
      },
      () => timed(async () => (imports.theirs = (await cruise(machine)).match(/→ lib\//g)?.length ?? 0)),
    )
    const warm = await start()

    const edited: number[] = []
    for (let round = 0; round < 20; round++) {
      const path = sources[Math.floor(((round + 0.5) * sources.length) / 20)]
      const text = `import './other'\n${machine.read(path)}\nexport const edited = 1`
      edited.push(
        await timed(async () => {
          machine.write(path, text)
          await once(client, 'codeChanged')
          await call('topology.file', { path })
        }),
      )
    }

    const nodes = realDocuments(sources.length).map(({ name, content }) => newNode({ name, content }))
    await putRecords(client, [...nodes, ...nodes.map(({ id }, at) => newMapping(id, sources[at]))])
    // Or a run that began by itself would have done part of the work.
    await stop()
    rmSync(join(machine.data, 'topology', client.projectId, 'edges.tsv'), { force: true })
    await start()
    let edges = 0
    const derived = await timed(async () => {
      const { added, refreshed } = await call('topology.derive')
      edges = added + refreshed
    })

    const alone = { baseline: '', theirs: [] }
    return [
      {
        work: `Topology of ${label}, from starting the bridge`,
        baseline: 'dependency-cruiser',
        ...cold,
        target: faster(2),
        note: `${imports.ours} imports found, against ${imports.theirs}`,
      },
      { work: `The same from its cache, ${label}`, ours: [warm], ...alone },
      { work: `Topology after one edit, ${label}`, ours: edited, target: under(50), ...alone },
      {
        work: `Deriving edges, ${label} and as many nodes`,
        ours: [derived],
        note: `${edges} edges`,
        ...alone,
      },
    ]
  } finally {
    await machine.dispose()
  }
}
