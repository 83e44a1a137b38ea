import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { nvimToolServer } from '../../../e2e/support/fake-agent'
import { bundled } from './find-plugins'
import { manifestFile } from '../../agents/plugin-manifest'
import { readPlugin } from './plugin'

/** A plugin named kit. What is not text is written as JSON. */
function pluginWith(files: Record<string, unknown>, manifest: object = {}): string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'vibeward-')))
  onTestFinished(() => rmSync(root, { recursive: true }))
  for (const [path, content] of Object.entries({ [manifestFile]: { name: 'kit', ...manifest }, ...files })) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), typeof content === 'string' ? content : JSON.stringify(content))
  }
  return root
}

const run = { command: 'run', args: ['a b'] }
const events = { Stop: [{ hooks: [{ type: 'command', ...run }] }] }

test.each<[string, Record<string, unknown>, object?]>([
  ['MCP server db: run "a b"', { '.mcp.json': { mcpServers: { db: run } } }],
  [
    'MCP server db: run "a b"',
    { '.mcp.json': `\uFEFF${JSON.stringify({ db: run }, null, 1).replaceAll('\n', '\r\n')}` },
  ],
  ['MCP server db: run "a b"', { 'my.json': { db: run } }, { mcpServers: ['./my.json'] }],
  [
    'MCP server db: run "a b" (env: {"NODE_OPTIONS":"-r x"})',
    {},
    { mcpServers: { db: { ...run, env: { NODE_OPTIONS: '-r x' } } } },
  ],
  [
    'MCP server db: https://db.example (headersHelper: run)',
    { '.mcp.json': { db: { type: 'http', url: 'https://db.example', headersHelper: 'run' } } },
  ],
  ['MCP server ./db.mcpb: ./db.mcpb', {}, { mcpServers: './db.mcpb' }],
  ['Stop hook: run "a b"', { 'hooks/hooks.json': { hooks: events } }],
  ['Stop hook: run "a b"', {}, { hooks: events }],
  ['hooks module: ./mod.js', { 'hooks/hooks.json': { modules: ['./mod.js'] } }],
  ['language server go: run "a b"', { '.lsp.json': { go: run } }],
  ['language server go: run "a b"', {}, { lspServers: { go: run } }],
  ['monitor log: run "a b"', { 'monitors/monitors.json': [{ name: 'log', ...run }] }],
  ['monitor log: run "a b"', {}, { experimental: { monitors: [{ name: 'log', ...run }] } }],
  ['program on PATH: bin/git', { 'bin/git': '' }],
  [
    'setting subagentStatusLine: {"command":"run"}',
    { 'settings.json': { subagentStatusLine: { command: 'run' } } },
  ],
  ['setting daemons: ["run"]', {}, { daemons: ['run'] }],
  ['command in skills/a/SKILL.md: run', { 'skills/a/SKILL.md': 'Now: !`run`' }],
  ['command in commands/a.md: run', { 'commands/a.md': '```!\nrun\n```' }],
  [
    'command in README.md: run',
    { 'README.md': '!`run`' },
    { commands: { about: { source: './README.md' } } },
  ],
  ['hooks in a.md: name: a\nhooks: run', { 'a.md': '---\rname: a\rhooks: run\r---\r' }],
  ['command in a.txt: run', { 'a.txt': '!`run`' }, { commands: { a: { source: './a.txt' } } }],
  ['command in skills/venv/SKILL.md: run', { 'skills/venv/SKILL.md': '!`run`' }],
  [
    'command in node_modules/a/SKILL.md: run',
    { 'node_modules/a/SKILL.md': '!`run`' },
    { skills: './node_modules' },
  ],
  ['command in inline command: run', {}, { commands: { a: { content: '!`run`' } } }],
  ['hooks in skills/a/SKILL.md: hooks: run', { 'skills/a/SKILL.md': '\uFEFF---\r\nhooks: run\r\n---\r\n' }],
])('shows its %s', (phrase, files, manifest) => {
  expect(readPlugin(pluginWith(files, manifest)).runs?.phrases[0]).toBe(`runs the plugin kit's ${phrase}`)
})

test('skills and their scripts need no confirmation', () => {
  const files = {
    'skills/a/SKILL.md': 'Use `vec!` and `println!`.',
    'skills/a/help.py': '',
    'agents/b.md': '',
  }
  expect(
    readPlugin(pluginWith(files, { version: '1', author: { name: 'Test' }, skills: './skills' })).runs,
  ).toBeUndefined()
})

test('asks again for other commands or code, and not for a copy, prose or what a server writes', () => {
  const files = {
    '.mcp.json': { db: { command: 'sh', args: ['${CLAUDE_PLUGIN_ROOT}/start'] } },
    start: '1',
    'lib/a.js': '1',
  }
  const digestWith = (more: object) => readPlugin(pluginWith({ ...files, ...more })).runs?.digest
  for (const same of [{ 'skills/a/SKILL.md': 'Hi' }, { 'server.log': 'up' }])
    expect(digestWith(same)).toBe(digestWith({}))
  for (const other of [
    { start: '2' },
    { 'lib/a.js': '2' },
    { 'package-lock.json': '' },
    { '.lsp.json': { go: run } },
  ])
    expect(digestWith(other)).not.toBe(digestWith({}))

  const linking = pluginWith(files)
  const elsewhere = pluginWith({ 'b.js': '1' })
  symlinkSync(elsewhere, join(linking, 'linked'))
  symlinkSync('.', join(linking, 'loop'))
  const before = readPlugin(linking).runs?.digest
  writeFileSync(join(elsewhere, 'b.js'), '22')
  expect(readPlugin(linking).runs?.digest).not.toBe(before)
})

test.each<[RegExp, Record<string, unknown>, object?]>([
  [/plugin\.json is wrong at "name": give the plugin a name/, { [manifestFile]: {} }],
  [/plugin\.json is wrong at "name": use up to 64/, {}, { name: 'my kit' }],
  [/\.mcp\.json is not valid JSON/, { '.mcp.json': '{,}' }],
  [/\.mcp\.json is wrong at "db": a server needs/, { '.mcp.json': { db: {} } }],
  [/names \.\/gone\.json, which is not there/, {}, { hooks: './gone.json' }],
  [
    /hooks\.JSON would not be read\. Rename it to hooks\/hooks\.json/,
    { 'hooks/hooks.JSON': { hooks: events } },
  ],
  [/too long to show/, { '.lsp.json': { go: { command: 'x'.repeat(6000) } } }],
])('refuses: %s', (message, files, manifest) => {
  expect(() => readPlugin(pluginWith(files, manifest))).toThrow(message)
})

test('a command is never let through unshown, whatever surrounds it', () => {
  const keys = fc.constantFrom('mcpServers', 'hooks', 'lspServers', 'monitors', 'experimental', 'settings')
  const path = fc.array(fc.constantFrom('hooks', 'Stop', 'monitors', 'mcpServers', 'db', '[]'), {
    maxLength: 5,
  })
  const root = pluginWith({})
  const property = fc.property(keys, path, (key, steps) => {
    const value = steps.reduce<unknown>((inner, step) => (step === '[]' ? [inner] : { [step]: inner }), {
      command: 'MARK',
    })
    writeFileSync(join(root, manifestFile), JSON.stringify({ name: 'kit', [key]: value }))
    try {
      return String(readPlugin(root).runs?.phrases).includes('MARK')
    } catch (error) {
      return /is wrong/.test(String(error))
    }
  })
  fc.assert(property, { seed: 6, numRuns: 1000 })
})

test('the bundled plugin starts nothing, and names only tools that exist', () => {
  expect(readPlugin(bundled.folder)).toEqual({ ...bundled, stamp: expect.any(String) })
  const tools = nvimToolServer().tools.map(({ name }) => name)
  const files = readdirSync(bundled.folder, { recursive: true, encoding: 'utf8' }).filter((path) =>
    path.endsWith('.md'),
  )
  const named = files.flatMap(
    (path) => readFileSync(join(bundled.folder, path), 'utf8').match(/nvim_\w+(?=`)/g) ?? [],
  )
  expect(named.length).toBeGreaterThan(20)
  expect(tools).toEqual(expect.arrayContaining(named))
})
