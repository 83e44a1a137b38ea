import { execFileSync } from 'node:child_process'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  cpSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { projectRootOf } from '../../projects/locate'
import { mendWorktreeLinks } from '../../projects/moved-worktrees'
import { Git } from '../git'
import { merge } from './merge'
import { discard, discarded, removeBranch, removeFolder, restore } from './removal'
import { Repository } from './repository'
import { review } from './review'

/** A project on `main` with the worktree `side`. */
async function setUp() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'vibeward-')))
  onTestFinished(() => rmSync(home, { recursive: true, force: true }))
  const env = { PATH: process.env.PATH!, HOME: home }
  const treeAt = (path: string) => {
    const git = (...args: string[]) =>
      execFileSync('git', args, { cwd: path, env, encoding: 'utf8', stdio: 'pipe' })
    const write = (file: string, text: string) => {
      mkdirSync(dirname(join(path, file)), { recursive: true })
      writeFileSync(join(path, file), text, { mode: /hooks\/|\.husky\//.test(file) ? 0o755 : 0o644 })
    }
    return {
      path,
      git,
      write,
      read: (file: string) => readFileSync(join(path, file), 'utf8'),
      commit: (file: string, text: string) => [
        write(file, text),
        git('add', '-f', file),
        git('commit', '-qm', file),
      ],
      state: () => git('status', '--porcelain=2', '--branch', '--ignored') + git('diff'),
    }
  }
  treeAt(home).write(
    '.gitconfig',
    '[user]\nname = Test\nemail = test@example.com\n[merge]\nautoStash = true\n[protocol "file"]\nallow = always\n',
  )
  const main = treeAt(join(home, 'my shop'))
  main.write('b.txt', 'b\n')
  main.write('.gitignore', '*.env\n')
  main.git('init', '-qb', 'main')
  main.git('add', '-A')
  main.commit('a.txt', 'a\n')
  const repository = new Repository(main.path, env)
  const parent = join(home, 'trees')
  const worktree = await repository.create('side', parent)
  const open = (which = worktree) => ({ repository, worktree: which })
  async function mergeSide(): Promise<string[]> {
    const opened = open()
    return merge(opened, await review(opened), (await repository.worktrees())[0]!, '--amend # as typed')
  }
  return { main, side: treeAt(worktree.path), repository, parent, open, mergeSide, treeAt }
}
type Project = Awaited<ReturnType<typeof setUp>>

test('a branch name stays text, or is refused', async () => {
  const { repository, parent, main } = await setUp()
  for (const name of [
    '-f',
    '--detach',
    '../up',
    'a..b',
    '@{-1}',
    'HEAD',
    '@',
    'x.lock',
    'a//b',
    '/a',
    'a\0',
    'refs/heads/x',
    'x'.repeat(201),
  ])
    await expect(repository.create(name, parent), name).rejects.toThrow("cannot be a branch's name")
  await expect(repository.create('side', parent)).rejects.toThrow('There is a branch named side')
  const made = { '$(id);`id`': 'id-id', 'fix/a': 'fix-a', 'fix-a': 'fix-a-2', 修正: '修正', 'a.txt': 'a.txt' }
  for (const [branch, folder] of Object.entries(made)) {
    expect(await repository.create(branch, parent)).toMatchObject({ branch, path: join(parent, folder) })
    expect(await repository.recordedBase(branch)).toBe('main')
  }
  expect((await repository.worktrees()).map(({ branch }) => branch)).toEqual(
    expect.arrayContaining(Object.keys(made)),
  )
  main.git('checkout', '-q', '--orphan', 'empty')
  await expect(repository.create('', parent)).rejects.toThrow('Commit something first')
})

test("a review holds all of the worktree's changes, and none of the base's", async () => {
  const { main, side, open, treeAt } = await setUp()
  main.commit('later.txt', 'later\n')
  side.commit('.vibing/plugins/kit/.mcp.json', '{}\n')
  side.git('mv', 'b.txt', 'ü b.txt')
  side.write('local.env', 'KEY=1')
  const inner = treeAt(join(side.path, 'inner'))
  inner.write('x', '')
  inner.git('init', '-q')
  const before = side.state()
  expect(await review(open())).toMatchObject({
    base: 'main',
    commits: 1,
    files: [
      { path: '.vibing/plugins/kit/.mcp.json', uncommitted: false },
      { path: 'ü b.txt', from: 'b.txt', uncommitted: true },
    ],
    unkept: ['inner/', 'local.env'],
  })
  expect(side.state()).toBe(before)
})

test("a merge runs the person's hooks, and leaves their other work alone", async () => {
  const { main, side, mergeSide } = await setUp()
  main.commit('later.txt', 'later\n')
  main.write('b.txt', 'mine\n')
  for (const hook of ['pre-commit', 'pre-merge-commit', 'post-merge'])
    main.write(`.git/hooks/${hook}`, `#!/bin/sh\necho ${hook} >> "$HOME/ran"\n`)
  rmSync(join(side.path, 'a.txt'))
  side.write('a.txt/now-a-folder', 'new\n')
  await mergeSide()
  expect(main.read('../ran')).toBe('pre-commit\npre-merge-commit\npost-merge\n')
  expect(main.read('a.txt/now-a-folder') + main.read('b.txt')).toBe('new\nmine\n')
  expect(main.git('log', '-1', '--format=%s') + side.git('log', '-1', '--format=%s')).toBe(
    "Merge branch 'side'\n--amend # as typed\n",
  )
})

const failing = '#!/bin/sh\necho Lint failed >&2\nexit 1\n'
test.each<[string, (project: Project) => unknown, RegExp]>([
  ['a conflict', ({ main }) => main.commit('a.txt', 'theirs\n'), /conflicts with main in a\.txt/],
  ['an uncommitted edit', ({ main }) => main.write('a.txt', 'mine\n'), /overwrite .* in a\.txt\./],
  ['a new file', ({ main }) => main.write('new/file.txt', 'mine\n'), /overwrite .* in new\/file\.txt\./],
  ['a file where a folder would go', ({ main }) => main.write('new', 'mine\n'), /overwrite .* in new\./],
  [
    'a folder where a file would go',
    ({ main }) => main.write('new/file.txt/x.env', 'mine\n'),
    /overwrite .*x\.env/,
  ],
  [
    'an ignored file',
    ({ main, side }) => [main.write('x.env', 'mine'), side.commit('x.env', '')],
    /overwrite .* in x\.env\./,
  ],
  [
    'staged work',
    ({ main }) => [main.write('b.txt', 'mine\n'), main.git('add', 'b.txt')],
    /staged changes, in b\.txt/,
  ],
  [
    'an unfinished merge',
    ({ main }) => main.write('.git/MERGE_HEAD', main.git('rev-parse', 'HEAD')),
    /middle of a merge/,
  ],
  [
    'a failing commit hook',
    ({ main }) => main.write('.git/hooks/pre-commit', failing),
    /nothing was merged.*Lint failed/,
  ],
])('%s stops a merge, with both trees as they were', async (_, arrange, message) => {
  const project = await setUp()
  const { main, side, mergeSide } = project
  arrange(project)
  side.write('a.txt', 'ours\n')
  side.git('add', 'a.txt')
  side.write('new/file.txt', 'ours\n')
  const before = [main.state(), side.state()]
  await expect(mergeSide()).rejects.toThrow(message)
  expect([main.state(), side.state()]).toEqual(before)
})

test('a merge that a hook refuses is taken back', async () => {
  const { main, side, mergeSide } = await setUp()
  main.commit('later.txt', 'later\n')
  main.write('b.txt', 'mine\n')
  main.write('.git/hooks/pre-merge-commit', failing)
  side.commit('a.txt', 'ours\n')
  const before = main.state()
  await expect(mergeSide()).rejects.toThrow(/main is as it was\..*Lint failed/s)
  expect(main.state()).toBe(before)
})

test('a discarded worktree comes back whole, after git gc and with its name taken', async () => {
  const { main, side, repository, parent, open, treeAt } = await setUp()
  side.commit('a.txt', 'committed\n')
  side.write('new.txt', 'uncommitted\n')
  rmSync(join(side.path, 'b.txt'))
  const before = side.git('status', '--porcelain') + side.git('rev-parse', 'HEAD')
  const opened = open()
  await discard(opened)
  expect([existsSync(side.path), main.git('branch')]).toEqual([false, '* main\n'])
  main.git('gc', '-q', '--prune=now')
  await repository.create('side', parent)

  const restored = await restore(repository, (await discarded(repository))[0]!, parent)
  const back = treeAt(restored.path)
  expect(restored.branch).toBe('side-2')
  expect(back.git('status', '--porcelain') + back.git('rev-parse', 'HEAD')).toBe(before)
  expect(back.read('new.txt')).toBe('uncommitted\n')
  expect(await discarded(repository)).toEqual([])
})

test('discarding keeps a branch that the person made', async () => {
  const { main, repository, parent, open } = await setUp()
  main.git('branch', 'release')
  const opened = open(await repository.add('release', join(parent, 'release')))
  await discard(opened)
  expect(main.git('branch', '--list', 'release')).toBe('  release\n')
  expect((await restore(repository, (await discarded(repository))[0]!, parent)).branch).toBe('release')
})

test('a worktree whose folder was deleted by hand can be checked out again', async () => {
  const { side, repository, parent } = await setUp()
  side.commit('c.txt', 'c\n')
  for (const name of ['side', 'elsewhere']) {
    rmSync(parent, { recursive: true })
    const { path } = await repository.add('side', join(parent, name))
    expect(readFileSync(join(path, 'c.txt'), 'utf8')).toBe('c\n')
  }
})

test("a worktree is its project's, also in a submodule or a bare repository's tree", async () => {
  const { main, side, treeAt } = await setUp()
  const all = treeAt(join(main.path, '../all'))
  main.git('clone', '-q', '--bare', '.', '../all/.bare')
  all.write('.git', 'gitdir: ./.bare\n')
  all.git('worktree', 'add', '-q', 'main')
  main.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', join(all.path, '.bare'), 'lib')
  const rootOf = (folder: string) => projectRootOf(folder, () => false)
  expect(rootOf(side.path)).toBe(main.path)
  for (const root of [join(all.path, 'main'), join(main.path, 'lib')]) {
    treeAt(root).git('worktree', 'add', '-q', '.vibing/worktrees/inner')
    expect([rootOf(root), rootOf(join(root, '.vibing/worktrees/inner'))]).toEqual([root, root])
  }
})

const restoreLatest = async ({ repository, parent }: Project) =>
  restore(repository, (await discarded(repository))[0]!, parent)

test('files outside a sparse cone are reviewed, survive a discard, and are merged', async () => {
  const project = await setUp()
  const { main, repository, parent, open, treeAt } = project
  for (const file of ['in/a', 'out/edited', 'out/untouched']) main.commit(file, 'old\n')
  main.git('sparse-checkout', 'set', 'in')
  const opened = open(await repository.create('sparse', parent))
  const sparse = treeAt(opened.worktree.path)
  for (const file of ['out/edited', 'out/new']) sparse.write(file, 'work\n')
  expect((await review(opened)).files.map(({ path }) => path)).toEqual(['out/edited', 'out/new'])
  await discard(opened)
  await restoreLatest(project)
  expect(sparse.read('out/edited') + sparse.read('out/new')).toBe('work\nwork\n')
  await merge(opened, await review(opened), (await repository.worktrees())[0]!, 'Work')
  expect(main.git('grep', '', 'HEAD', '--', 'out')).toBe(
    'HEAD:out/edited:work\nHEAD:out/new:work\nHEAD:out/untouched:old\n',
  )
})

test.each([discard, removeFolder])(
  'what git hides or filters away comes back exactly, after %o',
  async (remove) => {
    const project = await setUp()
    const { main, side, open } = project
    main.git('config', 'filter.strip.clean', 'grep -v output')
    side.commit('.gitattributes', '*.ipynb filter=strip\n*.md text\n')
    side.commit('a "b".ipynb', 'cell\noutput\n')
    side.git('update-index', '--skip-worktree', 'a.txt')
    side.git('update-index', '--assume-unchanged', 'b.txt')
    const files = { 'a.txt': 'skipped\n', 'b.txt': 'assumed\n', 'new.md': 'one\r\ntwo\n' }
    for (const [file, text] of Object.entries(files)) side.write(file, text)
    await remove(open())
    main.git('gc', '-q', '--prune=now')
    await restoreLatest(project)
    expect([...Object.keys(files), 'a "b".ipynb'].map(side.read)).toEqual([
      ...Object.values(files),
      'cell\noutput\n',
    ])
  },
)

/** `lib` holds `deep`. The worktree has both checked out. */
async function withSubmodules() {
  const project = await setUp()
  const { main, side, treeAt } = project
  const [lib, deep] = ['lib', 'deep'].map((name) => {
    const origin = treeAt(join(main.path, '../origins', name))
    origin.write('.gitignore', 'build\n')
    origin.git('init', '-qb', 'main')
    origin.commit('.gitignore', 'build\n')
    return origin
  })
  lib.git('submodule', '-q', 'add', deep.path, 'deep')
  lib.git('commit', '-qm', 'Add deep')
  main.git('submodule', '-q', 'add', '--name', 'the lib', lib.path, 'lib')
  main.git('commit', '-qm', 'Add lib')
  side.git('merge', '-q', 'main')
  side.git('submodule', '-q', 'update', '--init', '--recursive')
  return { ...project, lib: treeAt(join(side.path, 'lib')), deep: treeAt(join(side.path, 'lib/deep')) }
}

test.each(['checked out', 'absent'])(
  "submodules' commits outlive a merged worktree, with the project's %s",
  async (state) => {
    const { main, lib, deep, open, mergeSide } = await withSubmodules()
    if (state === 'absent') {
      main.git('submodule', '-q', 'deinit', '--all')
      rmSync(join(main.path, '.git/modules'), { recursive: true })
    } else main.git('submodule', '-q', 'update', '--init', '--recursive')
    deep.commit('fix.txt', 'fixed\n')
    await expect(mergeSide()).rejects.toThrow('The submodule lib has uncommitted work, in deep.')
    lib.git('commit', '-qam', 'Take the fix')
    const notes = (await mergeSide()).join()
    expect(await removeFolder(open())).toBe(false)
    await removeBranch(open())
    expect(notes).toContain(state === 'absent' ? 'git submodule update --init' : 'only on this machine')
    if (state === 'absent') main.git('submodule', '-q', 'update', '--init', '--recursive')
    expect(main.read('lib/deep/fix.txt') + main.git('status', '--porcelain')).toBe('fixed\n')
  },
)

test('submodules follow a merge with no more help from the bridge', async () => {
  const { main, lib, deep, mergeSide, repository } = await withSubmodules()
  main.git('submodule', '-q', 'update', '--init', '--recursive')
  deep.commit('fix.txt', 'fixed\n')
  lib.git('commit', '-qam', 'Take the fix')
  main.write('.git/hooks/post-merge', '#!/bin/sh\ntouch .git/merged\n')
  const bytes = Reflect.get(Git.prototype, 'bytes')
  const killed = vi.spyOn(Git.prototype, 'bytes').mockImplementation(function (this: Git, ...args) {
    if (existsSync(join(repository.root, '.git/merged'))) throw new Error('The bridge is gone.')
    return bytes.apply(this, args)
  })
  onTestFinished(() => killed.mockRestore())
  await expect(mergeSide()).rejects.toThrow('The bridge is gone.')
  expect(main.read('lib/deep/fix.txt') + main.git('status', '--porcelain')).toBe('fixed\n')
})

test("a discarded worktree comes back with its submodules' work", async () => {
  const project = await withSubmodules()
  const { main, side, lib, deep, open } = project
  lib.commit('committed.txt', 'committed\n')
  deep.write('uncommitted.txt', 'uncommitted\n')
  const states = () =>
    [side, lib, deep].map(({ git }) => git('status', '--porcelain=2') + git('rev-parse', 'HEAD'))
  const before = states()
  deep.write('build', '')
  expect((await review(open())).unkept).toEqual(['lib/deep/build'])
  await discard(open())
  main.git('-C', 'lib', 'gc', '-q', '--prune=now')
  await restoreLatest(project)
  expect(states()).toEqual(before)
  expect(deep.read('uncommitted.txt')).toBe('uncommitted\n')
})

test('a repository that is no submodule stays out of the merge', async () => {
  const { main, side, mergeSide, treeAt } = await setUp()
  const inner = treeAt(join(side.path, 'inner'))
  inner.write('x', '')
  inner.git('init', '-q')
  inner.commit('x', '')
  side.write('c.txt', 'c\n')
  await mergeSide()
  expect(main.git('ls-files')).toBe('.gitignore\na.txt\nb.txt\nc.txt\n')
})

test("hooks in an ignored folder of the project run on the worktree's commit", async () => {
  const { main, side, mergeSide } = await setUp()
  main.write('.husky/_/.gitignore', '*\n')
  main.write('.husky/_/pre-commit', '#!/bin/sh\necho "Lint failed on $(cat a.txt)"\nexit 1\n')
  main.git('config', 'core.hooksPath', '.husky/_')
  side.write('a.txt', 'ours\n')
  await expect(mergeSide()).rejects.toThrow(/nothing was merged.*Lint failed on ours/)
})

test('a merge whose git is killed in a hook is taken back, and what was staged meanwhile stays', async () => {
  const { main, side, mergeSide } = await setUp()
  main.commit('later.txt', 'later\n')
  main.write('b.txt', 'mine\n')
  main.write('.git/hooks/pre-merge-commit', '#!/bin/sh\ngit add b.txt\nkill -9 $PPID\n')
  side.commit('a.txt', 'ours\n')
  side.commit('new.txt', 'ours\n')
  await expect(mergeSide()).rejects.toThrow('main is as it was')
  expect(main.git('status', '--porcelain') + main.read('b.txt')).toBe('M  b.txt\nmine\n')
})

test('a failed creation leaves no branch, and can be tried again', async () => {
  const { main, repository, parent } = await setUp()
  main.commit('.gitattributes', 'a.txt filter=broken\n')
  main.git('config', 'filter.broken.smudge', 'false')
  main.git('config', 'filter.broken.required', 'true')
  await expect(repository.create('next', parent)).rejects.toThrow('broken')
  expect(main.git('branch', '--list', 'next')).toBe('')
  main.git('config', '--remove-section', 'filter.broken')
  expect((await repository.create('next', parent)).path).toBe(join(parent, 'next'))
})

test("no worktree gets a removed one's folder, however that was removed", async () => {
  const { main, repository, parent, open } = await setUp()
  await discard(open())
  const second = await repository.create('Side', parent)
  main.git('worktree', 'remove', second.path)
  const third = await new Repository(main.path, repository.environment).create('side', parent)
  expect([second.path, third.path]).toEqual([join(parent, 'Side-2'), join(parent, 'side-3')])
})

test.each(['moved', 'copied'])('a project that was %s has its worktrees', async (how) => {
  const { main, side, repository, open, treeAt } = await setUp()
  const parentIn = (root: string) => join(root, '.vibing/worktrees')
  treeAt((await repository.create('inside', parentIn(main.path))).path).write('a.txt', 'work\n')
  await discard(open(await repository.create('gone', parentIn(main.path))))
  const root = join(main.path, '../elsewhere')
  if (how === 'moved') renameSync(main.path, root)
  else cpSync(main.path, root, { recursive: true })
  mendWorktreeLinks(root)

  const there = new Repository(root, repository.environment)
  const worktree = (await there.worktrees()).find(({ branch }) => branch === 'inside')!
  expect(worktree.path).toBe(join(parentIn(root), 'inside'))
  expect((await review({ repository: there, worktree })).files).toMatchObject([{ path: 'a.txt' }])
  expect((await restore(there, (await discarded(there))[0]!, parentIn(root))).path).toBe(
    join(parentIn(root), 'gone'),
  )
  // One outside the project stays with the original, while there is one.
  expect(projectRootOf(side.path, () => false)).toBe(how === 'moved' ? root : main.path)
  if (how === 'copied') expect(main.git('worktree', 'list')).toContain(join(parentIn(main.path), 'inside'))
})
