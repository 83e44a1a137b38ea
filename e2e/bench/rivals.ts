import { warmClaude } from './bare-agents'
import { Contender } from './contender'
import { cloudCli, opencode, vibeward } from './front-ends'
import { proportionalMb } from './processes'
import { rest } from './rest'
import { percentile, type Row } from './row'
import { faster } from './targets'

// The method. Each front end has a scratch home, the same scripted model and a Chromium profile of its own, and they
// take turns. Vibeward and CloudCLI run the same `claude`; opencode is its own agent. The baseline of a row is the
// better of the two rivals. Memory is read with each one's last chat still open.

const rounds = 9
const restMs = 120_000
const median = (samples: number[]) => percentile(samples, 0.5)

async function race(
  contenders: Contender[],
  work: string,
  times: number,
  measure: (contender: Contender) => Promise<number>,
): Promise<Row> {
  const results = contenders.map(({ frontEnd }) => ({ name: frontEnd.name, samples: [] as number[] }))
  for (let round = 0; round < rounds; round++)
    for (const [at, contender] of contenders.entries()) results[at].samples.push(await measure(contender))
  const [ours, ...rivals] = results
  const [better, other] = rivals.toSorted((a, b) => median(a.samples) - median(b.samples))
  return {
    work,
    baseline: better.name,
    ours: ours.samples,
    theirs: better.samples,
    target: faster(times),
    note: `${other.name}: ${Math.round(median(other.samples)).toLocaleString('en')} ms`,
  }
}

async function memoryRow(contenders: Contender[]): Promise<Row> {
  // On CloudCLI's machine, where no other CLI is left running.
  const cli = await warmClaude(contenders[1].machine)
  await cli.turn('Hello')
  await rest(restMs)
  const [ours, ofCloudCli, ofOpencode] = contenders.map(({ server }) => proportionalMb(server.pid!))
  const ofCli = proportionalMb(cli.pid)
  await cli.end()
  const whole = (parts: number[]) => parts.reduce((sum, part) => sum + part)
  const shown = (parts: number[]) => parts.map(Math.round).join(' + ')
  return {
    work: `Server and children by PSS, two minutes after the last of ${rounds + 1} chats`,
    baseline: 'CloudCLI plus one warm CLI',
    ours: [whole(ours)],
    theirs: [whole(ofCloudCli) + whole(ofCli)],
    unit: 'MB',
    target: { ...faster(1), text: 'no more' },
    note: `by process: ours ${shown(ours)}; CloudCLI ${shown(ofCloudCli)}; the CLI ${shown(ofCli)}; opencode ${shown(ofOpencode)}`,
  }
}

export async function rivalRows(): Promise<Row[]> {
  // CloudCLI takes no project under /tmp.
  process.env.TMPDIR = '/var/tmp'
  const all: Contender[] = []
  try {
    for (const frontEnd of [vibeward, cloudCli, opencode]) all.push(await Contender.create(frontEnd))
    for (const each of all) await each.setUp()
    const start = await race(all, 'Server start to a usable chat', 2, (each) => each.restart())
    // The first turn after a start is not a later one.
    for (const each of all) await each.laterTurn()
    const later = await race(all, 'Send to text, later turn', 4, (each) => each.laterTurn())
    const first = await race(all, "A new chat's first turn, sent at once", 3, (each) => each.firstTurn())
    return [later, first, start, ...(process.platform === 'linux' ? [await memoryRow(all)] : [])]
  } finally {
    for (const each of all) await each.end()
  }
}
