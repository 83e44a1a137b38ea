import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { defaultPermissions } from '#core/permissions/defaults'
import { actionOn, onFile, type Setup } from '#core/permissions/test-project'
import type { ToolCall } from '#core/permissions/types'
import { agentFiles } from '../../agents/backends'
import { namesIn, realPath } from '../../base/paths'
import { diskOf } from './disk'

const root = realpathSync(mkdtempSync(join(tmpdir(), 'vibeward-secrets-')))
afterAll(() => rmSync(root, { recursive: true }))
const env = { PATH: process.env.PATH ?? '', HOME: root }
const git = (line: string) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...line.split(' ')], {
    cwd: root,
    env,
  })
function write(files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), text)
  }
}

git('init -q')
write({ '.gitignore': '.env\n', 'api/.env.production': 'TOKEN=hunter2\n', 'src/a.ts': 'greet(TOKEN)\n' })
git('add -A')
git('commit -qm First')
write({ 'src/b.ts': 'greet()\n', '.env.example': 'TOKEN=\n', 'tools/lint.sh': '' })
git('add -A')
git('commit -qm Second')
write({ '.env': 'TOKEN=hunter2\n', 'tls/server.key': 'MIIE hunter2\n', 'src/a.ts': 'greet(TOKEN, 1)\n' })
write({ 'py/.env/lib/site.py': 'TOKEN\n' })
symlinkSync('.env', join(root, 'settings.txt'))

function action(call: ToolCall | string, setup: Setup = defaultPermissions) {
  const folders = { cwd: root, tree: root, roots: [root], readable: [], scratch: [], agentFiles }
  const place = { ...folders, home: '/home/ann', dataFolder: '/data', realPath, namesIn }
  return actionOn(call, setup, { ...place, disk: diskOf(root, env) })
}
const printed = (command: string) =>
  spawnSync('bash', ['-c', command], { cwd: root, env, encoding: 'utf8' }).stdout
const grep = (input: object): ToolCall => ({ tool: 'Grep', input: { ...input } })

test.each([
  'cat .env',
  'head .e*',
  'cd api && sed -n 1p .env.production',
  'cat < settings.txt',
  'sort tls/*',
  'grep -ri token .',
  'grep -r -e greet -e TOKEN',
  "grep -rE 'greet|hunt' .",
  "grep -rE 'x?hunter' .",
  "grep -rE 'TOKENx+?' .",
  "grep -rE '(greet)?hunter' .",
  "grep -r '.' tls",
  'grep -rv greet api',
  "grep -r --include='*.key' '.' .",
  'git show HEAD:api/.env.production',
  'git show HEAD~1',
  'git log -p --oneline --graph',
  'git log -L1,1:api/.env.production',
  'git blame api/.env.production',
  'git -C api grep TOKEN HEAD',
])('%s prints a secret, and asks', (command) => {
  expect(printed(command)).toContain('hunter2')
  expect(action(command)).toBe('ask')
  expect(action(command, { allow: ['Bash', 'Read(**)'] })).toBe('ask')
  expect(action(command, { allow: ['Read(**/{.env*,*.key})'] })).toBe('allow')
})

test.each([
  'cat .env.example',
  'ls -la .env tls/server.key',
  'test -f .env && wc -l .env',
  'grep -rn TOKEN src py/.env',
  'grep -rn greet .',
  "grep -rnE '\\b(greet|wave)\\(' .",
  "grep -rn --include='*.ts' TOKEN .",
  'git status .env',
  'git diff',
  'git show',
  'git log -p -1',
  'git log --stat -- api/.env.production',
  'git grep greet',
])('%s prints none, and runs', (command) => {
  expect(printed(command)).not.toContain('hunter2')
  expect(action(command)).toBe('allow')
})

test('file tools, searches and writes ask too, unless an entry names the secret', () => {
  const asking = [
    onFile('Read', '.ENV'),
    onFile('Write', '.env'),
    onFile('Edit', 'tls/server.key'),
    onFile('mcp__vibing-nvim__nvim_get_buffer', 'settings.txt'),
    grep({ pattern: 'TOKEN' }),
    'rg MIIE',
    'rg --hidden TOKEN api',
  ]
  expect(asking.filter((call) => action(call) !== 'ask')).toEqual([])
  const running = [
    grep({ pattern: 'TOKEN', glob: '*.{ts,js}' }),
    { tool: 'Glob', input: { pattern: '**/.env*' } },
    'rg TOKEN api src',
    'rg --files --hidden',
  ]
  expect(running.filter((call) => action(call) !== 'allow')).toEqual([])
  expect(action('cp .env.example .env', { allow: ['Bash'] })).toBe('ask')
  expect(action(onFile('Write', '.env'), { allow: ['Edit', 'Read(.env)'] })).toBe('ask')
  expect(action(onFile('Write', '.env'), { allow: ['Edit(.env)'] })).toBe('allow')
  expect(action('cat .env', { mode: 'bypassPermissions' })).toBe('allow')
})

test('a diff asks once a tracked secret has changed', () => {
  write({ 'api/.env.production': 'TOKEN=hunter3\n' })
  expect(['git diff', 'git status -vv', 'git diff -- src'].map((each) => action(each))).toEqual([
    'ask',
    'ask',
    'allow',
  ])
})

test('a git hook is protected wherever it lies', () => {
  const edits = () => ['tools/lint.sh', 'hooks/pre-push'].map((path) => action(onFile('Write', path)))
  expect(edits()).toEqual(['allow', 'allow'])
  mkdirSync(join(root, '.git/hooks'), { recursive: true })
  symlinkSync('../../tools/lint.sh', join(root, '.git/hooks/pre-commit'))
  expect(edits()).toEqual(['ask', 'allow'])
  git('config core.hooksPath hooks')
  expect(edits()).toEqual(['allow', 'ask'])
})
