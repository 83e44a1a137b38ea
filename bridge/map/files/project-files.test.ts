import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, mkdirSync, renameSync, rmSync, symlinkSync, watch } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { scratchTree, writeTree } from '../../../e2e/support/scratch-tree'
import { Projects } from '../../projects/projects'
import { listFiles } from './list-files'
import { ProjectFiles } from './project-files'

vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>()
  return { ...fs, watch: vi.fn(fs.watch) }
})

function open(tree: Record<string, string>) {
  const root = scratchTree({ '.git/info/exclude': '', ...tree })
  const projects = new Projects(scratchTree())
  const { id } = projects.add(root)
  const files = new ProjectFiles(projects)
  onTestFinished(() => files.close())
  async function after(action: () => void) {
    await files.list(id)
    action()
    return (await once(files, 'change'))[1]
  }
  return { root, id, projects, files, after }
}

test('reports a save, a new folder and a deletion as one batch, and nothing that is ignored', async () => {
  const { root, after } = open({ '.gitignore': '*.log', 'a.ts': '', 'old/b.ts': '', 'AGENTS.md': '' })
  symlinkSync('AGENTS.md', join(root, 'CLAUDE.md'))
  const changes = await after(() => {
    writeTree(root, { 'a.tmp': '1', 'new/deep/c.ts': '', 'x.log': '', 'AGENTS.md': '1' })
    renameSync(join(root, 'a.tmp'), join(root, 'a.ts'))
    rmSync(join(root, 'old'), { recursive: true })
  })
  expect(changes).toEqual({
    added: ['new/deep/c.ts'],
    changed: ['AGENTS.md', 'CLAUDE.md', 'a.ts'],
    removed: ['old/b.ts'],
  })
})

test('follows an ignored file from when git tracks it', async () => {
  const { root, after } = open({ '.gitignore': 'out', 'out/a.js': '', 'out/b.js': '' })
  const git = (...args: string[]) => execFileSync('git', args, { cwd: root, env: { PATH: process.env.PATH } })
  git('init', '-q')
  expect((await after(() => git('add', '-f', 'out/a.js'))).added).toEqual(['out/a.js'])
  expect((await after(() => writeTree(root, { 'out/a.js': '1', 'out/b.js': '1' }))).changed).toEqual([
    'out/a.js',
  ])
  expect((await after(() => git('rm', '-qf', '--cached', 'out/a.js'))).removed).toEqual(['out/a.js'])
})

test('follows edits to ignore files', async () => {
  const { root, after } = open({ 'a/.gitignore': 'out', 'a/b/out/x.js': '', 'a/y.ts': '' })
  expect(await after(() => writeTree(root, { 'a/.gitignore': 'y.ts' }))).toMatchObject({
    added: ['a/b/out/x.js'],
    removed: ['a/y.ts'],
  })
  expect((await after(() => writeTree(root, { '.git/info/exclude': 'b/' }))).removed).toEqual([
    'a/b/out/x.js',
  ])
})

test('keeps watching a folder that a branch switch deleted and made again', async () => {
  const { root, after } = open({ 'src/deep/a.ts': '' })
  const switched = await after(() => {
    rmSync(join(root, 'src'), { recursive: true })
    writeTree(root, { 'src/deep/a.ts': '1' })
  })
  expect(switched).toEqual({ added: [], changed: ['src/deep/a.ts'], removed: [] })
  expect((await after(() => writeTree(root, { 'src/deep/b.ts': '' }))).added).toEqual(['src/deep/b.ts'])
})

test('misses nothing when the system drops events', async () => {
  const { root, after } = open({ 'busy/0': '', 'busy/1': '', 'quiet/a.ts': '' })
  const changes = await after(() => {
    for (let write = 0; write < 17_000; write++) appendFileSync(join(root, `busy/${write % 2}`), 'x')
    writeTree(root, { 'quiet/a.ts': '1', 'quiet/b.ts': '' })
  })
  expect(changes.added).toEqual(['quiet/b.ts'])
  expect(changes.changed).toContain('quiet/a.ts')
})

test('agrees with a fresh listing after any run of changes', async () => {
  const { root, id, files } = open({})
  const mirror = new Set(await files.list(id))
  files.on('change', (_, { added, removed }) => {
    for (const file of removed) expect(mirror.delete(file)).toBe(true)
    for (const file of added) mirror.add(file)
  })
  const path = fc
    .array(fc.constantFrom('a', 'b'), { minLength: 1, maxLength: 3 })
    .map((parts) => parts.join('/'))
  const step = fc.tuple(fc.constantFrom('write', 'folder', 'remove', 'move', 'ignore'), path, path)
  for (const steps of fc.sample(fc.array(step, { maxLength: 6 }), { seed: 2, numRuns: 100 })) {
    for (const [action, one, other] of steps) {
      try {
        if (action === 'write') writeTree(root, { [one]: '' })
        if (action === 'folder') mkdirSync(join(root, one), { recursive: true })
        if (action === 'remove') rmSync(join(root, one), { recursive: true })
        if (action === 'move') renameSync(join(root, one), join(root, other))
        if (action === 'ignore') writeTree(root, { [`${one}/.gitignore`]: other })
      } catch {
        // Not every random step is possible.
      }
    }
    const fresh = await listFiles(root)
    await expect.poll(() => files.list(id), { interval: 2 }).toEqual(fresh)
    expect([...mirror].sort()).toEqual(fresh)
  }
})

test('a project that is forgotten or deleted is let go, without calling its files removed', async () => {
  const { root, id, projects, files } = open({ 'a.ts': '' })
  const [changed, lost] = [vi.fn(), vi.fn()]
  files.on('change', changed).on('lost', lost)
  await files.list(id)
  projects.forget(id)
  expect(lost).toHaveBeenCalledOnce()

  await files.list(projects.add(root).id)
  rmSync(root, { recursive: true })
  await once(files, 'lost')
  expect(changed).not.toHaveBeenCalled()
  await expect(files.list(id)).rejects.toThrow('is gone')
})

test.runIf(process.platform === 'linux')('names the watch limit, and still lists rightly', async () => {
  vi.mocked(watch).mockImplementationOnce(() => {
    throw Object.assign(new Error('System limit reached'), { code: 'ENOSPC' })
  })
  const { root, id, files } = open({ 'a.ts': '' })
  await files.list(id)
  expect(files.watchProblem(id)).toContain('Raise fs.inotify.max_user_watches')
  writeTree(root, { 'b.ts': '' })
  await expect.poll(() => files.list(id), { timeout: 10_000 }).toEqual(['a.ts', 'b.ts'])
})
