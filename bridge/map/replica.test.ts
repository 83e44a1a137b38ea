import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { newMapping, newNode } from '#core/map/new-records'
import { specEdits, specOf } from '#core/map/project-spec'
import { saveEdits } from '#core/map/sync/browser-side'
import { MemoryTables, syncFully } from '#core/map/sync/test-memory'
import { specToolsOn } from './tools/spec-tools'
import { saveSnapshot } from './save-snapshot'
import { scratchMaps } from './test-maps'

vi.mock('../base/log')

const node = (id: string, content = `about ${id}`) => newNode({ id, name: id, content })

function setUp() {
  const { data, open } = scratchMaps()
  const folder = join(data, 'maps/shop')
  const browser = new MemoryTables()
  return {
    open,
    folder,
    browser,
    log: join(folder, 'map.log'),
    ids: (maps = open().maps) =>
      maps
        .of('shop')
        .heads.list('node')
        .map(({ id }) => id)
        .sort(),
    /** Saves nodes in the browser, and syncs it with a bridge. */
    sync: async (ids: string[], bridge = open()) => {
      await saveEdits(
        browser,
        ids.map((id) => ({ next: node(id) })),
        Date.now(),
      )
      await syncFully(browser, (request) => bridge.writer.sync(request), Date.now())
    },
  }
}

test('a write torn at any byte leaves what was acknowledged, and writing goes on', () => {
  const { open, log, ids } = setUp()
  open().put(node('a'))
  const safe = statSync(log).size
  open().put(node('b'), node('c'))
  const whole = readFileSync(log)
  for (let length = safe; length < whole.length; length++) {
    writeFileSync(log, whole.subarray(0, length))
    const bridge = open()
    expect(ids(bridge.maps)).toEqual(['a'])
    if (length % 50 === 0) {
      bridge.put(node('d'))
      expect(ids()).toEqual(['a', 'd'])
    }
    bridge.replica.release()
  }
})

test.each([false, true])(
  'a log damaged at any place is refilled from the browser (snapshot: %s)',
  async (snapshot) => {
    const { open, log, folder, sync, browser } = setUp()
    await sync(['a', 'b', 'c'])
    const whole = readFileSync(log)
    const original = browser.copy()
    for (let at = 0; at < whole.length; at += 23) {
      writeFileSync(log, whole)
      if (snapshot) saveSnapshot(folder)
      writeFileSync(log, Buffer.from(whole).fill('#', at, at + 1))
      const bridge = open()
      // A new browser reads every line, which is when damage under a snapshot shows.
      for (const one of [new MemoryTables(), original.copy()])
        await syncFully(one, (request) => bridge.writer.sync(request), Date.now())
      const map = open().maps.of('shop')
      expect(['a', 'b', 'c'].map((id) => map.read(id))).toEqual(Object.values(original.records()))
    }
    expect(existsSync(`${log}.damaged`)).toBe(true)
  },
)

test('damage that only an agent comes across is reported, and mended by the next bridge', async () => {
  const { open, log, folder, sync } = setUp()
  await sync(['a', 'b', 'c'])
  saveSnapshot(folder)
  writeFileSync(log, readFileSync(log, 'utf8').replace('about a', 'abOut a'))
  expect(() => open().maps.of('shop').read('a')).toThrow(/is damaged. Restart vibeward/)
  const intent = () =>
    specToolsOn(() => open().maps.of('shop')).call('vibeless_declare_intent', { description: 'x' })
  expect(await intent()).toMatch(/^WARNING.*part of it is damaged/)
  await sync([])
  expect(await intent()).toMatch(/^Freshness.*\[a\]/s)
})

test('a replica that is deleted or put back from a backup under a running bridge is refilled', async () => {
  const { open, log, folder, ids, sync } = setUp()
  const bridge = open()
  await sync(['a'], bridge)
  const backup = readFileSync(log)
  await sync(['b'], bridge)
  writeFileSync(log, backup)
  bridge.put(node('x'), node('y'))
  await sync([], bridge)
  expect(ids()).toEqual(['a', 'b', 'x', 'y'])
  rmSync(folder, { recursive: true })
  await sync([], bridge)
  expect(ids()).toEqual(['a', 'b', 'x', 'y'])
})

test('a failed write is not acknowledged, and the edit arrives later', async () => {
  const { log, ids, sync, browser } = setUp()
  mkdirSync(`${log}.new`, { recursive: true })
  await expect(sync(['a'])).rejects.toThrow(/could not write .* Your edits wait in the browser/)
  expect(browser.outbox).toHaveLength(1)
  rmSync(`${log}.new`, { recursive: true })
  await sync([])
  expect(ids()).toEqual(['a'])
})

test('a newer format is refused and left untouched', () => {
  const { open, log, folder } = setUp()
  mkdirSync(folder, { recursive: true })
  writeFileSync(log, '{"format":2,"more":true}\nanything')
  expect(() => open().put(node('a'))).toThrow(/newer Vibeward \(format 2/)
  expect(() => open().maps.of('shop')).toThrow(/newer Vibeward/)
  expect(readFileSync(log, 'utf8')).toBe('{"format":2,"more":true}\nanything')
})

test('a reader sees the same from a snapshot and the edits after it as from the whole log, damaged or not', () => {
  const { open, folder } = setUp()
  const [a, b] = [node('a', 'apples'), node('b', 'bananas')]
  const bridge = open()
  bridge.put(a, b, node('c', 'cherries'), newMapping('a', 'src/**'))
  bridge.send(specEdits([], { ...specOf([]), goal: 'Sell plums' }))
  saveSnapshot(folder)
  bridge.send([{ base: a, next: { ...a, content: 'apricots' } }, { base: b }])

  const view = () => {
    const map = open().maps.of('shop')
    const found = map.search('apples apricots bananas cherries plums').map(({ id }) => id)
    return [found.sort(), map.heads.get('node', 'a')?.summary, map.heads.governing('src/x.ts').length]
  }
  const expected = [['a', 'c', 'project-goal', 'shop'], 'apricots', 1]
  expect(open().replica.current().snapshotRevision).toBe(5)
  expect(view()).toEqual(expected)
  const snapshot = join(folder, 'snapshot.bin')
  const whole = readFileSync(snapshot)
  for (let at = 0; at < whole.length; at += 31) {
    writeFileSync(snapshot, at % 2 ? Buffer.from(whole).fill(255, at, at + 1) : whole.subarray(0, at))
    expect(view()).toEqual(expected)
  }
})

test('compacting shrinks the log unnoticed by a running reader or a browser', async () => {
  const { open, log, ids, sync, browser } = setUp()
  const [bridge, reader] = [open(), open()]
  await sync(['a'], bridge)
  expect(ids(reader.maps)).toEqual(['a'])
  const large = node('large', 'x'.repeat(5_000_000))
  bridge.put(large)
  bridge.send([{ base: large }, { next: node('b') }])
  bridge.writer.compactIfWasteful()
  expect(statSync(log).size).toBeLessThan(2000)

  await sync(['c'], bridge)
  expect(ids(reader.maps)).toEqual(['a', 'b', 'c'])
  expect(Object.keys(browser.records()).sort()).toEqual(['a', 'b', 'c'])
  expect(bridge.replica.current().revision).toBe(5)
})
