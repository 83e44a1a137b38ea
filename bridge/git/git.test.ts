import { execFileSync } from 'node:child_process'
import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchTree, writeTree } from '../../e2e/support/scratch-tree'
import { gitWithoutLocalPrograms } from '../rules/checks/changes-since'
import { Git, revision, withGitSettings } from './git'

function repository() {
  const home = scratchTree({
    '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n',
    mark: '#!/bin/sh\necho "$1" >> "$HOME/marks"\n',
    'shop/a.txt': 'one\n\ntwo\n',
  })
  const [root, mark, marks] = ['shop', 'mark', 'marks'].map((name) => join(home, name))
  const env = { PATH: process.env.PATH, HOME: home }
  const plain = (...args: string[]) => execFileSync('git', args, { cwd: root, env, stdio: 'pipe' }).toString()
  chmodSync(mark, 0o755)
  plain('init', '-q')
  plain('add', '.')
  plain('commit', '-qm', 'Start')
  writeTree(root, { 'a.txt': 'one\n\n2\n' })
  function takeMarks(): string {
    const text = existsSync(marks) ? readFileSync(marks, 'utf8') : ''
    rmSync(marks, { force: true })
    return text
  }
  return { home, root, env, mark, plain, takeMarks, git: new Git(root, env) }
}

test.each([
  ['core.fsmonitor', ['status']],
  ['diff.external', ['diff']],
  ['diff.own.command', ['diff']],
  ['diff.own.textconv', ['show']],
  ['core.hooksPath', ['add', '.']],
])('%s runs a program under plain git, and none through the wrapper', async (key, args) => {
  const { root, mark, plain, git, takeMarks } = repository()
  writeTree(root, {
    '.git/info/attributes': '* diff=own\n',
    'hooks/post-index-change': `#!/bin/sh\n${mark} ran`,
  })
  chmodSync(join(root, 'hooks/post-index-change'), 0o755)
  plain('config', key, key === 'core.hooksPath' ? 'hooks' : `${mark} ran`)
  await git.text(args)
  expect(takeMarks()).toBe('')
  writeTree(root, { 'a.txt': 'again\n' })
  plain(...args)
  expect(takeMarks()).toContain('ran')
})

test('a revision cannot be an option', () => {
  expect(() => revision('--output=x')).toThrow('is not a git revision')
})

test("the person's settings do not change what is parsed", async () => {
  const { root, mark, plain, git, takeMarks } = repository()
  const diff = await git.text(['diff'])
  const signed = plain('cat-file', 'commit', 'HEAD').replace(
    '\n\n',
    '\ngpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----\n\n',
  )
  writeTree(root, { signed })
  plain('update-ref', 'HEAD', plain('hash-object', '-w', '-t', 'commit', 'signed').trim())
  for (const key of ['log.showSignature', 'diff.suppressBlankEmpty']) plain('config', key, 'true')
  plain('config', 'color.diff', 'always')
  plain('config', 'gpg.program', mark)
  expect(await git.text(['diff'])).toBe(diff)
  expect([await git.text(['log', '--format=%s']), takeMarks()]).toEqual(['Start\n', ''])
})

test('added settings keep those that the environment gives git', async () => {
  const { root, env } = repository()
  const given = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'safe.directory', GIT_CONFIG_VALUE_0: root }
  const git = new Git(root, withGitSettings({ ...env, ...given }, { 'core.safecrlf': 'false' }))
  expect(await git.text(['config', 'safe.directory'])).toBe(`${root}\n`)
})

test('checking an untrusted partial clone starts no program of its choice to fetch', async () => {
  const { home, root, env, mark, plain, takeMarks } = repository()
  const blob = plain('rev-parse', 'HEAD:a.txt').trim()
  rmSync(join(root, '.git/objects', blob.slice(0, 2), blob.slice(2)))
  plain('config', 'remote.origin.url', home)
  plain('config', 'remote.origin.promisor', 'true')
  plain('config', 'remote.origin.uploadpack', `${mark} ran`)
  const git = await gitWithoutLocalPrograms(root, env)
  await expect(git.text(['diff'])).rejects.toThrow('git diff failed')
  expect(takeMarks()).toBe('')
  expect(() => plain('diff')).toThrow()
  expect(takeMarks()).toContain('ran')
})
