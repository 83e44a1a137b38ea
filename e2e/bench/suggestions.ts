import { createRequire } from 'node:module'
import { basename, delimiter } from 'node:path'
import { DocumentHistory, pastOfDocuments } from '../../core/map/document-history'
import { isNode } from '../../core/map/importers/offer'
import { mostSuggestions, nodesBySource } from '../../core/map/suggestions'
import { installRival } from '../support/tools'
import { cutsOf, type Cut } from './commit-tasks'
import { importedMap } from './imported-map'
import type { Row } from './row'

// BENCH_REPOSITORIES=/path/to/one:/path/to/another npm run bench -- suggestions
//
// The method. Each repository is imported as it was at four earlier commits, with every document taken, history too,
// and with only the commits up to there known. A task is the subject of a later commit that changed exactly one of
// those documents, and is answered if that document is among the five suggested. MiniSearch gets the same documents.
// The weights were fitted on OpenSpec, mcpproxy-go, cline, beads, compound-engineering-plugin, docvet, uv and
// pi-mono, so measure on others.

interface Outcome {
  ours: boolean
  withoutCommits: boolean
  theirs: boolean
}

/** Gives the keys of the documents that match, best first. */
function miniSearch(documents: Cut['items']): (query: string) => string[] {
  const MiniSearch = createRequire(import.meta.url)(installRival('minisearch', '7.2.0'))
  const options = { idField: 'key', fields: ['name', 'content'], searchOptions: { boost: { name: 2 } } }
  const index = new MiniSearch(options)
  index.addAll(documents)
  return (query) => index.search(query).map(({ id }: { id: string }) => id)
}

async function outcomesOf({ items, commits, tasks }: Cut): Promise<Outcome[]> {
  let history = new DocumentHistory()
  const { map, remove } = await importedMap(items, () => true, { documentHistory: () => history })
  async function answered() {
    const found: boolean[] = []
    for (const { subject, changed } of tasks) {
      const suggested = (await map.suggestions(subject)).slice(0, mostSuggestions)
      found.push(suggested.some(({ node }) => node.source?.path === changed))
    }
    return found
  }
  const withoutCommits = await answered()
  history = new DocumentHistory(pastOfDocuments(commits, new Set(nodesBySource(map.heads).keys())))
  const ours = await answered()
  remove()

  const documents = items.filter((item) => isNode(item) && !item.field)
  const rival = miniSearch(documents)
  return tasks.map(({ subject, changed }, at) => ({
    ours: ours[at],
    withoutCommits: withoutCommits[at],
    theirs: rival(subject).slice(0, mostSuggestions).includes(changed),
  }))
}

function rowOf(name: string, outcomes: Outcome[], least: number): Row {
  const share = (side: keyof Outcome) =>
    (100 * outcomes.filter((each) => each[side]).length) / outcomes.length
  return {
    work: `The changed document is among five suggestions: ${name}`,
    baseline: 'MiniSearch',
    ours: [share('ours')],
    theirs: [share('theirs')],
    unit: '%',
    higherIsBetter: true,
    target: {
      text: least > 0 ? `${least}%, and ahead` : 'ahead',
      isMet: ({ ours, theirs }) => ours[0] >= least && ours[0] > theirs[0],
    },
    note: `${outcomes.length} commits; ${Math.round(share('withoutCommits'))}% with no commits to learn from`,
  }
}

export async function suggestionRows(): Promise<Row[]> {
  const rows: Row[] = []
  const all: Outcome[] = []
  for (const repository of (process.env.BENCH_REPOSITORIES ?? '').split(delimiter).filter(Boolean)) {
    const outcomes: Outcome[] = []
    for await (const cut of cutsOf(repository)) outcomes.push(...(await outcomesOf(cut)))
    if (outcomes.length === 0)
      throw new Error(`No recent commit of ${repository} changed exactly one document.`)
    rows.push(rowOf(basename(repository), outcomes, 0))
    all.push(...outcomes)
  }
  return all.length > 0 ? [...rows, rowOf('all of them', all, 75)] : []
}
