import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import type { Check } from '#core/map/records'
import { scratchTree } from '../../../e2e/support/scratch-tree'
import { Checker } from './checker'
import { scanOnCores } from './scan-on-cores'
import { withinTimeLimit } from './time-limit'

const ruleWith = (...checks: Check[]) => [{ id: 'rule', name: 'Rule', globs: ['**'], checks }]
const checker = new Checker(async () => [])

async function scan(check: Check, files: Record<string, string | Uint8Array>) {
  const root = mkdtempSync(join(tmpdir(), 'checker-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), content)
  }
  const { violations, failures } = await checker.scan(root, ruleWith(check), Object.keys(files))
  return {
    found: violations.map(({ path, line }) => `${path}:${line}`),
    unread: failures.map(({ path, reason }) => `${path}: ${reason}`),
  }
}

test.each([
  [
    'console.log($$$)',
    'a.ts',
    '// console.log(1)\n"console.log(2)"\nconsole\n  . log (3, /* 😀 */ 4)\nconsole.log()',
    [3, 5],
  ],
  ['console.log($$$)', 'a.jsx', '"😀😀"; <a b={console.log(1)}>console.log(2)</a>\nmy.console.logs(3)', [1]],
  ['$A as any', 'a.ts', 'a as unknown\nf(b as any)\nlet c: any', [2]],
  ['new Promise($$$)', 'a.js', 'new Set()\nnew\tPromise(f)', [2]],
  ['console.log($$$)', 'a.js', 'console // for now\n.log(1)', [1]],
  ['os.system($$$)', 'a.py', '(os # unsafe\n  .system(a))', [2]],
  ['any', 'a.ts', 'let many = 1 // any\nlet c: any[]', [2]],
  ['debugger', 'a.js', 'x.debugger\ndebugger;', [2]],
  ['$A == $A', 'a.js', 'a == b\nc.d == c.d\na === a', [2]],
  ["require('fs')", 'a.cjs', 'require("fs")\nrequire(\'fs\')\nrequire("os", fs)', [1, 2]],
  ['catch ($E) {}', 'a.js', 'try {} catch (e) { log(e) }\ntry { a() } catch (e) {}', [2]],
  ['class $A extends Base { $$$ }', 'a.ts', 'class A {}\nclass B extends Base { x = 1 }', [2]],
  ['print($$$)', 'a.py', '# print(1)\nx.print(2)\nif a:\n    print("a", end="")', [4]],
  ['except: $$$', 'a.py', 'try: a()\nexcept E: pass\nexcept:\n    pass', [3]],
  [
    'fmt.Println($$$)',
    'a.go',
    'package a\nfunc f() {\n\tfmt.Println(1)\n\tfmt.Println(1, 2)\n\tfmt.Print(3)\n}',
    [3, 4],
  ],
  [
    '$A.unwrap()',
    'a.rs',
    'fn f() {\n  a.unwrap_or(1);\n  b\n    .c()\n    .unwrap()\n    .unwrap();\n}',
    [5, 6],
  ],
  ['unsafe { $$$ }', 'a.rs', 'unsafe fn f() {\n  unsafe { a(); b() }\n}', [2]],
  [
    'System.out.println($$$)',
    'A.java',
    'class A { void f() {\n System.out.println("a");\n System.err.println(out); } }',
    [2],
  ],
  ['$A as any', 'a.go', 'package a // as any', []],
  [
    'log($$$)',
    'a.vue',
    `<p>😀 it's log(1)</p>\n<!-- <script>log(2)</script> -->\n<script setup generic="T extends A<B>">\nlog(4)\n</script>\nlog(6)`,
    [4],
  ],
  ['log($$$)', 'a.svelte', '<script module>log(1)</script>\nlog(2)\n<script lang="ts">\r\nlog(<T>4)', [1, 4]],
  [
    'log($$$)',
    'a.astro',
    '---\nlog("<script>")\n---\n<script src="a" />log(4)\n<script type="application/ld+json">log(5)</script>\n<script>log(6)</script>',
    [2, 6],
  ],
])('the code %s in %s', async (pattern, path, code, lines) => {
  expect(await scan({ kind: 'code', pattern }, { [path]: code, 'notes.md': code })).toEqual({
    found: lines.map((line) => `${path}:${line}`),
    unread: [],
  })
})

test("an import is found in a component's script, and not in its text", async () => {
  const files = { 'a.vue': `<p>import 'lodash'</p>\n<script>\nimport _ from 'lodash'\n</script>` }
  expect(await scan({ kind: 'import', pattern: 'lodash' }, files)).toEqual({ found: ['a.vue:3'], unread: [] })
})

test('a pattern that is no code is reported where it could have matched', async () => {
  const { unread } = await scan({ kind: 'code', pattern: 'console.log(' }, { 'a.ts': 'console.log(1)' })
  expect(unread).toEqual([expect.stringContaining('a.ts: The pattern is not one whole piece of code')])
})

test('forbidden code may be laid out anew, and not added', async () => {
  const judge = async (after: string) => {
    const rules = ruleWith({ kind: 'code', pattern: 'log($$$)' })
    const { violations } = await checker.judge('/', rules, [{ path: 'a.ts', before: 'log(1, 2)', after }])
    return violations.map(({ line }) => line)
  }
  expect([await judge('\nlog(\n  1,\n  2,\n)'), await judge('log(3)\nlog(1, 2)')]).toEqual([[], [1]])
})

test('a text is read however it was saved, or else reported', async () => {
  const text = 'Write-Host "é"\r\nInvoke-Expression $x\r\n'
  const wide = Buffer.from(`\uFEFF${text}`, 'utf16le')
  const files = {
    little: wide,
    big: Buffer.from(wide).swap16(),
    latin: Buffer.from(text, 'latin1'),
    nul: `\0${text}`,
    unmarked: wide.subarray(2),
    utf32: Buffer.from(Uint32Array.from(`\uFEFF${text}`, (sign) => sign.charCodeAt(0)).buffer),
    huge: text.repeat(300_000),
    image: Buffer.concat([Buffer.from([0x89, 0x50, 0, 0, 1, 2]), Buffer.from(text)]),
    video: Buffer.alloc(11_000_000, Buffer.from([0, 1, 2, 0xff])),
  }
  expect(await scan({ kind: 'text', pattern: 'Invoke-Expression' }, files)).toEqual({
    found: ['little:2', 'big:2', 'latin:2', 'nul:2'],
    unread: [/^unmarked: .*UTF-16/, /^utf32: .*UTF-32/, /^huge: It is over 10 MB/].map((each) =>
      expect.stringMatching(each),
    ),
  })
  expect(await scan({ kind: 'text', pattern: 'é' }, { little: wide, latin: files.latin })).toEqual({
    found: ['little:1'],
    unread: [expect.stringContaining('latin: It is not UTF-8')],
  })
})

test('a pattern that never ends is the only one given up', async () => {
  const patterns = ['^a', '(a+)+$', 'b$'].map((pattern): Check => ({ kind: 'regex', pattern }))
  const changes = [{ path: 'a', after: `${'a'.repeat(60)}b` }]
  const { violations, failures } = await checker.judge('/', ruleWith(...patterns), changes)
  expect([violations, failures].map((all) => all.map(({ check }) => check.pattern))).toEqual([
    ['^a', 'b$'],
    ['(a+)+$'],
  ])
})

test('time that a pattern spends waiting for the processor does not count against it', () => {
  const wait = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 550)
  expect(withinTimeLimit(wait)).toBe('timed-out')
})

test('files that are shared out among processes are each checked once', async () => {
  const paths = Array.from({ length: 1400 }, (_, at) => `${at}.js`)
  const root = scratchTree(Object.fromEntries(paths.slice(0, 5).map((path) => [path, 'debugger'])))
  const { violations } = await scanOnCores(root, ruleWith({ kind: 'code', pattern: 'debugger' }), paths, 2)
  expect(violations.map(({ path }) => path).sort()).toEqual(paths.slice(0, 5))
})
