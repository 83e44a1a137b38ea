import fc from 'fast-check'
import picomatch from 'picomatch'
import { expect, test } from 'vitest'
import { decide } from './decide'
import { effectsOf } from './effects'
import { grantsFor } from './grants'
import { actionOn, bash, onFile, place, policyOf } from './test-project'
import { permissionModes } from './types'
import { commonTo, widenings, within } from './widening'
import { matchesName } from './wildcard'

fc.configureGlobal({ seed: 20270102, numRuns: 600 })

const soup = (pieces: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((each) => each.join(''))

const entries = fc.array<string>(
  fc.constantFrom(
    '*',
    'Bash',
    'Bash(git:*)',
    'Bash(git push)',
    'Bash(npm test)',
    'Bash(rm:*)',
    'Bash(timeout:*)',
    'Bash(timeout 5 rm)',
    'Bash(',
    'Read',
    'Read(.env)',
    'Read(src/**)',
    'Read(/etc/**)',
    'Grep',
    'Edit',
    'Write',
    'Edit(src/**)',
    'Write(src/**)',
    'Edit(/**)',
    'WebFetch',
    'WebFetch(a.example)',
    'mcp__db',
    'mcp__db__*',
    'mcp__db__query',
  ),
  { maxLength: 3 },
)
const chats = fc.record({
  mode: fc.constantFrom(...permissionModes),
  allow: entries,
  ask: entries,
  deny: entries,
})
const paths = ['src/a.ts', '.env', '/etc/passwd', 'out/id', '.git/config', 'dangling']
const commands = [
  'ls',
  'git status',
  'git push',
  'git $x',
  'npm test',
  'rm src/a.ts',
  'timeout 5 rm x',
  'cat .env',
  'grep -r x .',
  'git show HEAD:.env',
  'echo x > src/a.ts',
  'cp x/a.ts src',
  'cat $x',
  'cd src',
  'mystery src/a.ts',
  '$x',
]
const everyCall = [
  ...commands.map(bash),
  ...['Read', 'Edit', 'Write'].flatMap((tool) => paths.map((path) => onFile(tool, path))),
  { tool: 'Grep', input: { pattern: 'x', path: 'src' } },
  { tool: 'WebFetch', input: { url: 'https://a.example' } },
  { tool: 'mcp__db__query', input: {} },
]
const calls = fc.constantFrom(...everyCall)
const denying = (entry: string) => ({ mode: 'bypassPermissions' as const, allow: [], ask: [], deny: [entry] })

test('permissions kept within a limit allow nothing that the limit does not', () => {
  fc.assert(
    fc.property(chats, chats, (next, limit) => {
      const kept = within(next, limit)
      expect(widenings(kept, limit)).toEqual([])
      if (widenings(next, limit).length === 0) expect(kept).toEqual(next)
      expect(
        everyCall.filter((call) => actionOn(call, kept) === 'allow' && actionOn(call, limit) !== 'allow'),
      ).toEqual([])
    }),
    { numRuns: 300, examples: [[denying('Read'), denying('Read(src/**)')]] },
  )
})

test('what two chats have in common allows nothing that either does not', () => {
  fc.assert(
    fc.property(chats, chats, calls, (one, other, call) => {
      const common = commonTo(one, other)
      expect([...widenings(common, one), ...widenings(common, other)]).toEqual([])
      if (actionOn(call, common) === 'allow')
        expect([actionOn(call, one), actionOn(call, other)]).toEqual(['allow', 'allow'])
    }),
  )
})

test('more deny or ask entries never allow more', () => {
  fc.assert(
    fc.property(calls, chats, entries, entries, (call, chat, ask, deny) => {
      const stricter = { ...chat, ask: [...chat.ask, ...ask], deny: [...chat.deny, ...deny] }
      if (actionOn(call, chat) !== 'allow') expect(actionOn(call, stricter)).not.toBe('allow')
    }),
  )
})

test('a grant answers an ask, a refusal denies, and neither lifts a denial', () => {
  fc.assert(
    fc.property(calls, chats, (call, chat) => {
      fc.pre(chat.mode !== 'plan' && chat.mode !== 'dontAsk')
      const after = (action: 'allow' | 'deny') =>
        actionOn(call, { ...chat, grants: grantsFor(call, place, action) })
      expect([after('allow'), after('deny')]).toEqual([
        actionOn(call, chat) === 'deny' ? 'deny' : 'allow',
        'deny',
      ])
    }),
  )
})

test('plan mode allows nothing that can write', () => {
  fc.assert(
    fc.property(calls, chats, (call, chat) => {
      fc.pre(effectsOf(call, place).canWrite)
      expect(actionOn(call, { ...chat, mode: 'plan', grants: grantsFor(call, place, 'allow') })).not.toBe(
        'allow',
      )
    }),
  )
})

test('an edit allowed by the mode lands in the project, outside .git', () => {
  fc.assert(
    fc.property(soup(['../', './', '/', 'src/', 'out/', 'meta/', 'app/', '.git/', '~/', 'x'], 6), (path) => {
      fc.pre(actionOn(onFile('Write', path), { mode: 'acceptEdits' }) === 'allow')
      const real = place.realPath(
        /^[/~]/.test(path) ? path.replace(/^~/, place.home) : `${place.cwd}/${path}`,
      )
      expect(real).toMatch(/^\/home\/ann\/app(?!.*\/\.git(\/|$))(\/|$)/)
    }),
  )
})

test('any text is judged without a fault, as a command or as an entry', () => {
  const text = soup(
    [
      ...' \n\\\'"`$(){}[]<>|&;*?~=#!-/%,'.split(''),
      'ls',
      'cd ',
      'env ',
      'sh -c ',
      '<<',
      'if ',
      'for ',
      'git ',
      'é',
    ],
    25,
  )
  fc.assert(
    fc.property(text, text, (command, pattern) => {
      const rules = [{ tools: ['Bash'], action: 'deny' as const, patterns: [pattern] }]
      const deny = ['Bash', 'Read', 'WebFetch'].map((tool) => `${tool}(${pattern})`)
      expect(decide(bash(command), policyOf({ deny, rules }), place).reason).not.toMatch(
        /could not be checked/,
      )
    }),
    { numRuns: 3000 },
  )
})

test('file names match as in picomatch', () => {
  fc.assert(
    fc.property(
      soup(['a', 'b', '-', '*', '?', '[ab]', '[a-c]', '[^a]'], 5),
      soup(['a', 'b', 'c', '-'], 5),
      (pattern, name) => {
        expect(matchesName(pattern, name)).toBe(picomatch.isMatch(name, pattern))
      },
    ),
    { numRuns: 2000 },
  )
})

test.each([
  ['megabytes', 'ls '.repeat(2_000_000)],
  ['many commands', 'ls;'.repeat(60_000)],
  ['deep substitutions', `echo ${'$('.repeat(90_000)}`],
  ['deep cases', `echo ${'$(case a in a) '.repeat(12_000)}`],
  ['deep defaults', `echo ${'${a:-'.repeat(250)}${'x'.repeat(190_000)}`],
  ['deep wrappers', `${'env '.repeat(4000)}ls`],
  ['nested evals', `${'eval '.repeat(4000)}ls`],
  ['a long path', `cat ${'a/'.repeat(90_000)}`],
])('a command too big to check asks: %s', (_, command) => {
  expect(actionOn(command, { mode: 'bypassPermissions' })).toBe('ask')
})

test('patterns that would make a regular expression backtrack for ever get an answer', () => {
  const name = 'a'.repeat(250)
  const stars = `${'*a'.repeat(40)}b`
  const deny = [`Bash(${stars})`, `Read(${stars})`, `Read(${'**/a*/'.repeat(30)}b)`]
  expect(actionOn(`cat ${name} ${'a/'.repeat(80)}c {a,b}`, { deny })).toBe('allow')
  const lua = (pattern: string) =>
    actionOn(`echo ${name}`, { rules: [{ tools: ['Bash'], action: 'deny', patterns: [pattern] }] })
  expect([lua(`${'.*a'.repeat(10)}b`), lua(`${'(a*)'.repeat(9)}%9b`)]).toEqual(['allow', 'ask'])
})
