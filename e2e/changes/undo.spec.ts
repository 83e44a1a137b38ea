import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, cpSync, existsSync, readdirSync, rmSync, statSync, symlinkSync, watch } from 'node:fs'
import { join } from 'node:path'
import { ChatDriver } from '../support/chat-driver'
import { chatFile } from '../support/chat-files'
import { expect, test } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { gate, say, use } from '../support/script'

const numbered = (count = 30) => Array.from({ length: count }, (_, at) => `line ${at + 1}\n`).join('')
const shell = (machine: Machine, script: string, cwd = machine.project) =>
  execFileSync('sh', ['-ec', script], { cwd, env: machine.env, encoding: 'utf8' })

/** Every name, kind, mode, link and content of the working tree. */
const treeOf = (machine: Machine, cwd?: string) =>
  shell(
    machine,
    `find . -name .git -prune -o -name .vibing -prune -o -printf '%p %M %l\\n' -type f -exec cksum {} \\; | sort`,
    cwd,
  )

/** A turn that runs a script. Gives its patch. */
async function turn(machine: Machine, chat: ChatDriver, script: string): Promise<string> {
  const path = join(machine.root, `script-${chat.turns.length}.sh`)
  machine.write(path, script)
  machine.model.on('Run it', use('Bash', { command: `sh -e ${path}` }))
  await chat.command('permission', 'bypassPermissions')
  await chat.turn('Run it')
  return chat.turns.at(-1).changes.patch
}

const run = (chat: ChatDriver, name: string, argument: object) =>
  chat.command(name, JSON.stringify({ commands: 'revert', ...argument }))
const undo = ({ client }: ChatDriver, result: any) =>
  client.call('chats.command', { projectId: client.projectId, ...result.undo })

const everyKind = String.raw`
  sed -i 's/line 2$/two/; s/line 29/twenty-nine/' text.txt latin.txt auto.bat rot.secret
  sed -i 's/line 2\r/two\r/' crlf.txt auto.bat
  rm gone.txt gone.bin gone-link gone.bat gone.secret
  mkdir -p deep/er; echo new > 'deep/er/né "w".txt'; : > empty; printf '\0new' > new.bin; ln -s text.txt new-link
  mv 'old name.txt' moved.txt; echo more >> moved.txt; chmod +x moved.txt
  printf '\0\2' >> pic.bin; chmod -x run.sh; ln -sfn crlf.txt link
  rm was-file; mkdir was-file; echo inside > was-file/in; rm -r was-folder; echo flat > was-folder
  rm was-link; echo real > was-link; rm to-link; ln -s text.txt to-link; printf 'no newline' >> tail.txt`

function prepareEveryKind(machine: Machine): void {
  for (const name of ['text.txt', 'rot.secret']) machine.write(name, numbered())
  for (const name of ['crlf.txt', 'auto.bat']) machine.write(name, numbered().replaceAll('\n', '\r\n'))
  machine.write('latin.txt', Buffer.from(`caf\xe9\n${numbered()}`, 'latin1'))
  machine.write('old name.txt', numbered().toUpperCase())
  machine.write('.gitattributes', '*.bat text eol=crlf\n*.secret filter=rot\n')
  for (const way of ['clean', 'smudge']) machine.git('config', `filter.rot.${way}`, 'tr a-z n-za-m')
  shell(
    machine,
    String.raw`echo bye > gone.txt; printf '\0old' > gone.bin; ln -s nowhere gone-link; printf 'a\r\nb\r\n' > gone.bat
    echo hush > gone.secret; printf '\0\1' > pic.bin; echo run > run.sh; chmod +x run.sh; ln -s text.txt link
    echo file > was-file; mkdir was-folder; echo x > was-folder/x; ln -s run.sh was-link; echo plain > to-link; echo t > tail.txt`,
  )
  chmodSync(join(machine.project, 'text.txt'), 0o600)
}

test(
  'every kind of change is reverted and put back exactly, after git gc and a restart',
  { tag: '@slow' },
  async ({ machine, client }) => {
    prepareEveryKind(machine)
    machine.write('src/greet.js', 'stashed\n')
    machine.git('stash', '-q')
    machine.git('add', '-A')
    shell(machine, 'echo key > own.key; chmod 600 own.key; echo run > own.sh; chmod 750 own.sh')
    let chat = await ChatDriver.create(client)
    const before = treeOf(machine)
    const patch = await turn(machine, chat, `${everyKind}; rm own.key own.sh`)
    for (const path of [patch, join(machine.project, chat.path)]) expect(statSync(path).mode & 0o077).toBe(0)
    const after = treeOf(machine)
    await run(chat, 'keep', { patch, isKept: false })
    machine.git('reset', '-q')
    machine.git('gc', '-q', '--prune=now')
    const repository = () => shell(machine, 'find .git -type f | sort | xargs cksum')
    const untouched = repository()

    const result = await run(chat, 'revert', { patch })
    expect(result.message).toMatch(/^Reverted \d+ files\.$/)
    expect(treeOf(machine)).toBe(before)
    await expect(run(chat, 'revert', { patch })).rejects.toThrow('reverted already')

    await machine.stopBridge('SIGKILL')
    await machine.startBridge()
    await client.reconnect()
    chat = await ChatDriver.open(client, chat.id)
    await undo(chat, result)
    expect(treeOf(machine)).toBe(after)
    await chat.turn('Anything new?')
    expect(machine.model.last('Anything new?').raw).not.toContain('reviewed your changes')

    await test.step('with nothing but the patch, text goes back and the rest is named', async () => {
      rmSync(join(machine.data, 'changes/turns'), { recursive: true })
      const { markdown } = await run(chat, 'revert', { patch })
      expect(markdown).toMatch(/pic.bin is not in the patch.*gone.bin is not in the patch.*own.key is not/s)
      for (const name of ['text.txt', 'rot.secret']) expect(machine.read(name)).toBe(numbered())
      expect(machine.read('auto.bat')).toBe(numbered().replaceAll('\n', '\r\n'))
    })
    expect(repository()).toBe(untouched)
  },
)

test("the person's edits are merged or left alone, and Codex hears what was reverted", async ({
  machine,
  client,
}) => {
  for (const name of ['a.txt', 'b.txt', 'c.txt', 'crlf.txt']) machine.write(name, `${name}\n${numbered()}`)
  machine.write('crlf.txt', numbered().replaceAll('\n', '\r\n'))
  machine.write('.gitattributes', '* text=auto\n')
  machine.git('config', 'core.safecrlf', 'false')
  machine.commit('More')
  const chat = await ChatDriver.create(client, 'codex')
  const patch = await turn(
    machine,
    chat,
    String.raw`sed -i -E 's/line (2|15|29)\b/agent \1/' ?.txt crlf.txt; mv c.txt d.txt; echo new > new.txt`,
  )
  const edit = (name: string, from: string, to: string) =>
    machine.write(name, machine.read(name).replace(from, to))
  const agentLines = (name: string) => machine.read(name).match(/agent \d+/g)
  edit('a.txt', 'line 3\n', 'mine\nand more\n')
  edit('b.txt', 'agent 15', 'agent 15, improved')
  // With both its neighbours gone, the patch alone could not place this change.
  for (const line of ['line 14', 'line 16']) edit('crlf.txt', line, 'mine')
  machine.git('gc', '-q', '--prune=now')
  edit('d.txt', 'line 8', 'mine')
  edit('new.txt', 'new', 'mine')

  await run(chat, 'keep', { patch, file: 'a.txt', hunk: 2 })
  await run(chat, 'revert', { patch, file: 'a.txt', hunk: 1 })
  expect(agentLines('a.txt')).toEqual(['agent 2', 'agent 29'])
  await expect(run(chat, 'revert', { patch, file: 'b.txt' })).rejects.toThrow(
    'Nothing was changed: b.txt was edited since, at line 16.',
  )
  await expect(run(chat, 'revert', { patch, file: 'a.txt', hunk: 3 })).rejects.toThrow('has no hunk 4')
  await expect(chat.command('revert', 'a.txt')).rejects.toThrow('must be JSON')

  const result = await run(chat, 'revert', { patch })
  expect(result.message).toMatch(
    /^Reverted 3 files\. Left unchanged: new.txt was edited since it was made\. b.txt/,
  )
  expect(machine.read('a.txt')).toBe(
    `a.txt\n${numbered().replace('line 3\n', 'mine\nand more\n').replace('line 29', 'agent 29')}`,
  )
  expect(agentLines('b.txt')).toHaveLength(3)
  expect(machine.read('c.txt')).toBe(`c.txt\n${numbered().replace('line 8', 'mine')}`)
  expect(machine.read('crlf.txt')).toBe(
    numbered()
      .replace(/line 1[46]/g, 'mine')
      .replaceAll('\n', '\r\n'),
  )
  expect(machine.read('new.txt')).toBe('mine\n')

  const hold = gate()
  machine.model.on('Next', say('Reading', hold.wait))
  await chat.send('Next')
  await hold.reached
  await expect(run(chat, 'revert', { patch })).rejects.toThrow('Wait for the reply')
  await expect(undo(chat, result)).rejects.toThrow('Wait for the reply')
  hold.open()
  await chat.idle()
  expect(machine.model.last('Next').raw).toMatch(
    /Reverted: a.txt, only @@ -13,7 \+13,7 @@.*Reverted: d.txt \(which you had renamed from c.txt\)/,
  )

  edit('c.txt', 'line 20', 'later')
  await run(chat, 'unrevert', { patch, file: 'd.txt' })
  expect(existsSync(join(machine.project, 'c.txt'))).toBe(false)
  expect(machine.read('d.txt').match(/agent \d+|mine|later/g)).toEqual([
    'agent 2',
    'mine',
    'agent 15',
    'later',
    'agent 29',
  ])
  await chat.turn('Last')
  expect(
    machine.model.last('Last').raw.match(/Reverted: crlf.txt|Put back as you had left it: d.txt/g),
  ).toHaveLength(2)
})

test("vibing.nvim's patches are reverted in their worktree, and no patch reaches outside", async ({
  machine,
  client,
}) => {
  machine.write('a.txt', numbered())
  machine.write('pic.bin', `\0${numbered(200)}`)
  machine.commit('More')
  const side = join(machine.root, 'side')
  machine.git('worktree', 'add', '-q', side)
  async function chatWith(name: string, base: string, diff: string, root = machine.project) {
    const patch = join(root, `.vibing/patches/${name}.patch`)
    machine.write(`.vibing/patches/${name}.patch`, `# vibing-request-diff base: ${base}\n${diff}`)
    machine.write(
      `.vibing/chat/${name}.md`,
      chatFile({ reply: `### Modified Files\n\na.txt\n\n<!-- patch: ${patch} -->` }),
    )
    const chat = await ChatDriver.open(client, `.vibing/chat/${name}.md`)
    return () => run(chat, 'revert', { patch })
  }

  const diff = shell(machine, `sed -i 's/line 15/agent/' a.txt pic.bin; git diff --binary -M`, side)
  shell(machine, `sed -i 's/line 13/mine/; 1i top' a.txt`, side)
  const main = treeOf(machine)
  await (
    await chatWith('side', side, diff)
  )()
  expect(shell(machine, 'git diff --name-only', side)).toBe('a.txt\n')
  expect(machine.read(join(side, 'a.txt'))).toBe(`top\n${numbered().replace('line 13', 'mine')}`)
  expect(treeOf(machine)).toBe(main)

  await test.step('as is a turn of our own, also once the chat has moved on', async () => {
    machine.git('worktree', 'add', '-q', '.vibing/worktrees/own')
    machine.write('.vibing/chat/own.md', chatFile({ fields: 'working_dir: .vibing/worktrees/own' }))
    const chat = await ChatDriver.open(client, '.vibing/chat/own.md')
    const patch = await turn(machine, chat, 'rm a.txt')
    machine.write(chat.path, machine.read(chat.path).replace(/^working_dir: .*/m, 'working_dir: .'))
    await chat.until(() => chat.state.workingDir === '.')
    await run(chat, 'revert', { patch })
    expect(machine.read('.vibing/worktrees/own/a.txt')).toBe(numbered())
  })

  const created = (path: string) =>
    `diff --git a/${path} b/${path}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+hello\n`
  await test.step('a project that has moved, with a patch saved on Windows', async () => {
    machine.write('made.txt', 'hello\n')
    await (
      await chatWith('moved', '/old/shop', created('made.txt').replaceAll('\n', '\r\n'), '/old/shop')
    )()
    expect(treeOf(machine)).toBe(main)
  })

  const outside = join(machine.root, 'outside')
  for (const path of [join(outside, 'x'), '.git/x']) machine.write(path, 'hello\n')
  symlinkSync(outside, join(machine.project, 'out'))
  const escapes = await chatWith(
    'escapes',
    machine.project,
    ['../outside/x', 'out/x', '.git/x'].map(created).join(''),
  )
  expect((await escapes()).markdown).toMatch(
    /is not a file of the working tree.*which is no folder.*is not a file/s,
  )
  await expect((await chatWith('elsewhere', outside, created('x')))()).rejects.toThrow(
    'no folder of this project',
  )
  machine.git('worktree', 'remove', '--force', side)
  await expect((await chatWith('gone', side, diff))()).rejects.toThrow('is gone')
  expect(machine.read(join(outside, 'x')) + machine.read('.git/x')).toBe('hello\nhello\n')
})

test('a revert that a crash interrupts is finished at the next start, and can be undone', async ({
  machine,
  client,
}) => {
  const folder = join(machine.project, 'many')
  for (let at = 0; at < 400; at++) machine.write(`many/${at}.txt`, `${at}\n`)
  cpSync(folder, join(machine.root, 'before'), { recursive: true })
  const chat = await ChatDriver.create(client)
  const patch = await turn(machine, chat, 'for file in many/*; do echo agent >> $file; done')

  const watcher = watch(folder)
  run(chat, 'revert', { patch }).catch(() => {})
  await once(watcher, 'change')
  await machine.stopBridge('SIGKILL')
  watcher.close()
  machine.write('many/1.txt', '1\n')
  machine.write('many/2.txt', 'mine\n')
  await machine.startBridge()
  await client.reconnect()

  await run(chat, 'keep', { patch, isKept: false })
  expect(shell(machine, 'diff -rq many ../before || true')).toBe(
    'Files many/2.txt and ../before/2.txt differ\n',
  )
  await run(chat, 'unrevert', { patch })
  expect(readdirSync(folder).filter((name) => !machine.read(`many/${name}`).endsWith('\nagent\n'))).toEqual([
    '2.txt',
  ])
})

test('what a command writes after Claude has moved it to the background can be reverted', async ({
  machine,
  client,
}) => {
  const chat = await ChatDriver.create(client)
  const [go, late] = [join(machine.root, 'go'), join(machine.project, 'late.txt')]
  const command = `mkfifo ${go}; cat ${go} > /dev/null; echo late > late.txt`
  const answering = gate()
  machine.model.on('Build', use('Bash', { command, timeout: 1000 }), say(answering.wait, 'Done.'))
  await chat.command('permission', 'bypassPermissions')
  const ended = chat.turn('Build')
  await answering.reached
  expect(machine.model.last('Build').toolResults[0]).toContain('background')
  machine.write(go, 'now')
  await expect.poll(() => existsSync(late) && machine.read(late)).toBe('late\n')
  answering.open()
  await ended
  const { patch, files } = chat.turns[0].changes
  expect(files).toMatchObject([{ path: 'late.txt' }])
  // Claude answers the command's end in a turn of its own, which would refuse the revert.
  await chat.until(() => chat.turns.length === 2)
  await chat.idle()
  await run(chat, 'revert', { patch, file: 'late.txt' })
  expect(existsSync(late)).toBe(false)
})

for (const agent of ['claude', 'codex']) {
  test(`${agent}: what was changed before the bridge was killed is listed and reverted`, async ({
    machine,
    client,
  }) => {
    machine.write('.gitignore', 'local.txt\n')
    machine.write('local.txt', 'mine\n')
    machine.write('.vibing/run.sh', 'echo agent > src/greet.js; until [ -e ../killed ]; do sleep 0.05; done')
    const before = treeOf(machine)
    let chat = await ChatDriver.create(client, agent)
    await chat.command('permission', 'bypassPermissions')
    const local = { file_path: join(machine.project, 'local.txt') }
    machine.model.on(
      'Overwrite',
      ...(agent === 'claude' ? [use('Read', local)] : []),
      use('Edit', { ...local, old_string: 'mine', new_string: 'agent' }),
      use('Bash', { command: 'sh .vibing/run.sh' }),
    )
    await chat.send('Overwrite')
    await expect.poll(() => machine.read('src/greet.js')).toBe('agent\n')
    await machine.stopBridge('SIGKILL')
    machine.write('../killed', '')
    await machine.startBridge()
    await client.reconnect()
    chat = await ChatDriver.open(client, chat.id)
    await chat.until(() => chat.text.includes('### Modified Files\n\nlocal.txt\nsrc/greet.js\n'))

    const { pick } = await chat.command('rewind')
    const choices = await chat.command('rewind', pick.options[0].argument)
    const asked = await chat.command('rewind', choices.pick.options[2].argument)
    expect(asked.pick.about).toMatch(/while a command ran.*: src\/greet.js\.$/)
    expect((await chat.command('rewind', asked.pick.options[0].argument)).message).toBe('Reverted 2 files.')
    expect(treeOf(machine)).toBe(before)
  })

  test(
    `${agent}: code, conversation or both go back, and come back`,
    { tag: '@slow' },
    async ({ machine, client }) => {
      const { model } = machine
      const chat = await ChatDriver.create(client, agent)
      const write = (name: string, content: string) =>
        use('Write', { file_path: join(machine.project, name), content })
      const edit = (from: string, to: string) =>
        use('Edit', { file_path: join(machine.project, 'a.txt'), old_string: from, new_string: to })
      model.on('Alpha', write('a.txt', numbered()), 'Alpha made')
      model.on('Beta', edit('line 5', 'beta'), write('b.txt', 'b\n'), 'Beta made')
      model.on('Gamma', edit('beta', 'gamma'), 'Gamma made')
      await chat.turn('Alpha')
      await chat.command('context', 'src/greet.js')
      for (const message of ['Beta', '/compact', 'Gamma']) await chat.turn(message)
      const whole = chat.text
      async function rewind(message: string, what: string) {
        const choose = ({ pick }, label: string) =>
          chat.command('rewind', pick.options.find((option) => option.label.includes(label)).argument)
        return choose(await choose(await chat.command('rewind'), message), what)
      }
      async function known(asked: ChatDriver, prompt: string) {
        await asked.turn(prompt)
        const { raw } = model.last(prompt)
        expect(raw).not.toContain('The conversation so far')
        return ['Alpha made', 'Beta made', 'Gamma made'].filter((said) => raw.includes(said))
      }

      machine.write('a.txt', machine.read('a.txt').replace('line 20', 'mine'))
      const later = treeOf(machine)
      const both = await rewind('Beta', 'Code and')
      expect(machine.read('a.txt')).toBe(numbered().replace('line 20', 'mine'))
      expect(existsSync(join(machine.project, 'b.txt'))).toBe(false)
      expect(chat.text).toMatch(/Alpha made(?!.*Gamma).*## User <!-- unsent -->\n\nBeta\n$/s)
      await undo(chat, both)
      expect(chat.text).toBe(whole)
      expect(treeOf(machine)).toBe(later)

      await test.step('a file that conflicts in one turn is left out of all', async () => {
        machine.write('b.txt', 'mine\n')
        const code = await rewind('Alpha', 'Code only')
        expect(code.message).toMatch(/No file was reverted.*b.txt was edited.*a.txt was edited/)
        expect(machine.read('a.txt')).toContain('gamma')
        expect(chat.text).toBe(whole)
      })

      await rewind('Gamma', 'Conversation only')
      expect(await known(chat, 'After compacting')).not.toContain('Gamma made')
      expect(model.last('After compacting').raw).toContain('took out of this conversation: a.txt')
      await rewind('Beta', 'Conversation only')
      expect(await known(chat, 'Delta')).toEqual(['Alpha made'])
      expect(model.last('Delta').raw.match(/Helo, /g)).toHaveLength(1)
      expect(await known(chat, 'Epsilon')).toEqual(['Alpha made'])

      const { pick } = await chat.command('unrewind')
      expect(pick.options).toHaveLength(2)
      const restored = await ChatDriver.open(
        client,
        (await chat.command('unrewind', pick.options[1].argument)).openChat,
      )
      expect(await known(restored, 'Zeta')).toContain('Gamma made')

      await rewind('Alpha', 'Conversation only')
      expect(await known(chat, 'Afresh')).toEqual([])
    },
  )
}
