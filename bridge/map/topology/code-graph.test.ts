import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { scratchTree, writeTree } from '../../../e2e/support/scratch-tree'
import { listFiles } from '../files/list-files'
import { CodeGraph } from './code-graph'
import { readCode } from './read-code'

vi.mock('./read-code', { spy: true })

function parsedSinceLastAsked(): string[] {
  const paths = vi.mocked(readCode).mock.calls.map(([, path]) => path)
  vi.mocked(readCode).mockClear()
  return paths
}

async function open(root: string, cache = scratchTree()) {
  parsedSinceLastAsked()
  const graph = new CodeGraph(root, join(cache, 'code.tsv'))
  graph.note(await listFiles(root), [])
  await graph.update()
  return graph
}

function edges(graph: CodeGraph): string[] {
  const { files, imports } = graph.outline()
  return imports.flatMap((targets, from) => targets.map((to) => `${files[from]} > ${files[to]}`))
}

test('an edit parses one file, and new files and manifests mend the imports of others', async () => {
  const root = scratchTree({ 'a.ts': `import './b'; import '@/c'`, 'lib/c.ts': '', 'tsconfig.json': '{}' })
  const graph = await open(root)
  async function change(files: Record<string, string>, relist = false) {
    parsedSinceLastAsked()
    writeTree(root, files)
    graph.note(relist ? await listFiles(root) : undefined, Object.keys(files))
    await graph.update()
    return { parsed: parsedSinceLastAsked(), edges: edges(graph) }
  }
  const before = graph.outline()
  expect(await change({ 'lib/c.ts': 'export const c = 1' })).toEqual({ parsed: ['lib/c.ts'], edges: [] })
  expect(graph.outline()).toBe(before)
  expect(graph.file('lib/c.ts')?.symbols).toEqual([{ name: 'c', kind: 'value', line: 1 }])

  expect(await change({ 'b.ts': '' }, true)).toEqual({ parsed: ['b.ts'], edges: ['a.ts > b.ts'] })
  expect(await change({ 'tsconfig.json': '{"compilerOptions":{"paths":{"@/*":["./lib/*"]}}}' })).toEqual({
    parsed: [],
    edges: ['a.ts > b.ts', 'a.ts > lib/c.ts'],
  })
  rmSync(join(root, 'b.ts'))
  expect(await change({}, true)).toEqual({ parsed: [], edges: ['a.ts > lib/c.ts'] })
})

test('a Go import leads to the file that declares what it uses, also after that moves', async () => {
  const root = scratchTree({
    'go.mod': 'module shop',
    'main.go': 'package main\nimport "shop/db"\nvar pool = db.Open() // not db.Close',
    'db/a.go': 'package db\nfunc Close() {}',
    'db/b.go': 'package db\nfunc Open() {}',
    'db/c.go': 'package db',
  })
  const graph = await open(root)
  expect(edges(graph)).toEqual(['main.go > db/b.go'])
  writeTree(root, { 'db/b.go': 'package db', 'db/c.go': 'package db\nfunc Open() {}' })
  graph.note(undefined, ['db/b.go', 'db/c.go'])
  await graph.update()
  expect(edges(graph)).toEqual(['main.go > db/c.go'])
})

test('a restart parses only what changed; a damaged cache is rebuilt and a newer one left alone', async () => {
  const [root, cache] = [scratchTree({ 'a.py': 'import b', 'b.py': '', 'odd\t"name".py': '' }), scratchTree()]
  const file = join(cache, 'code.tsv')
  ;(await open(root, cache)).save()
  writeTree(root, { 'b.py': 'import a' })
  expect(edges(await open(root, cache))).toEqual(['a.py > b.py', 'b.py > a.py'])
  expect(parsedSinceLastAsked()).toEqual(['b.py'])

  const saved = readFileSync(file, 'utf8')
  for (const damaged of [saved.slice(0, 60), saved.replace('"imports":[{', '"imports":[{{'), '']) {
    writeFileSync(file, damaged)
    expect(edges(await open(root, cache))).toEqual(['a.py > b.py', 'b.py > a.py'])
  }

  const newer = saved.replace('"format":1', '"format":99')
  writeFileSync(file, newer)
  ;(await open(root, cache)).save()
  expect(parsedSinceLastAsked()).toHaveLength(3)
  expect(readFileSync(file, 'utf8')).toBe(newer)
})

test('a cancelled update goes on where it stopped', async () => {
  const names = Array.from({ length: 300 }, (_, at) => `f${at}.ts`)
  const root = scratchTree(Object.fromEntries(names.map((name) => [name, `import './f0';\n`.repeat(30)])))
  const graph = new CodeGraph(root, join(scratchTree(), 'code.tsv'))
  graph.note(await listFiles(root), [])
  parsedSinceLastAsked()
  const cancel = new AbortController()
  await expect(graph.update({ signal: cancel.signal, onProgress: () => cancel.abort() })).rejects.toThrow()
  const first = parsedSinceLastAsked().length
  expect(first).toBeLessThan(300)

  const onProgress = vi.fn()
  await graph.update({ onProgress })
  expect(onProgress).toHaveBeenLastCalledWith(300 - first, 300 - first)
  expect(edges(graph)).toHaveLength(299)
})

test('helpers share the reading, and the file of one that fails is read next time', async () => {
  const root = scratchTree({ 'a.ts': `import './b'`, 'b.ts': `import './c'`, 'c.ts': `import './a'` })
  const graph = new CodeGraph(root, join(scratchTree(), 'code.tsv'))
  graph.note(await listFiles(root), [])
  parsedSinceLastAsked()
  const helpers = [graph.read, () => Promise.reject(new Error('Gone'))]
  await expect(graph.update({ helpers })).rejects.toThrow('Gone')
  expect(parsedSinceLastAsked()).toEqual(['a.ts', 'c.ts'])
  await graph.update()
  expect(parsedSinceLastAsked()).toEqual(['b.ts'])
  expect(edges(graph)).toEqual(['a.ts > b.ts', 'b.ts > c.ts', 'c.ts > a.ts'])
})

test('a file past the limit is listed with the reason', async () => {
  const graph = await open(scratchTree({ 'bundle.js': ';'.repeat(2.5 * 2 ** 20) }))
  expect(graph.outline().unparsed).toEqual([['bundle.js', 'The file is 2.5 MB. The limit is 2 MB.']])
})

test('files that are added one by one, in any order, give the graph that reading them at once does', async () => {
  const root = scratchTree({
    'a.ts': `import './b'; import './c.css'`,
    'b.ts': '',
    'b/index.ts': `import '../a'`,
    'c.css': '',
    'tool/setup.py': '',
    'tool/util/__init__.py': '',
    'run.py': 'import util',
    'Cargo.toml': '[package]\nname = "shop"',
    'src/lib.rs': 'mod cart;',
    'src/cart.rs': '',
  })
  const all = await listFiles(root)
  const atOnce = edges(await open(root))
  expect(atOnce).toHaveLength(5)
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(all, { minLength: all.length }), async (order) => {
      const graph = new CodeGraph(root, join(root, 'no-cache'))
      for (const [at, path] of order.entries()) {
        graph.note(order.slice(0, at + 1).sort(), [path])
        await graph.update()
      }
      expect(edges(graph)).toEqual(atOnce)
    }),
    { seed: 1, numRuns: 40 },
  )
})
