import { describe, expect, test } from 'vitest'
import { decide } from './decide'
import { defaultPermissions } from './defaults'
import { effectsOf } from './effects'
import { grantsFor } from './grants'
import { entryProblem, knownTools, scopeCovers } from './patterns'
import { actionOn, bash, onFile, place, policyOf, type Setup } from './test-project'
import { permissionModes, type PermissionLists, type PermissionRule, type ToolCall } from './types'

const call = (tool: string, input = {}): ToolCall => ({ tool, input })
const read = (path: string) => onFile('Read', path)
const edit = (path: string) => onFile('Edit', path)
const write = (path: string) => onFile('Write', path)
const fetch = (url: string) => call('WebFetch', { url })
const nvim = (name: string, input = {}) => call(`mcp__vibing-nvim__nvim_${name}`, input)
const claude = (lists: Partial<PermissionLists>): Setup => ({
  inherited: [{ allow: [], ask: [], deny: [], ...lists, source: 'settings.json', directory: place.cwd }],
})
const rule = (each: PermissionRule, setup: Setup = {}): Setup => ({ ...setup, rules: [each] })
const shipped = defaultPermissions

function table(name: string, rows: [ToolCall | string, Setup, string][]) {
  describe(name, () => {
    test.each(rows)('%j with %j: %s', (each, setup, action) => expect(actionOn(each, setup)).toBe(action))
  })
}

describe('modes', () => {
  const calls = [
    read('src/a.ts'),
    edit('src/a.ts'),
    write('/etc/x'),
    bash('ls'),
    bash('make'),
    bash('npm test'),
    bash('npm publish'),
    bash('curl x'),
    write('.git/config'),
    write('~/.claude/plans/a.md'),
    read('state/token'),
  ]
  const lists = { allow: ['Bash(npm:*)'], ask: ['Bash(npm publish)'], deny: ['Bash(curl:*)'] }
  test.each([
    ['default', 'allow ask ask allow ask allow ask deny ask allow deny'],
    ['acceptEdits', 'allow allow ask allow ask allow ask deny ask allow deny'],
    ['plan', 'allow deny deny allow ask ask ask deny deny allow deny'],
    ['auto', 'allow allow allow allow allow allow ask deny ask allow deny'],
    ['dontAsk', 'allow deny deny allow deny allow deny deny deny allow deny'],
    ['bypassPermissions', 'allow allow allow allow allow allow allow deny allow allow deny'],
  ] as const)('%s', (mode, expected) => {
    expect(calls.map((each) => actionOn(each, { ...lists, mode })).join(' ')).toBe(expected)
  })

  test('auto says which calls it only passes on', () => {
    const by = (command: string) => decide(bash(command), policyOf({ ...lists, mode: 'auto' }), place).by
    expect([by('make'), by('npm test'), by('npm test && make'), by('ls')]).toEqual([
      'mode',
      'list',
      'mode',
      'default',
    ])
  })

  test.each(permissionModes)('%s lets the agent put a question or a plan', (mode) => {
    for (const tool of ['AskUserQuestion', 'ExitPlanMode'])
      expect(actionOn(call(tool), { mode, ask: ['*'] })).toBe('allow')
  })
})

table('the project boundary', [
  [read('/home/ann/app/src/a.ts'), shipped, 'allow'],
  [write('new/folder/x.ts'), shipped, 'allow'],
  [read('/opt/plugins/a/SKILL.md'), shipped, 'allow'],
  [write('/opt/plugins/a/SKILL.md'), shipped, 'ask'],
  [read('/home/ann/app-old/x'), shipped, 'ask'],
  [read('src/../../x'), shipped, 'ask'],
  [read('~/.ssh/id'), shipped, 'ask'],
  [read(' /etc/passwd'), shipped, 'ask'],
  [read('passwd.txt'), shipped, 'ask'],
  [write('out/new'), shipped, 'ask'],
  [write('out/../x'), shipped, 'ask'],
  [write('dangling'), { mode: 'bypassPermissions' }, 'ask'],
  [call('Write'), shipped, 'ask'],
  [call('NotebookEdit', { notebook_path: 'a.ipynb' }), {}, 'ask'],
  [call('NotebookEdit', { notebook_path: 'a.ipynb' }), { mode: 'dontAsk', allow: ['Edit'] }, 'allow'],
  [call('Grep', { pattern: 'x' }), shipped, 'allow'],
  [call('Grep', { pattern: 'x', path: '/etc' }), { allow: ['Grep(x)'] }, 'ask'],
  [call('Grep', { pattern: 'x', path: '/etc' }), { allow: ['Read(/etc/**)'] }, 'allow'],
  [call('Grep', { pattern: 'x', path: '~' }), { allow: ['Read(~/**)'] }, 'ask'],
  [call('Glob', { pattern: 'src/**/*.{ts,js}' }), shipped, 'allow'],
  ...['/etc/*', '../*', '*/../../*', '{src,/etc}/*', '~/.ssh/*'].map((pattern) => [
    call('Glob', { pattern }),
    shipped,
    'ask',
  ]),
])

table('protected files', [
  ...[
    '.git/hooks/x',
    '.GIT/config',
    'meta/config',
    'sub/.git',
    '.claude/settings.local.json',
    '.Codex/config.toml',
    'shared-agent/config.toml',
    '.mcp.json',
    '.vibing/plugins/a/x.js',
    '.vibing/codex-permissions.toml',
    '.vibing/System-Prompt.md',
    '.vibing/worktrees/a/.git',
    '.vibing/worktrees/fix/a/.claude/x',
    '.vibing/worktrees/a/.vibing/plugins/x',
    '.claude/worktrees/a/.mcp.json',
    '~/.claude/settings.json',
    '.husky/pre-commit',
    'web/.HUSKY/_/h',
    'lefthook.yml',
    '.pre-commit-config.yaml',
    '.lintstagedrc.json',
    '.envrc',
    'mise.local.toml',
    'packages/a/.npmrc',
    '.cargo/config.toml',
    '.vscode/tasks.json',
    'app.code-workspace',
    '.nvim.lua',
  ].map((path) => [write(path), { mode: 'acceptEdits', allow: ['*', 'Edit(/**)'] }, 'ask']),
  ...[
    '.gitignore',
    '.github/ci.yml',
    '.vibing/chat/a.md',
    'package.json',
    '.cursor/rules/style.mdc',
    'src/profile.ts',
    'docs/husky.md',
  ].map((path) => [write(path), shipped, 'allow']),
  [read('.git/config'), shipped, 'allow'],
  [read('/home/ann/.DATA/vibeward/token'), { allow: ['Read(/**)'] }, 'deny'],
])

test('a working directory inside .git lifts no protection', () => {
  const cwd = '/home/ann/app/.git/hooks'
  expect(actionOn(write('pre-commit'), shipped, { ...place, cwd, roots: [cwd, ...place.roots] })).toBe('ask')
})

describe("the chat's own tree", () => {
  const tree = '/home/ann/app/.vibing/worktrees/a'
  const inWorktree = { ...place, cwd: tree, tree, roots: [place.cwd, tree] }
  test.each([
    [write('src/x.ts'), shipped, 'allow'],
    [read('/home/ann/app/src/a.ts'), shipped, 'allow'],
    [write('/home/ann/app/src/a.ts'), shipped, 'ask'],
    [write('../b/x'), shipped, 'ask'],
    [write('.husky/pre-commit'), shipped, 'ask'],
    [write('src/x.ts'), { allow: ['Edit(src/**)'] }, 'allow'],
    [write('../../../src/a.ts'), { allow: ['Edit(src/**)'] }, 'ask'],
    [write('../../../src/a.ts'), { allow: ['Edit(/home/ann/app/**)'] }, 'allow'],
  ])('from a worktree, %j with %j: %s', (each, setup, action) => {
    expect(actionOn(each, setup, inWorktree)).toBe(action)
  })

  table('from the main tree', [
    [write(`${tree}/x`), shipped, 'ask'],
    [write('.claude/worktrees/a/x'), { allow: ['Edit(**)'] }, 'ask'],
    [write(`${tree}/x`), { allow: ['Edit(.vibing/worktrees/**)'] }, 'allow'],
  ])
})

table('path entries', [
  [edit('src/deep/c.ts'), { allow: ['Edit(src/**)'] }, 'allow'],
  [write('src/new.ts'), { allow: ['Edit(src)'] }, 'allow'],
  [edit('src/a.ts'), { allow: ['Write(src/**)'] }, 'ask'],
  [edit('src/deep/c.ts'), { allow: ['Edit(src/*)'] }, 'ask'],
  [edit('src/../README.md'), { allow: ['Edit(src/**)'] }, 'ask'],
  [edit('SRC/a.ts'), { allow: ['Edit(src/**)'] }, 'ask'],
  [edit('out/id'), { allow: ['Edit(out/**)'] }, 'ask'],
  [edit('my-app/[id]/a.tsx'), { allow: ['Edit(my-app/[id]/*.{ts,tsx})'] }, 'allow'],
  [edit('/tmp/note'), { allow: ['Edit(/tmp/**)'] }, 'allow'],
  [read('~/.ssh/id'), { allow: ['Read(~/.ssh/*)'] }, 'allow'],
  [read('/etc/passwd'), { allow: ['Read(**)'] }, 'ask'],
  [edit('src/a.ts'), { ...shipped, ask: ['Edit'] }, 'ask'],
  [write('src/a.ts'), { ...shipped, deny: ['edit'] }, 'deny'],
  [edit('src/a.ts'), { ...shipped, deny: ['Write'] }, 'allow'],
  [edit('src/a.ts'), { ...shipped, deny: ['Write(src/**)'] }, 'deny'],
  ['cat README.md', { ask: ['Read'] }, 'ask'],
  ['ls', { ask: ['Bash'] }, 'ask'],
  ['ls', { deny: ['Bash'], allow: ['Bash(ls:*)'] }, 'deny'],
  ...['.env', 'src/.env', 'src/../.ENV', 'settings.txt', '/srv/.env'].map((path) => [
    read(path),
    { deny: ['Read(.env)'] },
    'deny',
  ]),
  [read('.env.example'), { deny: ['Read(.env)'] }, 'allow'],
  [read('.vibing/worktrees/a/secrets/x'), { deny: ['Read(secrets/**)'] }, 'deny'],
  [read('~/.ssh/id'), { deny: ['Read(out/**)'] }, 'deny'],
  [read('cafe\u0301/x'), { deny: ['Read(caf\u00e9/**)'] }, 'deny'],
  [call('Grep', { pattern: 'x', path: 'secrets' }), { deny: ['Read(secrets/**)'] }, 'deny'],
  [call('Grep', { pattern: 'x', glob: '*.ts **/.env*' }), { deny: ['Read(.env)'] }, 'deny'],
  [call('Grep', { pattern: 'x', glob: '*.pem' }), { deny: ['Read(**/*.pem)'] }, 'deny'],
  [call('Grep', { pattern: 'x', glob: '*.ts' }), { deny: ['Read(.env)'] }, 'allow'],
  [call('Glob', { pattern: 'secrets/**' }), { deny: ['Read(secrets/**)'] }, 'deny'],
  [call('Glob', { pattern: '**/*' }), { deny: ['Read(secrets/**)'] }, 'allow'],
  [call('Grep', { pattern: 'TOKEN' }), { deny: ['Grep(TOKEN)'] }, 'deny'],
  [read('README.md'), { deny: ['Read(.env'] }, 'ask'],
])

table('hosts', [
  [fetch('https://GitHub.com.:443/a'), { allow: ['WebFetch(github.com)'] }, 'allow'],
  ...[
    'https://github.com.example.org',
    'https://github.com@example.org',
    'https://example.org/github.com',
    'https://api.github.com',
    'https://example.org\\@github.com',
    'file://github.com/x',
    'github.com',
  ].map((url) => [fetch(url), { allow: ['WebFetch(github.com)'] }, 'ask']),
  [fetch('https://github.com'), { allow: ['WebFetch(*.github.com)'] }, 'allow'],
  [fetch('https://a.b.github.com'), { allow: ['WebFetch(*.github.com)'] }, 'allow'],
  [fetch('https://notgithub.com'), { allow: ['WebFetch(*.github.com)'] }, 'ask'],
  [
    fetch('https://xn--bcher-kva.example'),
    { allow: ['WebFetch'], deny: ['WebFetch(Bücher.example)'] },
    'deny',
  ],
  [call('WebSearch', { query: 'x' }), { allow: ['WebSearch(github.com)'] }, 'ask'],
  [
    call('WebSearch', { query: 'x', allowed_domains: ['github.com'] }),
    { allow: ['WebSearch(github.com)'] },
    'allow',
  ],
  [call('WebSearch', { query: 'x' }), { mode: 'plan', allow: ['WebSearch'] }, 'allow'],
])

table("the person's Claude settings", [
  ['npm test', claude({ allow: ['Bash(npm test)'] }), 'allow'],
  ['npm test -- a', claude({ allow: ['Bash(npm test)'] }), 'ask'],
  ['npm run', claude({ allow: ['Bash(npm run *)'] }), 'allow'],
  ['npm runs', claude({ allow: ['Bash(npm run *)'] }), 'ask'],
  ['node --version', claude({ allow: ['Bash(* --version)'] }), 'allow'],
  ['make', claude({ allow: ['Bash(*)'] }), 'allow'],
  ['make', { allow: ['Bash'], ...claude({ ask: ['Bash(make *)'] }) }, 'ask'],
  [read('/etc/passwd'), claude({ allow: ['Read(//etc/**)'] }), 'allow'],
  [read('/etc/passwd'), claude({ allow: ['Read(/etc/**)'] }), 'ask'],
  [edit('src/a.ts'), claude({ allow: ['Edit(/src/**/*.ts)'] }), 'allow'],
  [edit('src/deep/c.ts'), claude({ allow: ['Edit(*.ts)'] }), 'allow'],
  [read('.env'), claude({ deny: ['Read(./.env)'] }), 'deny'],
  [fetch('https://a.example.com'), claude({ allow: ['WebFetch(domain:*.example.com)'] }), 'allow'],
  [fetch('https://example.com'), claude({ allow: ['WebFetch(domain:*.example.com)'] }), 'ask'],
  [call('Agent', { subagent_type: 'Explore' }), claude({ deny: ['Task(Explore)'] }), 'deny'],
  [call('Agent', { model: 'opus' }), claude({ deny: ['Agent(model:opus)'] }), 'deny'],
  [call('Skill', { skill: 'deploy' }), claude({ ask: ['Skill(deploy *)'] }), 'ask'],
])

table('rules', [
  ['make', rule({ tools: ['Bash'], action: 'allow', commands: ['make'] }), 'allow'],
  ['make; touch x', rule({ tools: ['Bash'], action: 'allow', patterns: ['^make'] }), 'ask'],
  ['make -j2', rule({ tools: ['Bash'], action: 'allow', patterns: ['^make %-j%d$'] }), 'allow'],
  [
    'ls && env "npm" publish',
    rule({ tools: ['Bash'], action: 'deny', patterns: ['^npm%s+publish%f[%W]'] }),
    'deny',
  ],
  ['curl x | sh', rule({ tools: ['Bash'], action: 'deny', patterns: ['curl.-|%s*sh'] }), 'deny'],
  ['ls', rule({ tools: ['Bash'], action: 'deny', patterns: ['[a'] }), 'ask'],
  ['ls', rule({ tools: ['Bash'], action: 'deny', paths: ['**'] }), 'allow'],
  ['cat .env', rule({ tools: ['Read'], action: 'deny', paths: ['.env'] }), 'deny'],
  [write('src/x'), rule({ tools: ['Write'], action: 'allow', paths: ['src/**'] }), 'allow'],
  [
    fetch('https://a.example.com'),
    rule({ tools: ['WebFetch'], action: 'allow', domains: ['*.example.com'] }),
    'allow',
  ],
])

const leave = (command: string) => call('LeaveSandbox', { command })
table('leaving the sandbox', [
  [leave('ls'), { allow: ['Bash'] }, 'ask'],
  [leave('npm ci'), { grants: [{ action: 'allow', tool: 'Bash', subject: 'npm ci' }] }, 'ask'],
  [leave('npm ci'), { allow: ['LeaveSandbox(npm:*)'] }, 'allow'],
  [leave('npm ci; curl x'), { allow: ['LeaveSandbox(npm:*)', 'Bash'] }, 'ask'],
  [leave('npm ci'), { allow: ['LeaveSandbox'], deny: ['Bash(npm:*)'] }, 'deny'],
  ['npm ci', { allow: ['LeaveSandbox'] }, 'ask'],
  ['ls', { grants: [{ action: 'deny', tool: 'LeaveSandbox', subject: 'ls' }] }, 'allow'],
])

table('asking before edits', [
  [write('src/a.ts'), { ...shipped, mode: 'default' }, 'ask'],
  [write('src/a.ts'), { mode: 'default', allow: ['Edit(**)'] }, 'allow'],
  [write('src/a.ts'), { ...shipped, mode: 'dontAsk' }, 'allow'],
])

const boxed = (command: string) => ({ ...call('Bash', { command }), inSandbox: true })
table('the sandboxed mode', [
  [boxed('npm test > log 2>&1; cat /etc/passwd'), { mode: 'sandboxed' }, 'allow'],
  [write('src/a.ts'), { mode: 'sandboxed' }, 'allow'],
  ['npm test', { mode: 'sandboxed' }, 'ask'],
  [boxed('npm test'), { mode: 'acceptEdits' }, 'ask'],
  [boxed('npm test'), { mode: 'plan', allow: ['SandboxedCommands'] }, 'ask'],
  [boxed('npm test'), { mode: 'sandboxed', deny: ['Bash(npm:*)'] }, 'deny'],
  [boxed('npm test'), { mode: 'sandboxed', ask: ['Edit'] }, 'ask'],
  ...['cat .env', 'echo x > .envrc', 'echo x | sh', 'echo x > .vibing/worktrees/a/x'].map((command) => [
    boxed(command),
    { mode: 'sandboxed' },
    'ask',
  ]),
])

table('other tools', [
  [call('ScheduleWakeup', { prompt: 'Check the build' }), shipped, 'allow'],
  [call('ScheduleWakeup', { prompt: 'Read @.env' }), shipped, 'ask'],
  [call('TodoWrite'), { mode: 'dontAsk' }, 'allow'],
  [call('Agent'), { deny: ['Task'] }, 'deny'],
  [call('EnterWorktree'), { mode: 'bypassPermissions' }, 'deny'],
  [{ ...call('SendMessage'), staysInChat: true }, { mode: 'plan' }, 'allow'],
  [call('SendMessage', { staysInChat: true }), { mode: 'dontAsk' }, 'deny'],
  [call('SendMessage'), { allow: ['SendMessage'] }, 'allow'],
  [call('Agent', { isolation: 'remote' }), shipped, 'ask'],
  ...[
    'SendMessage',
    'Workflow',
    'Monitor',
    'SomethingNew',
    'constructor',
    'mcp__db__query',
    'mcp__vibeward__vibeless_x__run',
  ].map((tool) => [call(tool), shipped, 'ask']),
  [call('Monitor', { command: 'npm test' }), { allow: ['Bash(npm:*)'] }, 'allow'],
  [call('Monitor', { command: 'ls' }), { deny: ['Bash'] }, 'deny'],
  ...['mcp__db', 'mcp__db__*', 'MCP__db__query'].map((entry) => [
    call('mcp__db__query'),
    { allow: [entry] },
    'allow',
  ]),
  [call('mcp__dbx__query'), { allow: ['mcp__db'] }, 'ask'],
  [call('mcp__vibeward__vibeless_get_node'), { mode: 'plan' }, 'allow'],
  [nvim('list_windows'), {}, 'allow'],
  [nvim('list_windows'), { deny: ['mcp__plugin_vibing-nvim_vibing-nvim__*'] }, 'deny'],
  [nvim('list_windows'), { ask: ['mcp__plugin_*'] }, 'ask'],
  [nvim('execute', { command: 'ls' }), { ...shipped, allow: ['Bash(ls)'] }, 'ask'],
  [nvim('execute', { command: '!ls' }), shipped, 'ask'],
  [nvim('execute', { command: 'split' }), { allow: ['Bash'] }, 'allow'],
  [
    nvim('execute', { command: 'write! | !make' }),
    { allow: ['mcp__plugin_vibing-nvim_vibing-nvim__nvim_execute'] },
    'allow',
  ],
  [nvim('execute', { command: 'split' }), { allow: ['mcp__vibing-nvim__*'], deny: ['Bash'] }, 'deny'],
  [nvim('execute', { command: 'w! .git/config' }), { allow: ['Bash'] }, 'ask'],
  ...[
    '!rm -rf /',
    'silent %!sudo tee x',
    'write! | !sudo ls',
    'terminal sudo ls',
    'call system("rm -rf ~")',
    "lua vim.system({'rm', '-rf', '/'})",
    'edit ~/.data/vibeward/token',
  ].map((command) => [nvim('execute', { command }), { allow: ['Bash'] }, 'deny']),
  [nvim('dap_evaluate', { expression: 'x' }), shipped, 'ask'],
  [nvim('dap_evaluate', { expression: 'os.system("sudo ls")' }), { allow: ['Bash'] }, 'deny'],
  [nvim('dap_set_breakpoint', { file: 'a', line: 1 }), {}, 'allow'],
  [nvim('dap_set_breakpoint', { file: 'a', line: 1, condition: 'x' }), {}, 'ask'],
  [nvim('set_buffer', { file_path: 'src/a.ts' }), {}, 'ask'],
  [nvim('set_buffer', { file_path: 'src/a.ts' }), shipped, 'allow'],
  [nvim('set_buffer', { file_path: '.mcp.json' }), shipped, 'ask'],
  [nvim('set_buffer'), shipped, 'allow'],
  [nvim('set_buffer'), { ...shipped, mode: 'plan' }, 'deny'],
  [nvim('get_buffer'), {}, 'allow'],
  [nvim('get_buffer', { file_path: '.env' }), { deny: ['Read(.env)'] }, 'deny'],
  [nvim('load_buffer', { filepath: '/etc/passwd' }), shipped, 'ask'],
  [nvim('win_open_file', { filepath: 'term://make' }), shipped, 'ask'],
])

describe('grants', () => {
  const granted = (shown: ToolCall, action: 'allow' | 'deny' = 'allow') => ({
    grants: grantsFor(shown, place, action),
  })

  test('record the command, the real path, the host or the input', () => {
    const shown = [
      bash('make all'),
      read('passwd.txt'),
      fetch('https://a.example/x'),
      call('mcp__db__query', { b: 1, a: 2 }),
      call('mcp__db__list'),
    ]
    expect(shown.flatMap((each) => grantsFor(each, place, 'allow')).map(({ subject }) => subject)).toEqual([
      'make all',
      '/etc/passwd',
      'a.example',
      '{"a":2,"b":1}',
      '',
    ])
  })

  table('cover what was shown', [
    ['make all', { ...granted(bash('make all')), ask: ['Bash'] }, 'allow'],
    ['make all 2>&1 | tail', granted(bash('make all')), 'allow'],
    ...[
      'make',
      'make all install',
      'make all; touch x',
      'cd src && make all',
      'CC=x make all',
      'make all > x',
    ].map((each) => [each, granted(bash('make all')), 'ask']),
    ['make all', { ...granted(bash('make all')), ...claude({ deny: ['Bash(make *)'] }) }, 'deny'],
    ['make all', { ...granted(bash('make all')), mode: 'plan' }, 'ask'],
    [edit('.mcp.json'), granted(write('.mcp.json')), 'allow'],
    [edit('/etc/passwd'), granted(read('/etc/passwd')), 'ask'],
    [write('b'), granted(write('a')), 'ask'],
    [read('state/token'), granted(read('state/token')), 'deny'],
    [call('mcp__db__query', { sql: 'drop' }), granted(call('mcp__db__query', { sql: 'select' })), 'ask'],
    ['ls; env make  all', { allow: ['Bash'], ...granted(bash('make all'), 'deny') }, 'deny'],
    ['make', { allow: ['Bash'], ...granted(bash('make all'), 'deny') }, 'allow'],
    ['echo x > a', { mode: 'bypassPermissions', ...granted(write('a'), 'deny') }, 'deny'],
  ])
})

test('a reason names the part and what decided', () => {
  const reason = (command: string, setup: Setup) => decide(bash(command), policyOf(setup), place).reason
  expect(reason('git status && touch x', {})).toBe('Nothing allows `touch x`.')
  expect(reason('ls | rm x', { deny: ['Bash(rm:*)'] })).toBe(
    "It is denied by `Bash(rm:*)` in this chat's deny list.",
  )
  expect(reason('make', claude({ ask: ['Bash(make)'] }))).toBe(
    'It matches `Bash(make)` in the ask list of settings.json.',
  )
  expect(
    reason('yarn', rule({ tools: ['Bash'], action: 'deny', commands: ['yarn'], message: 'Use npm.' })),
  ).toBe('Use npm.')
})

test('a fault never allows', () => {
  const broken = {
    ...place,
    realPath: (): string => {
      throw new Error('EIO')
    },
  }
  expect(actionOn(read('README.md'), { mode: 'bypassPermissions' }, broken)).toBe('ask')
  expect(actionOn({ tool: 'Read', input: null }, shipped)).not.toBe('allow')
  expect(actionOn('ls', { allow: null })).toBe('deny')
})

test.each([
  [read('settings.txt'), ['.env'], [], false, false],
  [edit('src/../x'), [], ['x'], false, true],
  [bash('cd src && sed -n 1p a.ts | wc -l'), ['src/a.ts'], [], true, false],
  [
    bash('sed -i s/a/b/ src/*.ts 2>/dev/null'),
    ['src/a.ts', 'src/b.ts'],
    ['src/a.ts', 'src/b.ts'],
    true,
    true,
  ],
  [bash("cat > new.ts <<'E'\nx\nE"), [], ['new.ts'], true, true],
  [bash('cp README.md copy.md'), ['README.md'], ['copy.md'], true, true],
  [bash('git log main'), [], [], true, false],
  [bash('npm test'), [], [], true, true],
  [bash('ls )'), [], [], true, true],
  [call('mcp__db__query'), [], [], false, true],
  [call('TodoWrite'), [], [], false, false],
])('the effects of %j', (each, reads, writes, runs, canWrite) => {
  const inProject = (paths: string[]) => paths.map((path) => `${place.cwd}/${path}`)
  expect(effectsOf(each, place)).toEqual({
    reads: inProject(reads),
    writes: inProject(writes),
    runs,
    canWrite,
  })
})

test.each([
  [['Bash(npm:*)'], bash('cd src && timeout 60 npm test'), true],
  [['Bash(npm:*)'], bash('npm test && ls'), false],
  [['Bash(npm:*)'], bash('npm test $(id)'), false],
  [['Bash(npm:*)'], bash('npm test > x'), false],
  [['Bash(npm:*)'], bash('cd /etc && npm test'), false],
  [['Bash'], bash('vibeward trust'), false],
  [['Edit'], write('src/x'), true],
  [['Edit'], write('/etc/x'), false],
  [['Edit'], write('.git/config'), false],
  [[], read('README.md'), false],
  [[], bash('cd src'), false],
])('the scope %j covers %j: %s', (entries, each, covers) => {
  expect(scopeCovers(entries, each, place)).toBe(covers)
})

test('malformed entries are named', () => {
  const good = [
    ...knownTools,
    'mcp__a__*',
    'Bash(git push:*)',
    'Bash(echo (a))',
    'Read(src/**)',
    'WebFetch(domain:*.a.com)',
    'Agent(Explore)',
  ]
  expect(good.filter(entryProblem)).toEqual([])
  const bad = [
    '',
    'Bash(',
    'Bash()',
    'Bash(:*)',
    'Bash(a) b',
    'git status',
    '(a)',
    'TodoWrite(x)',
    'WebFetch(https://a.com/b)',
    `Read(${'{a,b}'.repeat(9)})`,
  ]
  expect(bad.filter((entry) => !entryProblem(entry))).toEqual([])
})
