import { execFileSync } from 'node:child_process'
import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { limits } from '#core/protocol/limits'
import { scratchTree, writeTree } from '../../../e2e/support/scratch-tree'
import { listFiles } from './list-files'

const git = (cwd: string, ...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
    cwd,
    env: { PATH: process.env.PATH },
    encoding: 'utf8',
  })

test('lists what git lists, whatever the ignore files say', async () => {
  const root = scratchTree()
  git(root, 'init', '-q')
  const folders = ['', 'a/', 'a/build/', 'a/[id]/', 'a/[id]/build/', 'build/', 'é b/']
  for (const folder of folders) writeTree(root, { [`${folder}x.log`]: '', [`${folder}y.ts`]: '' })
  const pattern = fc.constantFrom(
    ...'*.log,build,build/,/build,/y.ts,build/*.ts,**/x.log,*,*/,a/**,# y.ts,y.ts  ,,/,[xy].*,\\[id\\]/'.split(
      ',',
    ),
  )
  const rules = fc.array(fc.tuple(fc.constantFrom('', '!'), pattern), { maxLength: 3 })
  const places = ['.git/info/exclude', '.gitignore', 'a/.gitignore', 'a/[id]/.gitignore', 'é b/.gitignore']
  await fc.assert(
    fc.asyncProperty(fc.array(rules, { minLength: 5, maxLength: 5 }), fc.boolean(), async (all, windows) => {
      for (const [at, lines] of all.entries()) {
        const text = lines.map((parts) => parts.join('')).join(windows ? '\r\n' : '\n')
        writeTree(root, { [places[at]]: (windows ? '\uFEFF' : '') + text })
      }
      const listed = git(root, 'ls-files', '-z', '--others', '--exclude-standard').split('\0').slice(0, -1)
      expect(await listFiles(root)).toEqual(listed.sort())
    }),
    { seed: 1, numRuns: 200 },
  )
})

test.each([
  ['--index-version=2', 'sha1'],
  ['--index-version=4', 'sha1'],
  ['--split-index', 'sha1'],
  ['--index-version=2', 'sha256'],
])('an ignored file counts if git tracks it: %s, %s', async (form, format) => {
  const long = `build/${'long/'.repeat(40)}é.ts`
  const tracked = ['.cursor/rules/a.mdc', long, 'build/z.ts', 'src/kept.log']
  const others = ['.cursor/mine.md', 'build/out/a.js', 'src/run.log', 'src/a.ts', 'later.log']
  const root = scratchTree(Object.fromEntries([...tracked, ...others].map((path) => [path, ''])))
  git(root, 'init', '-q', `--object-format=${format}`)
  git(root, 'add', ...tracked)
  git(root, 'update-index', form)
  git(root, 'add', '--intent-to-add', 'later.log')
  writeTree(root, { '.git/info/exclude': '.cursor\nbuild/', '.gitignore': '*.log' })
  expect(await listFiles(root)).toEqual([...tracked, '.gitignore', 'later.log', 'src/a.ts'].sort())

  writeTree(root, { 'src/.gitignore': '*' })
  expect(await listFiles(join(root, 'src'))).toEqual(['kept.log'])
  writeTree(root, { '.git/index': 'DIRC' })
  expect(await listFiles(root)).toContain('.gitignore')
})

test('skips packages, chats and a worktree kept inside the project', async () => {
  const root = scratchTree({ 'a.ts': '', 'x/node_modules/b.js': '', '.vibing/chat/c.md': '' })
  git(root, 'init', '-q')
  git(root, 'add', 'a.ts')
  git(root, 'commit', '-qm', 'Start')
  git(root, 'worktree', 'add', '-q', 'trees/one')
  expect(await listFiles(root)).toEqual(['a.ts'])

  writeTree(root, { '.git/info/exclude': 'private.md', 'trees/one/private.md': '' })
  expect(await listFiles(join(root, 'trees/one'))).toEqual(['a.ts'])
})

test('lists a link to one of its own files, and says why it skips others', async () => {
  const outside = scratchTree({ 'secret.md': '' })
  const root = scratchTree({ 'docs/AGENTS.md': '' })
  const links = {
    'CLAUDE.md': 'docs/AGENTS.md',
    'docs/up': '..',
    loop: 'loop',
    out: outside,
    'out.md': join(outside, 'secret.md'),
  }
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(root, link))
  const reasons: string[] = []
  expect(await listFiles(root, (_, reason) => reasons.push(reason))).toEqual(['CLAUDE.md', 'docs/AGENTS.md'])
  expect(reasons).toEqual([
    'loop is a link that leads nowhere.',
    'out lies outside the project.',
    'out.md lies outside the project.',
  ])
})

test('refuses a project past the limit, by name', async () => {
  const { projectFiles } = limits
  onTestFinished(() => void Object.assign(limits, { projectFiles }))
  limits.projectFiles = 3
  const root = scratchTree({ a: '', b: '', c: '', d: '' })
  await expect(listFiles(root)).rejects.toThrow(`${root} holds more than 3 files`)
})
