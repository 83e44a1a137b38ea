import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { newId, newNode } from '#core/map/new-records'
import type { Edit } from '#core/map/records'
import { startCursor } from '#core/map/sync/messages'
import { scratchTree, writeTree } from '../../e2e/support/scratch-tree'
import { ProjectGrants } from '../chats/permissions/project-grants'
import { Library } from '../chats/storage/library'
import { Sidecar } from '../chats/storage/sidecar'
import { discarded, restore as restoreWorktree } from '../git/worktrees/removal'
import { Repository } from '../git/worktrees/repository'
import { ReplicaWriter } from '../map/replica-writer'
import { SpecMaps } from '../map/spec-maps'
import { Projects } from '../projects/projects'
import { Pairings } from '../server/pairings'
import { SettingsStore } from '../settings/settings-store'
import { manifestMember, writeArchive } from './archive'
import { backUp } from './back-up'
import { filesUnder } from '../base/files-under'
import { restore } from './restore'

const chatOf = (...messages: string[]) =>
  `---\nvibing.nvim: true\n---\n\n${messages.map((text) => `## User <!-- 2026-01-01 10:00:00 -->\n\n${text}\n\n`).join('')}## User <!-- unsent -->\n\n`
const chatPath = `.vibing/chat/Crème brûlée ${'long '.repeat(30)}.MD`
const rule = newNode({ id: 'rule', name: 'Money', content: 'Use cents', updatedAt: 1 })
const bash = { action: 'allow', tool: 'Bash', subject: 'make' } as const
const denial = { action: 'deny', tool: 'Bash', subject: 'deploy' } as const
const confirmed = {
  permissions: { mode: 'bypassPermissions', allow: [], ask: [], deny: [] },
  env: [],
  delegatedScope: [],
}

/** A data folder as a process that has just started sees it. */
function opened(data: string, root: string) {
  const [projects, settings] = [new Projects(data), new SettingsStore(data)]
  const { id } = projects.add(root)
  const library = new Library(data, projects, settings)
  const replica = new SpecMaps(data, projects).replicaOf(id)
  const send = (...edits: Edit[]) =>
    new ReplicaWriter(() => replica.current()).sync({
      writer: `w${newId()}`,
      cursor: startCursor,
      edits: edits.map((edit, at) => ({ ...edit, n: at + 1 })),
    })
  const record = (recordId: string) => replica.current().read(recordId)
  const chat = (path = chatPath) => library.at(id, join(root, path))
  return { id, projects, settings, library, grants: new ProjectGrants(data), send, record, chat }
}

async function backedUp() {
  const top = scratchTree({
    [`shop/${chatPath}`]: chatOf('First'),
    'shop/.vibing/patches/one.patch': 'diff',
    'shop/.vibing/system-prompt.md': 'Be brief',
    'shop/.vibing/worktrees/fix/large': 'not ours',
  })
  const [data, root, file] = [join(top, 'data'), join(top, 'shop'), join(top, 'backup.tar.gz')]
  const here = opened(data, root)
  here.projects.setTrust(here.id, true)
  here.settings.set('language', 'de')
  here.settings.set('claude.executable', '/opt/claude')
  here.grants.add(here.id, [bash, denial])
  here.send({ next: rule }, { next: newNode({ id: 'other', name: 'Other', updatedAt: 1 }) })
  const message = { kind: 'User', text: 'Next', images: [] }
  here.chat().save({
    confirmed,
    grants: [bash, denial],
    cost: 2,
    queue: [
      { ...message, id: 'own', typed: true },
      { ...message, id: 'delivery', kind: 'Request', typed: false },
    ],
    pending: { kind: 'scheduled', at: 1, messageId: 'later', draft: '' },
  })
  new Sidecar(here.chat().folder).addTurn({ key: 'turn' })
  const pairings = new Pairings(data)
  const { token } = pairings.trade(pairings.link('', '').split('=')[1], 'Chrome')
  await backUp(data, file)
  return { top, data, root, file, here, token }
}

function lose(...folders: string[]): void {
  for (const folder of folders) rmSync(folder, { recursive: true })
  mkdirSync(folders[0])
}

const contentsOf = (top: string) =>
  Object.fromEntries([...filesUnder(top)].map((name) => [name, readFileSync(join(top, name), 'latin1')]))

test('a backup is private, holds no pairing or worktree, and replaces no file', async () => {
  const { data, file, token, top } = await backedUp()
  const packed = gunzipSync(readFileSync(file)).toString()
  expect(packed).toContain('Use cents')
  for (const secret of [token, 'tokenDigest', 'not ours']) expect(packed).not.toContain(secret)
  expect(statSync(file).mode & 0o777).toBe(0o600)
  await expect(backUp(data, file)).rejects.toThrow('already exists')
  await expect(backUp(data, join(top, 'no/such'))).rejects.toThrow('No backup was written')
})

test('all that was lost comes back, granting nothing until asked to', async () => {
  const { data, root, file, here: before } = await backedUp()
  const { id, folder } = before.chat()
  lose(data, join(root, '.vibing'))
  const done = await restore(data, file, {})
  expect(done).toMatchObject({ records: 2, chats: 1, beside: [], problems: [] })
  expect(done.heldBack).toEqual([
    'the setting claude.executable',
    'what is always allowed in shop',
    `trust in ${root}`,
    join(root, '.vibing/system-prompt.md'),
  ])
  let here = opened(data, root)
  expect([here.id, here.chat().id, here.record('rule')]).toEqual([before.id, id, rule])
  expect(contentsOf(join(root, '.vibing'))).toEqual({
    [chatPath.slice('.vibing/'.length)]: chatOf('First'),
    'patches/one.patch': 'diff',
    'system-prompt.md': '',
    '.gitignore': expect.stringContaining('*'),
  })
  expect(new Sidecar(folder).turns).toEqual([{ key: 'turn' }])
  expect([here.settings.get('language'), here.settings.get('claude.executable')]).toEqual(['de', 'auto'])
  expect([here.projects.get(here.id).trusted, here.grants.of(here.id)]).toEqual([false, [denial]])
  expect(here.chat().data).toMatchObject({
    cost: 2,
    grants: [denial],
    queue: [{ id: 'own' }],
    turnOpen: true,
  })
  expect([here.chat().data.confirmed, here.chat().data.pending]).toEqual([undefined, undefined])

  expect(await restore(data, file, { trust: true })).toMatchObject({ records: 0, chats: 0, heldBack: [] })
  here = opened(data, root)
  expect([here.projects.get(here.id).trusted, here.grants.of(here.id)]).toEqual([true, [denial, bash]])
  expect([here.settings.get('claude.executable'), here.chat().data.confirmed]).toEqual([
    '/opt/claude',
    confirmed,
  ])
  expect(readFileSync(join(root, '.vibing/system-prompt.md'), 'utf8')).toBe('Be brief')
})

test('newer work stays, the older version is kept beside it, and a second restore adds nothing', async () => {
  const { data, root, file, top, here } = await backedUp()
  here.send(
    { base: rule, next: { ...rule, content: 'Use decimals', updatedAt: 2 } },
    { base: here.record('other') },
  )
  here.settings.set('language', 'fr')
  writeTree(root, { [chatPath]: chatOf('Rewritten'), '.vibing/system-prompt.md': 'Be kind' })
  const done = await restore(data, file, { trust: true })
  expect(done.beside.map((path) => readFileSync(path, 'utf8'))).toEqual([chatOf('First')])
  expect(done.changed.map((path) => readFileSync(path, 'utf8'))).toEqual(['Be kind'])
  expect(readFileSync(join(root, chatPath), 'utf8')).toBe(chatOf('Rewritten'))
  const after = opened(data, root)
  expect(after.record('rule')).toMatchObject({ content: 'Use decimals', conflicts: [{ value: 'Use cents' }] })
  expect([after.record('other')?.id, after.settings.get('language')]).toEqual(['other', 'fr'])

  const contents = contentsOf(top)
  expect(await restore(data, file, { trust: true })).toMatchObject({ records: 0, chats: 0 })
  expect(contentsOf(top)).toEqual(contents)
})

test('a chat that has only gone on, under another name, is not doubled', async () => {
  const { data, root, file, here } = await backedUp()
  here.library.moved(here.chat(), join(root, '.vibing/chat/titled.md'))
  rmSync(join(root, chatPath))
  writeTree(root, { '.vibing/chat/titled.md': chatOf('First', 'Second') })
  await restore(data, file, {})
  expect(readdirSync(join(root, '.vibing/chat'))).toEqual(['titled.md'])
})

test('on another machine, a project is found under its new folder and keeps the id that it has there', async () => {
  const { data, root, file, top } = await backedUp()
  const clone = join(top, 'code/shop')
  lose(data, join(root, '.vibing'))
  mkdirSync(join(top, 'code'))
  renameSync(root, clone)
  const { id } = opened(data, clone)
  await restore(data, file, { moved: { from: top, to: join(top, 'code') } })
  const here = opened(data, clone)
  expect([here.projects.list().length, here.id, here.record('rule')]).toEqual([1, id, rule])
  expect(here.chat().data).toMatchObject({ projectId: id, cost: 2 })
})

test('chats wait for a project whose folder is gone, and no folder is made for them', async () => {
  const { data, root, file, top } = await backedUp()
  lose(data, root)
  expect((await restore(data, file, {})).problems).toEqual([expect.stringContaining(`no folder at ${root}`)])
  expect(existsSync(root)).toBe(false)
  mkdirSync(join(top, 'clone'))
  const done = await restore(data, file, { moved: { from: root, to: join(top, 'clone') } })
  expect([done.chats, opened(data, join(top, 'clone')).record('rule')]).toEqual([1, rule])
})

test('no project is restored into the data folder', async () => {
  const { data, root, file } = await backedUp()
  lose(data, root)
  const to = join(data, 'run')
  mkdirSync(to)
  const { problems } = await restore(data, file, { trust: true, moved: { from: root, to } })
  expect([problems, readdirSync(to)]).toEqual([[expect.stringContaining('lies in the data folder')], []])
})

test('a chat from outside .vibing goes only into a folder for chats', async () => {
  const { data, root, top, here } = await backedUp()
  writeTree(top, { 'shop/.claude/rules/a.md': chatOf('In the project'), 'notes/b.md': chatOf('Outside') })
  here.chat('.claude/rules/a.md').save({ cost: 1 })
  here.settings.set('chat.save_location_type', 'custom')
  here.settings.set('chat.save_dir', join(top, 'notes'))
  await backUp(data, join(top, 'second'))
  for (const trust of [false, true]) {
    lose(data, join(root, '.vibing'))
    for (const path of ['shop/.claude', 'notes/b.md'])
      rmSync(join(top, path), { recursive: true, force: true })
    await restore(data, join(top, 'second'), { trust })
    expect(
      Object.keys(contentsOf(top))
        .filter((name) => /\/[ab]\.md$/.test(name))
        .sort(),
    ).toEqual(
      trust ? ['notes/b.md', 'shop/.vibing/chat/a.md'] : ['shop/.vibing/chat/a.md', 'shop/.vibing/chat/b.md'],
    )
  }
})

test('a file that is cut short, foreign or newer is refused, and nothing changes', async () => {
  const { data, file, top } = await backedUp()
  const newer = (name: string) => ({ name, bytes: Buffer.from('{"format":99,"data":0}') })
  const empty = manifestMember({ madeAt: 0, chats: [] })
  await writeArchive(join(top, 'newer'), [newer(empty.name)])
  await writeArchive(join(top, 'newer-part'), [empty, newer('data/settings.json')])
  await writeArchive(join(top, 'foreign'), [newer('notes.txt')])
  await writeArchive(join(top, 'climbing'), [empty, newer('../projects.json')])
  writeTree(top, { cut: readFileSync(file).subarray(0, -20), text: 'Dear diary', empty: '' })
  const contents = contentsOf(top)
  for (const name of ['newer', 'newer-part'])
    await expect(restore(data, join(top, name), {})).rejects.toThrow(/newer(-part)?\/.* by a newer Vibeward/)
  for (const name of ['foreign', 'climbing', 'cut', 'text', 'empty', 'shop'])
    await expect(restore(data, join(top, name), {})).rejects.toThrow('cannot be read as a backup')
  expect(contentsOf(top)).toEqual(contents)
})

test("a worktree's unpushed and uncommitted work comes back in a fresh clone, once", async () => {
  const top = scratchTree({ 'origin/a.txt': 'a', 'lib/l.txt': 'l' })
  const [data, root, file] = [join(top, 'data'), join(top, 'shop'), join(top, 'backup.tar.gz')]
  const env = { PATH: process.env.PATH!, HOME: top }
  const shell = (script: string) =>
    execFileSync('sh', ['-ec', script], { cwd: top, env, encoding: 'utf8', stdio: 'pipe' })
  const clone = 'git clone -q --recurse-submodules origin shop'
  shell(`git config --global user.name Test; git config --global user.email test@example.com
    git config --global protocol.file.allow always
    for each in lib origin; do (cd $each; git init -qb main; git add -A; git commit -qm Start); done
    git -C origin submodule -q add ../lib; git -C origin commit -qm Lib; ${clone}
    cd shop; git worktree add -q ../side; cd ../side; git submodule -q update --init
    echo b > b.txt; git add b.txt; git commit -qm Unpushed; echo edited > a.txt; echo new > lib/new.txt`)
  const here = opened(data, root)
  here.projects.setTrust(here.id, true)
  expect((await backUp(data, file)).problems).toEqual([])
  expect((await restore(data, file, {})).worktrees).toEqual([])

  shell(`rm -rf shop side data; mkdir data; ${clone}`)
  expect((await restore(data, file, {})).heldBack).toContain('the worktree side of shop')
  expect(await restore(data, file, { trust: true })).toMatchObject({
    worktrees: ['side of shop'],
    problems: [],
  })
  const repository = new Repository(root, env)
  await restoreWorktree(repository, (await discarded(repository))[0]!, top)
  expect(shell('cd side; git log -1 --format=%s; cat a.txt lib/new.txt')).toBe('Unpushed\nedited\nnew\n')
  expect((await restore(data, file, { trust: true })).worktrees).toEqual([])
})
