import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { listFiles } from '../../bridge/map/files/list-files'
import { scanProject } from '../../bridge/map/import/scan-project'
import { Checker } from '../../bridge/rules/checks/checker'
import { AgentRules } from '../../bridge/rules/delivery/agent-rules'
import { Ledger } from '../../bridge/rules/delivery/ledger'
import { tokensIn } from '../../core/map/heads'
import { isApprovedWithAll } from '../../core/map/importers/import-plan'
import { settingDefinitions } from '../../core/protocol/settings'
import { checkout } from '../support/tools'
import { importedMap } from './imported-map'
import type { Row } from './row'
import { faster } from './targets'

// The method. Each sample is imported with "Approve all". A task is one of its tickets that names code files, and
// writes those; in a sample with no such ticket, each code file that its documents name is a task. Each task
// has a new session and the default budget. Ours is all that the agent is sent, pointers to specs included, plus
// each rule that it is told to open, with nothing taken off for files that the CLI loads by itself. The baseline
// is the text of every active rule, once, with copies counted once.

const samples = join(checkout, '../shared/samples/projects')
const codeFile =
  /(?<![\w/.@*-])(?:\.\/)?((?:[\w-]+\/)*[\w-][\w.-]*\.(?:[cm]?[jt]sx?|py|rs|go|cs|java|svelte|php|cpp|toml))(?![\w(-])/g
/** Such as Node.js. */
const productName = /^[A-Z]\w+\.js$/

const filesIn = (text: string) =>
  [...new Set([...text.matchAll(codeFile)].map(([, path]) => path))].filter((path) => !productName.test(path))

async function measure(name: string) {
  const root = realpathSync(join(samples, name))
  const { items } = await scanProject(root)
  const { map, remove } = await importedMap(items, isApprovedWithAll)
  const rules = map.heads.list('node').filter(({ type, active }) => type === 'rule' && active)

  const tickets = items.flatMap((item) =>
    item.kind === 'ticket' ? [filesIn(`${item.name}\n${item.content}`)] : [],
  )
  const documents = (await listFiles(root)).filter((path) => !/LICENSE|\.json$/.test(path))
  const named = filesIn(documents.map((path) => readFileSync(join(root, path), 'utf8')).join('\n'))
  const fromTickets = tickets.some((files) => files.length > 0)
  const tasks = fromTickets ? tickets.filter((files) => files.length > 0) : named.map((path) => [path])

  const ours: number[] = []
  for (const files of tasks) {
    const ledger = new Ledger()
    const agent = new AgentRules({
      map,
      ledger,
      agent: '',
      projectRoot: root,
      cwd: root,
      checker: new Checker(listFiles),
      driftFile: '',
      task: '',
      budget: settingDefinitions['rules.token_budget'].initial,
      toolRoom: 10_000,
    })
    let sent = agent.withPrompt('') ?? ''
    for (const path of files) {
      const { refusal = '', context = '' } = await agent.before({
        calls: [],
        reads: [],
        writes: [join(root, path)],
        runs: false,
        canWrite: true,
      })
      sent += refusal + context
      ledger.note({ type: 'read', agent: '' })
    }
    const toOpen = rules.filter(({ id }) => /named|skipped/.test(ledger.memory.of('', id)?.how ?? ''))
    ours.push(tokensIn(sent) + sum(toOpen.map(({ tokens }) => tokens)))
  }
  const everywhere = rules.filter(
    ({ id, scopeLevel }) => scopeLevel === 'project' && map.heads.globsOf(id).length === 0,
  )
  const [all, always] = [rules, everywhere].map((some) => sum(some.map(({ tokens }) => tokens)))
  remove()
  return { name, ours, all, always, rules: rules.length, fromTickets }
}

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0)
const percent = (part: number, whole: number) => `${Math.round((100 * part) / whole)}%`

export async function ruleTokenRows(): Promise<Row[]> {
  if (!existsSync(samples)) return []
  const measured: Awaited<ReturnType<typeof measure>>[] = []
  for (const entry of readdirSync(samples, { withFileTypes: true }))
    if (entry.isDirectory()) measured.push(await measure(entry.name))

  const withRules = measured.filter(({ all, ours }) => all > 0 && ours.length > 0)
  const mean = ({ ours }: (typeof measured)[number]) => sum(ours) / ours.length
  const common = { baseline: 'all rules up front', unit: 'tokens', target: faster(5) }
  const [ours, all, always] = [
    withRules.map(mean),
    withRules.map((each) => each.all),
    withRules.map((each) => each.always),
  ].map(sum)
  return [
    ...withRules.map((each) => ({
      ...common,
      work: `Rules for a task: ${each.name}`,
      ours: each.ours,
      theirs: [each.all],
      note: `${each.ours.length} ${each.fromTickets ? 'tickets' : 'files'}, ${each.rules} rules; ${percent(each.always, each.all)} of their text is always on`,
    })),
    {
      ...common,
      work: 'Rules for one mean task in each sample',
      ours: [ours],
      theirs: [all],
      note: `${percent(ours, all)}; always-on rules alone are ${percent(always, all)}, and of the others ${percent(ours - always, all - always)} is sent`,
    },
  ]
}
