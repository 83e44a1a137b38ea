import fc from 'fast-check'
import { expect, test } from 'vitest'
import { expectNothingLost, histories, type Bridge, type Profile } from '../../../e2e/support/sync-model'
import { newMapping, newNode } from '../new-records'
import type { MapNode } from '../records'
import { answerSync } from './bridge-side'
import { nextRequest, saveEdits, takeReply } from './browser-side'
import { pageLength } from './messages'
import { MemoryReplica, MemoryTables, syncFully } from './test-memory'

function memoryBridge(): Bridge {
  let [replica, copy] = [new MemoryReplica(), new MemoryReplica()]
  return {
    sync: (request) => answerSync(replica, request),
    records: () => replica.records(),
    restart: () => (replica = replica.reopened()),
    copy: () => (copy = replica.reopened()),
    faults: [() => (replica = copy.reopened()), () => (replica = new MemoryReplica())],
  }
}

function memoryProfile(): Profile {
  const tables = new MemoryTables()
  return (work) => work(tables)
}

test('random histories converge, and keep every word that nobody removed', async () => {
  await fc.assert(
    fc.asyncProperty(histories, (history) => expectNothingLost(history, memoryBridge(), memoryProfile)),
    { seed: 1, numRuns: 1000 },
  )
})

async function synced(nodes: MapNode[]) {
  const replica = new MemoryReplica()
  const [first, second] = [new MemoryTables(), new MemoryTables()]
  await saveEdits(
    first,
    nodes.map((next) => ({ next })),
    1,
  )
  const sizes = await syncFully(first, replica, 1)
  await syncFully(second, replica, 1)
  return { replica, first, second, sizes }
}

test('a repeated request changes nothing, even after a later edit', async () => {
  const base = newNode({ id: 'a', content: 'one' })
  const { replica, first, second } = await synced([base])
  await saveEdits(first, [{ base, next: { ...base, content: 'two' } }], 2)
  const request = await nextRequest(first, 2)
  answerSync(replica, request)
  await syncFully(second, replica, 3)
  await saveEdits(second, [{ base: second.records().a }], 3)
  await syncFully(second, replica, 3)

  await takeReply(first, request, answerSync(replica, request), 4)
  expect([replica.records(), first.records(), first.outbox]).toEqual([{}, {}, []])
})

test('a reply to what was asked before the first edit does not hide the merge of that edit', async () => {
  const { replica } = await synced([newNode({ id: 'a', content: 'theirs' })])
  const fresh = new MemoryTables()
  const early = await nextRequest(fresh, 2)
  await saveEdits(fresh, [{ next: newNode({ id: 'a', content: 'mine' }) }], 3)
  answerSync(replica, await nextRequest(fresh, 3))
  await takeReply(fresh, early, answerSync(replica, early), 4)
  await syncFully(fresh, replica, 5)
  expect(fresh.records().a).toMatchObject({ content: 'mine', conflicts: [{ value: 'theirs' }] })
})

test('an empty side is refilled, and is never taken for a deletion', async () => {
  const { first, replica } = await synced([newNode({ id: 'a' })])
  const [emptyBrowser, emptyBridge] = [new MemoryTables(), new MemoryReplica()]
  await syncFully(emptyBrowser, replica, 2)
  await syncFully(first, emptyBridge, 2)
  for (const side of [emptyBrowser, emptyBridge, first, replica])
    expect(Object.keys(side.records())).toEqual(['a'])
})

test('a browser profile put back from a backup does not have its new edits taken for repeats', async () => {
  const { first, replica } = await synced([newNode({ id: 'a' })])
  const backup = first.copy()
  await saveEdits(first, [{ next: newNode({ id: 'b' }) }], 100)
  await syncFully(first, replica, 100)
  await saveEdits(backup, [{ next: newNode({ id: 'c' }) }], 200)
  await syncFully(backup, replica, 200)
  expect(Object.keys(replica.records())).toEqual(['a', 'b', 'c'])
})

test('a large batch travels in pages, and one edit costs the same in a large map as in a small one', async () => {
  const bytesOfOneEdit = async (count: number) => {
    const nodes = Array.from({ length: count }, (_, at) =>
      newNode({ id: `n${at}`, content: 'x'.repeat(2000) }),
    )
    const { replica, first, sizes } = await synced(nodes)
    expect(Math.max(...sizes)).toBeLessThan(1.1 * pageLength)
    expect(Object.keys(replica.records())).toHaveLength(count)
    await saveEdits(first, [{ base: nodes[0], next: { ...nodes[0], name: 'Renamed' } }], 2)
    return (await syncFully(first, replica, 2)).reduce((sum, size) => sum + size)
  }
  // Only the digits of the revisions differ.
  expect((await bytesOfOneEdit(3000)) - (await bytesOfOneEdit(10))).toBeLessThan(20)
})

test('a mapping made offline brings back its node, deleted meanwhile; one that was seen does not', async () => {
  const node = newNode({ id: 'a', content: 'one' })
  const { replica, first, second } = await synced([node])
  const mapping = newMapping('a', 'src/**')
  await saveEdits(second, [{ next: mapping }], 2)
  await saveEdits(first, [{ base: node }], 2)
  for (const tables of [first, second, first]) await syncFully(tables, replica, 3)
  expect(replica.records()).toMatchObject({ a: { content: 'one' }, [mapping.id]: { glob: 'src/**' } })

  await saveEdits(first, [{ base: node }], 4)
  for (const tables of [first, second]) await syncFully(tables, replica, 5)
  expect(replica.records().a).toBeUndefined()
})
