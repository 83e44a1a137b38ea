import { existsSync, readdirSync, rmSync, statSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { limits } from '#core/protocol/limits'
import { changingChat } from '../../../e2e/support/changing-chat'
import { until } from '../../../e2e/support/fake-agent'
import { expire } from './expiry'

const commit = 'git add -A; git commit -qm Start'
const numbered = Array.from({ length: 30 }, (_, at) => `${at + 1}\n`).join('')
const paths = (files: { path: string }[]) => files.map(({ path }) => path)
const commands = 'revert'

test('a file that existed is never added, however the ignore rules move', async () => {
  const { turn, run, read } = await changingChat(`echo .env > .gitignore; echo KEY=1 > .env; ${commit}`)
  const { files, patch } = await turn((agent) => agent.bash('echo dist > .gitignore'))
  expect(paths(files)).toEqual(['.gitignore'])
  expect(await run('revert', { patch, commands })).toMatchObject({ message: 'Reverted .gitignore.' })
  expect(read('.gitignore') + read('.env')).toBe('.env\nKEY=1\n')
})

test.each(['write', 'command'])(
  'files that git does not look at are listed and restored: %s',
  async (way) => {
    const { turn, run, read, write } = await changingChat(`
    git init -q ../lib; (cd ../lib; echo old > f; ${commit}); git submodule -q add ../lib lib
    mkdir in out; echo local > .gitignore; for f in local skipped assumed in/f out/f; do echo old > $f; done
    ${commit}; git sparse-checkout set in; mkdir -p out; echo old > out/f
    git update-index --skip-worktree skipped; git update-index --assume-unchanged assumed`)
    const names = ['assumed', 'lib/f', 'local', 'out/f', 'skipped']
    const { files, patch } = await turn(async (agent) => {
      if (way === 'write') for (const name of names) await agent.write(name, 'new\n')
      else await agent.use('Bash', { command: 'make' }, () => names.forEach((name) => write(name, 'new\n')))
    })
    expect(files).toMatchObject(names.map((path) => ({ path, change: 'modified' })))
    await run('revert', { patch, commands })
    expect(names.map(read)).toEqual(names.map(() => 'old\n'))
  },
)

test('what the person saves between calls, or while an approval waits, stays', async () => {
  const { turn, run, read, write, chat } = await changingChat(`seq 30 > a.txt; echo n > notes.md; ${commit}`)
  const edit = (from: number, to: string) => read('a.txt').replace(`\n${from}\n`, `\n${to}\n`)
  const { files, patch } = await turn(async (agent) => {
    await agent.write('a.txt', edit(2, 'agent'))
    write('a.txt', edit(3, 'mine'))
    // The hook lets it pass, and then the CLI asks.
    const use = { id: 'asked', calls: [{ tool: 'Bash', input: { command: 'make' } }] }
    await run('permission', 'default')
    await run('allow', 'Bash')
    await agent.host.beforeTool(use)
    const decision = agent.host.approve(use, new AbortController().signal, 'The CLI asks.')
    await until(chat, 'waiting_approval')
    write('notes.md', 'mine\n')
    write('a.txt', edit(20, 'mine'))
    chat.asks.answer(chat.asks.all[0]!.id, { action: 'allow_once' })
    await decision
    write('a.txt', edit(21, 'agent'))
    await agent.host.afterTool(use)
  })
  expect(files).toMatchObject([{ path: 'a.txt', lines: { added: 2, removed: 2 } }])
  await run('revert', { patch, commands })
  expect(read('a.txt')).toBe(numbered.replace(/^(3|20)$/gm, 'mine'))
  expect(read('notes.md')).toBe('mine\n')
})

test.each([
  ['make &', true],
  ['(nohup make > /dev/null 2>&1 &); ls', true],
  ['make a & wait; make b &', true],
  ['make a & make b & wait', false],
  ['make "a & b" 2>&1 && make c &> /dev/null', false],
])('what is written after `%s` has returned is listed: %s', async (command, isListed) => {
  const { turn, write } = await changingChat(`echo old > a.txt; ${commit}`)
  const { files } = await turn(async (agent) => {
    await agent.use('Bash', { command }, () => {})
    write('a.txt', 'late\n')
  })
  expect(paths(files)).toEqual(isListed ? ['a.txt'] : [])

  write('a.txt', 'mine\n')
  expect((await turn((agent) => agent.bash('touch b.txt'))).files).toMatchObject([{ path: 'b.txt' }])
})

test.each([{ command: 'echo new > b.txt; npm run dev &' }, { command: 'make', run_in_background: true }])(
  'what the person saves while a command goes on in the background stays: $command',
  async (input) => {
    const { turn, run, read, write } = await changingChat(
      `seq 30 > a.txt; echo old > b.txt; echo n > notes.md; ${commit}`,
    )
    const edit = (from: number, to: string) => read('a.txt').replace(`\n${from}\n`, `\n${to}\n`)
    const { patch } = await turn(async (agent) => {
      await agent.use('Bash', input, () => write('b.txt', 'new\n'))
      write('a.txt', edit(2, 'mine'))
      await agent.write('a.txt', edit(10, 'agent'))
      write('a.txt', edit(20, 'mine'))
      write('notes.md', 'mine\n')
    })
    expect((await run('revert', { patch, commands })).message).toContain(
      'notes.md may have been changed by you while a command ran in the background; revert it by itself.',
    )
    expect(['a.txt', 'b.txt', 'notes.md'].map(read)).toEqual([
      numbered.replace(/^(2|20)$/gm, 'mine'),
      'old\n',
      'mine\n',
    ])
    await run('revert', { patch, file: 'notes.md' })
    expect(read('notes.md')).toBe('n\n')
  },
)

test('a turn is reverted and put back after git clean has taken its patch', async () => {
  const { turn, run, read, shell } = await changingChat(`seq 30 > a.txt; ${commit}`)
  const changed = numbered.replace(/^(2|29)$/gm, 'agent')
  const { patch } = await turn((agent) => agent.write('a.txt', changed))
  shell('git clean -fdx .vibing/patches')
  expect(existsSync(patch)).toBe(false)
  await run('revert', { patch, file: 'a.txt', hunk: 0 })
  expect(read('a.txt')).toBe(numbered.replace('29', 'agent'))
  await run('revert', { patch })
  expect(read('a.txt')).toBe(numbered)
  await run('unrevert', { patch })
  expect(read('a.txt')).toBe(changed)
})

test('a clean filter takes nothing from what is restored', async () => {
  const { turn, run, read, shell } = await changingChat(`
    git config filter.strip.clean 'grep -v output'; echo '*.ipynb filter=strip' > .gitattributes
    printf 'code\\noutput 42\\n' | tee a.ipynb > b.ipynb; ${commit}`)
  const { patch } = await turn((agent) => agent.bash('sed -i s/code/new/ a.ipynb; rm b.ipynb'))
  await run('revert', { patch, commands })
  expect(read('a.ipynb') + read('b.ipynb')).toBe('code\noutput 42\n'.repeat(2))
  expect(shell('git diff')).toBe('')
})

test("a worktree chat's writes to the main tree are listed and undone, and the person's are not", async () => {
  const { newChat, read, write, root } = await changingChat(
    `echo b > b.txt; ${commit}; git worktree add -q .vibing/worktrees/side`,
  )
  const { turn, run } = await newChat({ working_dir: '.vibing/worktrees/side' })
  const { files, patch } = await turn(async (agent) => {
    await agent.use('Bash', { command: 'make' }, () => write('mine.txt', 'mine'))
    await agent.write('a.txt', 'agent')
    await agent.bash(`cd ../../.. && sh -c 'echo agent > $0' b.txt`)
  })
  expect(paths(files)).toEqual([join(root, 'a.txt'), join(root, 'b.txt')])
  await run('revert', { patch, commands })
  expect(['a.txt', 'b.txt', 'mine.txt'].map(read)).toEqual(['a', 'b\n', 'mine'])
})

test.each(['copies', 'patch'])(
  'Undo on one hunk of a reverted file brings back that hunk, by its %s',
  async (by) => {
    const { turn, run, read, write, kernel } = await changingChat(`seq 30 > a.txt; ${commit}`)
    const changed = numbered.replace(/^(2|15|29)$/gm, 'agent $1\nmore')
    const { patch } = await turn((agent) => agent.write('a.txt', changed))
    if (by === 'patch') rmSync(join(kernel.dataFolder, 'changes/turns'), { recursive: true })
    await run('revert', { patch, file: 'a.txt' })
    write('a.txt', `mine\n${read('a.txt')}`)
    await run('unrevert', { patch, file: 'a.txt', hunk: 1 })
    expect(read('a.txt')).toBe(`mine\n${numbered.replace('15', 'agent 15\nmore')}`)
    await run('unrevert', { patch, file: 'a.txt' })
    expect(read('a.txt')).toBe(`mine\n${changed}`)
  },
)

test('a turn that moved the branch says so, and a revert offers to go back', async () => {
  const { turn, run, shell, chat } = await changingChat(`
    echo s > staged; mkdir far; echo f > far/f; ${commit}
    git checkout -qb other; echo other > a.txt; echo new > new.txt
    git rm -qr far; ${commit}; git checkout -q main; git sparse-checkout set near
    echo mine >> staged; git add staged`)
  const { patch } = await turn((agent) => agent.bash('git checkout -q other'))
  expect(chat.file.document.toString()).toContain('The branch moved from main to other.')
  const status = () => shell('git status -sb')
  const { pick } = await run('revert', { patch })
  expect(pick?.options[0]?.label).toBe('Go back to main, and revert 2 files')
  expect(status()).toBe('## other\nM  staged\n')
  const { message, undo } = await run('revert', pick!.options[0]!.argument)
  expect(message).toBe('Reverted 2 files. You are on main again.')
  expect(status()).toBe('## main\nM  staged\n')
  await run('unrevert', undo!.argument)
  expect(status()).toBe('## other\nM  staged\n')
})

test.each(['revert', 'rewind'])(
  '%s names the files that only a command accounts for, before it acts',
  async (name) => {
    const { turn, run, read, write, kernel, root } = await changingChat(commit)
    const { patch, key } = await turn(async (agent) => {
      await agent.write('a.txt', 'agent')
      await agent.use('Bash', { command: 'make' }, () => {
        write('maybe.txt', 'mine')
        write('saved.txt', 'mine')
        write('reported-late.txt', 'mine')
        kernel.callChanges.watch.personWrote([join(root, 'saved.txt')], { byEditor: true })
      })
      kernel.callChanges.watch.personWrote([join(root, 'reported-late.txt')], { byEditor: true })
    })
    const { pick } = await run(name, name === 'revert' ? { patch } : { turn: key, what: 'both' })
    expect(pick?.about).toBe('Changed while a command ran, by it or by you: maybe.txt.')
    expect(read('a.txt')).toBe('agent')
    expect((await run(name, pick!.options[1]!.argument)).message).toContain('Left unchanged: maybe.txt')
    expect(['a.txt', 'maybe.txt', 'saved.txt'].map(read)).toEqual(['a', 'mine', 'mine'])
  },
)

test.each([
  ['revert', commit],
  ['rewind', commit],
  ['revert', 'rm -rf .git'],
])('%s asks about a file that the command names, too, after: %s', async (name, setUp) => {
  const { turn, run, read, write } = await changingChat(`echo old > notes.md; ${setUp}`)
  const { patch, key } = await turn(async (agent) => {
    await agent.write('a.txt', 'agent')
    await agent.use('Bash', { command: 'echo x >> notes.md; make' }, () =>
      write('notes.md', 'old\nx\nmine\n'),
    )
  })
  const { pick } = await run(name, name === 'revert' ? { patch } : { turn: key, what: 'code' })
  expect(pick?.about).toBe('Changed while a command ran, by it or by you: notes.md.')
  await run(name, pick!.options[1]!.argument)
  expect(['a.txt', 'notes.md'].map(read)).toEqual(['a', 'old\nx\nmine\n'])
})

test('what two chats may both have changed is reverted only by name', async () => {
  const { turn, run, newChat, write, root } = await changingChat(commit)
  const other = await newChat()
  const { files, patch } = await turn((agent) =>
    agent.use('Bash', { command: 'make' }, () =>
      other.turn((second) => second.use('Bash', { command: 'make' }, () => write('b.txt', 'b'))),
    ),
  )
  expect(files).toMatchObject([{ path: 'b.txt', uncertain: true }])
  await expect(run('revert', { patch })).rejects.toThrow('b.txt may have been changed by another chat')
  await run('revert', { patch, file: 'b.txt' })
  expect(existsSync(join(root, 'b.txt'))).toBe(false)
})

test('the text of secret and ignored files stays out of the patch, and is restored', async () => {
  const { turn, run, read } = await changingChat(
    `echo local > .gitignore; mkdir api; for f in .env api/.env.local local; do echo hush $f > $f; done; ${commit}`,
  )
  const { files, patch } = await turn(async (agent) => {
    await agent.bash('cp .env copy.txt')
    await agent.bash('mv api/.env.local moved.txt; echo more >> moved.txt')
    for (const name of ['.env', 'local']) await agent.write(name, 'hush again\n')
  })
  expect(paths(files)).toEqual(['.env', 'copy.txt', 'local', 'moved.txt'])
  expect(read(patch)).not.toContain('hush')
  await run('revert', { patch, commands })
  expect(['.env', 'api/.env.local', 'local'].map(read).join('')).toBe(
    'hush .env\nhush api/.env.local\nhush local\n',
  )
})

test("a secret's text stays out of the patch under any name, and is restored", async () => {
  const key = 'sk-live-0123456789abcdef'
  const { turn, run, read } = await changingChat(`
    echo .env > .gitignore; printf 'KEY=${key}\\nPIN=hush\\n' > .env; echo 'grep PIN .env > copy' > backup.sh
    mkdir web; echo hush > shared.conf; ln -s ../shared.conf web/.env; ${commit}`)
  const first = await turn(async (agent) => {
    await agent.bash('sh backup.sh')
    await agent.write('client.js', `connect('${key}')\n`)
    await agent.write('web/.env', 'hush again\n')
    await agent.write('a.txt', 'plain\n')
  })
  const second = await turn((agent) => agent.bash('rm .env client.js copy'))
  expect(paths(first.files)).toEqual(['a.txt', 'client.js', 'copy', 'shared.conf'])
  expect(read(first.patch)).toContain('+plain')
  expect(read(first.patch) + read(second.patch)).not.toMatch(/hush|sk-live/)
  await run('revert', { patch: second.patch, commands })
  expect(read('copy')).toBe('PIN=hush\n')
})

test('a short or encoded secret stays out of the patch, and an ordinary setting does not', async () => {
  const { turn, read } = await changingChat(`
    echo .env > .gitignore; ${commit}
    printf '%s\\n' 'export DB_PASSWORD="p@ss word" # mine' URL=pg://app:tiger@db/app MODE=production > .env`)
  const encoded = (text: string, as: BufferEncoding) => Buffer.from(text).toString(as)
  const pasted = [
    'p@ss word',
    'tiger',
    'p%40ss%20word',
    encoded('p@ss word', 'hex'),
    ...['', 'a:', 'app:'].map((user) => encoded(`${user}p@ss word!`, 'base64')),
  ]
  const { patch } = await turn(async (agent) => {
    for (const [at, text] of pasted.entries()) await agent.write(`${at}.js`, `connect('${text}')\n`)
    await agent.write('a.txt', 'production\n')
  })
  expect(read(patch).match(/^\+(?!\+).*/gm)).toEqual(['+production'])
})

test("a revert says that a nested repository's history did not come back", async () => {
  const { turn, run, read } = await changingChat(
    `${commit}; git init -q lib; cd lib; echo old > f; ${commit}`,
  )
  const { patch } = await turn((agent) => agent.bash('rm -rf lib'))
  expect((await run('revert', { patch, commands })).message).toBe(
    'Reverted lib/f. Left unchanged: lib/.git is a folder of which no copy was kept.',
  )
  expect(read('lib/f')).toBe('old\n')
})

const withSubmodule = `git init -q ../lib; (cd ../lib; echo old > f; ${commit}); git submodule -q add ../lib lib; ${commit}`

test('a deleted submodule gets its files and its .git file back', async () => {
  const { turn, run, shell, read } = await changingChat(withSubmodule)
  const { patch } = await turn((agent) => agent.bash('rm -rf lib'))
  expect((await run('revert', { patch, commands })).message).toBe('Reverted 2 files.')
  expect(read('lib/f')).toBe('old\n')
  expect(shell('git status --porcelain; git -C lib ls-files')).toBe('f\n')
})

test('a submodule that was deleted with its history gets its files back', async () => {
  const { turn, run, shell, read } = await changingChat(withSubmodule)
  const { patch } = await turn((agent) =>
    agent.use('Bash', { command: 'make' }, () => shell('rm -rf lib .git/modules/lib')),
  )
  expect((await run('revert', { patch, commands })).message).toBe(
    "Reverted lib/f. Left unchanged: lib/.git points to the submodule's history, which is gone.",
  )
  expect(read('lib/f')).toBe('old\n')
})

test('a revert names a large ignored folder that a command changed, and restores the files that it named', async () => {
  const { turn, run, read, shell } = await changingChat(`
    echo data > .gitignore; ${commit}; mkdir -p data/rows data/.cache; echo old | tee data/db > data/named
    cd data/rows; seq ${limits.ignoredFolderFiles + 1} | xargs touch`)
  const hidden = (script: string) =>
    turn((agent) => agent.use('Bash', { command: 'make' }, () => shell(script)))
  expect((await hidden('cat data/db; touch data/.cache/last-run')).files).toEqual([])

  const { patch } = await turn((agent) => agent.bash('echo new > data/named'))
  await run('revert', { patch, commands })
  expect(read('data/named')).toBe('old\n')

  for (const script of ['echo new > data/db', 'rm data/rows/777', 'find data -type f -delete']) {
    const { patch } = await hidden(`${script}; echo more >> a.txt`)
    expect((await run('revert', { patch, commands })).message, script).toContain(
      'Left unchanged: data is a folder of which no copy was kept.',
    )
  }
  const named = await turn((agent) => agent.bash('cp a.txt data; find data -mindepth 1 -delete'))
  expect(paths(named.files)).toContain('data')
  expect((await hidden('git clean -fdx data')).files).toMatchObject([{ path: 'data', change: 'deleted' }])
})

test('a file past the limit is listed as not kept, and a revert says that it left it', async () => {
  const { turn, run, write, root } = await changingChat(commit)
  write('big.bin', '')
  truncateSync(join(root, 'big.bin'), limits.keptFileBytes + 1)
  const { files, patch } = await turn((agent) => agent.bash('echo new > big.bin; echo new > a.txt'))
  expect(files[1]).toMatchObject({ path: 'big.bin', change: 'modified', isNotKept: true })
  expect((await run('revert', { patch, commands })).message).toBe(
    'Reverted a.txt. Left unchanged: big.bin is over 50 MB, so no copy was kept.',
  )
})

function bytesUnder(folder: string): number {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => statSync(join(folder, name)))
    .reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0)
}

test('a small change to a large file stores little, and all of it expires by days of use', async () => {
  const { turn, run, kernel, settings, root } = await changingChat(
    `${commit}; head -c 6000000 /dev/urandom > db`,
  )
  const stored = () => bytesUnder(join(kernel.dataFolder, 'changes/contents'))
  await turn((agent) => agent.bash('printf abc >> db'))
  const once = stored()
  const { patch } = await turn((agent) => agent.bash('printf abc >> db'))
  expect(stored() - once).toBeLessThan(1024 * 1024)

  const start = Date.now()
  onTestFinished(() => void vi.useRealTimers())
  async function startOn(day: number): Promise<void> {
    vi.setSystemTime(start + day * 86_400_000)
    await expire(kernel)
    vi.useRealTimers()
  }
  settings.set('diff.keep_days', 3)
  for (const day of [40, 0, 1]) await startOn(day)
  await run('revert', { patch, commands })
  expect(statSync(join(root, 'db')).size).toBe(6_000_003)
  for (const day of [2, 3, 4, 5]) await startOn(day)
  expect([existsSync(patch), stored()]).toEqual([false, 0])
})
