import { fork } from 'node:child_process'
import { once } from 'node:events'
import { cpus, loadavg, totalmem } from 'node:os'
import { percentile, type Row } from './row'
import { ratioOf } from './targets'

// `npm run bench -- neovim changes` runs only those suites. Those that `rest` come first, so that no wait is left over.
const suites: Record<string, () => Promise<Row[]>> = {
  rivals: async () => (await import('./rivals')).rivalRows(),
  memory: async () => (await import('./memory')).memoryRows(),
  'many-chats': async () => (await import('./many-chats')).manyChatsRows(),
  agents: async () => (await import('./agents')).agentRows(),
  'acp-agents': async () => (await import('./acp-agents')).acpAgentRows(),
  'held-write': async () => (await import('./held-write')).heldWriteRows(),
  suggestions: async () => (await import('./suggestions')).suggestionRows(),
  map: async () => (await import('./map')).mapRows(),
  'map-app': async () => (await import('./map-app')).mapAppRows(),
  'chat-app': async () => (await import('./chat-app')).chatAppRows(),
  watching: async () => (await import('./watching')).watchingRows(),
  commands: async () => (await import('./commands')).commandRows(),
  worktrees: async () => (await import('./worktrees')).worktreeRows(),
  topology: async () => (await import('./topology')).topologyRows(),
  neovim: async () => (await import('./neovim')).neovimRows(),
  'neovim-code': async () => (await import('./neovim-code')).neovimCodeRows(),
  changes: async () => (await import('./changes')).changeRows(),
  history: async () => (await import('./history')).historyRows(),
  import: async () => (await import('./import')).importRows(),
  drafts: async () => (await import('./drafts')).draftRows(),
  rules: async () => (await import('./rules')).ruleRows(),
  checks: async () => (await import('./checks')).checkRows(),
  'rule-tokens': async () => (await import('./rule-tokens')).ruleTokenRows(),
}

const figure = (value: number) =>
  value >= 10 ? Math.round(value).toLocaleString('en') : value.toPrecision(2)
const spread = (samples: number[], unit: string) =>
  samples.length === 0
    ? ''
    : `${figure(percentile(samples, 0.5))}${samples.length > 1 ? ` / ${figure(percentile(samples, 0.95))}` : ''} ${unit}`

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(suites)
const unknown = wanted.find((name) => !(name in suites))
if (unknown)
  throw new Error(`There is no suite named ${unknown}. Choose from: ${Object.keys(suites).join(', ')}`)

async function printRows(name: string): Promise<void> {
  for (const row of await suites[name]()) {
    const { work, baseline, ours, theirs, unit = 'ms', target, note = '' } = row
    const ratio = theirs.length > 0 ? `${figure(ratioOf(row))}x` : ''
    const verdict = target ? `${target.text}: ${target.isMet(row) ? 'met' : '**missed**'}` : ''
    const cells = [work, spread(ours, unit), baseline, spread(theirs, unit), ratio, verdict, note]
    console.log(`| ${cells.join(' | ')} |`)
  }
}

/** Only so that a suite which hangs cannot keep the others from running. */
const longestSuiteMs = 20 * 60_000
const secondsSince = (start: number) => Math.round((performance.now() - start) / 1000)

/** A process each: one that has held 100,000 documents is slow to spawn from, which inflates the baselines. */
function startSuite(name: string) {
  const start = performance.now()
  const env = { ...process.env, BENCH_SUITE: name }
  const suite = fork(import.meta.filename, { env, detached: true, timeout: longestSuiteMs })
  // A suite that fails may leave its bridge or its browser behind.
  function endGroup(): void {
    try {
      process.kill(-suite.pid!)
    } catch {
      // None of it is left.
    }
  }
  process.once('exit', endGroup)
  const passed = once(suite, 'exit').then(([code]) => {
    process.off('exit', endGroup)
    endGroup()
    if (code !== 0) console.log(`| The suite ${name} **failed** | | | | | | |`)
    console.error(`${name}: ${secondsSince(start)} s, load ${loadavg()[0].toFixed(1)}`)
    return code === 0
  })
  return { passed, restsOrEnds: Promise.race([once(suite, 'message'), passed]) }
}

async function printTable(): Promise<void> {
  console.log(
    `${cpus().length} x ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`,
  )
  console.log('Times are median / p95. The ratio is the baseline median over ours.\n')
  console.log(
    '| Work | Ours | Baseline | Its figure | Ratio | Target | Note |\n|---|---|---|---|---|---|---|',
  )
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1))
  const outcomes: Promise<boolean>[] = []
  for (const name of wanted) {
    const { passed, restsOrEnds } = startSuite(name)
    outcomes.push(passed)
    await restsOrEnds
  }
  const passed = await Promise.all(outcomes)
  const failed = wanted.filter((_, at) => !passed[at])
  console.error(`In all: ${secondsSince(0)} s${failed.length > 0 ? `. Failed: ${failed.join(', ')}` : ''}`)
  process.exitCode = failed.length > 0 ? 1 : 0
}

await (process.env.BENCH_SUITE ? printRows(process.env.BENCH_SUITE) : printTable())
