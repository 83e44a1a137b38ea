import { execFileSync } from 'node:child_process'
import { cpus, totalmem } from 'node:os'
import { percentile, type Row } from './row'
import { ratioOf } from './targets'

// `npm run bench -- search chat` runs only those suites.
const suites: Record<string, () => Promise<Row[]>> = {
  agents: async () => (await import('./agents')).agentRows(),
  'acp-agents': async () => (await import('./acp-agents')).acpAgentRows(),
  search: async () => (await import('./search')).searchRows(),
  'held-write': async () => (await import('./held-write')).heldWriteRows(),
  suggestions: async () => (await import('./suggestions')).suggestionRows(),
  map: async () => (await import('./map')).mapRows(),
  'map-app': async () => (await import('./map-app')).mapAppRows(),
  'chat-app': async () => (await import('./chat-app')).chatAppRows(),
  watching: async () => (await import('./watching')).watchingRows(),
  'many-chats': async () => (await import('./many-chats')).manyChatsRows(),
  commands: async () => (await import('./commands')).commandRows(),
  tickets: async () => (await import('./tickets')).ticketRows(),
  worktrees: async () => (await import('./worktrees')).worktreeRows(),
  topology: async () => (await import('./topology')).topologyRows(),
  neovim: async () => (await import('./neovim')).neovimRows(),
  'neovim-code': async () => (await import('./neovim-code')).neovimCodeRows(),
  changes: async () => (await import('./changes')).changeRows(),
  history: async () => (await import('./history')).historyRows(),
  import: async () => (await import('./import')).importRows(),
  drafts: async () => (await import('./drafts')).draftRows(),
  review: async () => (await import('./review')).reviewRows(),
  rules: async () => (await import('./rules')).ruleRows(),
  checks: async () => (await import('./checks')).checkRows(),
  memory: async () => (await import('./memory')).memoryRows(),
  'rule-tokens': async () => (await import('./rule-tokens')).ruleTokenRows(),
}

const figure = (value: number) =>
  value >= 100 ? Math.round(value).toLocaleString('en') : value.toPrecision(2)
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

if (process.env.BENCH_SUITE) await printRows(process.env.BENCH_SUITE)
else {
  console.log(
    `${cpus().length} x ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`,
  )
  console.log('Times are median / p95. The ratio is the baseline median over ours.\n')
  console.log(
    '| Work | Ours | Baseline | Its figure | Ratio | Target | Note |\n|---|---|---|---|---|---|---|',
  )
  // A process each: one that has held 100,000 documents is slow to spawn from, which inflates the baselines.
  for (const name of wanted) {
    const env = { ...process.env, BENCH_SUITE: name }
    execFileSync(process.execPath, [...process.execArgv, import.meta.filename], { env, stdio: 'inherit' })
  }
}
