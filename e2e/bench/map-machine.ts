import { AppClient } from '../support/app-client'
import { chatFile } from '../support/chat-files'
import { Machine } from '../support/machine'
import { newEdge, newMapping, newNode, putRecords } from '../support/map-records'
import { realDocuments, seededRandom } from './corpus'

let documents = realDocuments(10_000)

/** Real documents as nodes. Each has a mapping, and every fifth an edge. */
function realMap(count: number, { imported = true } = {}) {
  if (count > documents.length) documents = realDocuments(count)
  const nodes = documents.slice(0, count).map(({ id, name, content }, at) =>
    newNode({
      id,
      name: name.trim() || id,
      content,
      type: (['rule', 'spec', 'standard'] as const)[at % 3],
      scopeLevel: (['project', 'domain', 'feature', 'feature'] as const)[at % 4],
      ...(imported && {
        source: { path: `docs/area${at % 100}/${id}.md`, key: id, hash: '0123456789abcdef' },
      }),
    }),
  )
  const globOf = (at: number) =>
    [`src/area${at % 100}/part${at}/**`, `src/area${at % 100}/**/*.kind${at}.ts`, `**/name${at}/*.{ts,tsx}`][
      at % 3
    ]
  const mappings = nodes.map(({ id }, at) => newMapping(id, globOf(at)))
  const edges = nodes.flatMap(({ id }, at) =>
    at % 5 === 1 ? newEdge(id, 'depends_on', nodes[at >> 1].id) : [],
  )
  return { nodes, records: [...nodes, ...mappings, ...edges] }
}

/**
 * A running bridge with a map of that many nodes. The files that they name do not exist, so Review must not
 * come to watch them: the map belongs to a project with no folder.
 */
export async function machineWithMap(count: number) {
  const machine = await Machine.create()
  const client = await AppClient.pair(await machine.startBridge(null))
  await client.call('projects.exchange', { known: [{ id: 'bench', name: 'Bench' }] })
  await putRecords(client, realMap(count).records, 'bench')
  // Stopping waits for the snapshot, so that nothing is still at work while the clock runs.
  await machine.stopBridge()
  await machine.startBridge(null)
  await client.reconnect()
  return { machine, client }
}

/** A running bridge on a trusted project with that many nodes and chats, all of real text. */
export async function machineWithProject(nodes: number, chats: number) {
  const machine = await Machine.create()
  for (const [at, { name, content }] of documents.slice(0, chats).entries())
    machine.write(`.vibing/chat/${at}.md`, chatFile({ question: name, reply: content.replace(/^#+ /gm, '') }))
  await machine.vibeward('trust')
  const client = await AppClient.pair(await machine.startBridge())
  const { records } = realMap(nodes, { imported: false })
  // The first in the list, so that every map has the same node to edit.
  if (nodes > 0)
    records.push(newNode({ name: '!', content: documents[0].content, type: 'rule', scopeLevel: 'project' }))
  await putRecords(client, records)
  await machine.stopBridge()
  await machine.startBridge()
  await client.reconnect()
  return { machine, client, records }
}

/** Runs of words from the first `count` documents. */
export function phrases(count: number, words: number): () => string {
  const random = seededRandom(words)
  return function phrase(): string {
    const all = documents[Math.floor(random() * count)].content.match(/[A-Za-z]{3,}/g) ?? []
    const from = Math.floor(random() * (all.length - words))
    return all.length > words ? all.slice(from, from + words).join(' ') : phrase()
  }
}
