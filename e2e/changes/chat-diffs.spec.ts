import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import { gate, say, use } from '../support/script'

const bash = (command: string) => use('Bash', { command })

async function chatThatRuns(client): Promise<ChatDriver> {
  const chat = await ChatDriver.create(client)
  await chat.command('allow', 'Bash')
  return chat
}

test("every kind of change is listed, and the person's repository is left alone", async ({
  machine,
  client,
}) => {
  machine.write('old name.txt', 'a file long enough\nto be known again\nafter its move\n')
  machine.write('gone.txt', 'bye\n')
  machine.write('.gitignore', '*.log\n')
  machine.commit('More')
  machine.write('staged.txt', 'staged\n')
  machine.git('add', 'staged.txt')
  machine.write('src/greet.js', "// the person's own edit\nconst a = 'Helo'\n")
  const marker = join(machine.root, 'ran')
  machine.git('config', 'diff.external', `touch ${marker}`)
  const repository = () =>
    execFileSync('sh', ['-c', 'find .git -type f | sort | xargs cksum'], { cwd: machine.project }).toString()
  const before = repository()

  const chat = await chatThatRuns(client)
  machine.model.on(
    'Change',
    bash(
      `sed -i.bak s/Helo/Hello/ src/greet.js; rm gone.txt src/*.bak; mv 'old name.txt' né.txt; printf '\\0\\1' > pic.bin`,
    ),
    use('Write', { file_path: join(machine.project, 'debug.log'), content: 'ignored' }),
  )
  await chat.turn('Change things')
  const { files, patch } = chat.turns[0].changes
  expect(files).toEqual([
    { path: 'debug.log', change: 'added', lines: { added: 1, removed: 0 }, isIgnored: true },
    { path: 'gone.txt', change: 'deleted', lines: { added: 0, removed: 1 } },
    { path: 'né.txt', from: 'old name.txt', change: 'renamed', lines: { added: 0, removed: 0 } },
    { path: 'pic.bin', change: 'added' },
    { path: 'src/greet.js', change: 'modified', lines: { added: 1, removed: 1 } },
  ])
  expect(chat.text).toContain(
    `### Modified Files\n\ndebug.log\ngone.txt\nné.txt\npic.bin\nsrc/greet.js\n\n<!-- patch: ${patch} -->`,
  )
  expect(repository()).toBe(before)
  expect(existsSync(marker)).toBe(false)

  machine.model.on('Age', bash('find . -name .git -prune -o -type f -exec touch -t 200101010000 {} +'))
  await chat.turn('Age the files')
  machine.git('reset', '-q')
  machine.git('gc', '-q', '--prune=now')
  expect(await chat.call('diff', { patch, file: 'src/greet.js' })).toContain(
    " // the person's own edit\n-const a = 'Helo'\n+const a = 'Hello'",
  )
  await expect(chat.call('diff', { patch: '../../.git/config', file: 'x' })).rejects.toThrow(
    'no longer in .vibing/patches',
  )
  machine.model.on('After', bash('echo more >> staged.txt'))
  await chat.turn('After the pruning')
  expect(chat.turns[2].changes.files).toMatchObject([{ path: 'staged.txt', lines: { added: 1, removed: 0 } }])
})

test("two chats in one tree do not claim each other's changes", async ({ machine, client }) => {
  const [first, second] = [await chatThatRuns(client), await chatThatRuns(client)]
  const hold = gate()
  const write = (name: string) => use('Write', { file_path: join(machine.project, name), content: name })
  machine.model.on('First', write('first.txt'), bash('touch first-shell.txt'), say('Waiting', hold.wait))
  machine.model.on(
    'Second',
    write('second.txt'),
    bash(`node -e "require('fs').writeFileSync('unnamed.txt', '')"`),
  )
  await first.send('First')
  await hold.reached
  await second.turn('Second')
  hold.open()
  await first.idle()

  const claims = ({ turns }: ChatDriver) =>
    turns[0].changes.files.map(({ path, uncertain }) => (uncertain ? `${path}?` : path))
  expect(claims(first)).toEqual(['first-shell.txt', 'first.txt'])
  expect(claims(second)).toEqual(['second.txt', 'unnamed.txt'])
})

test('outside a repository the chat works, and a named file has its diff', async ({ machine, client }) => {
  rmSync(join(machine.project, '.git'), { recursive: true })
  mkdirSync(join(machine.project, '.git'))
  const chat = await ChatDriver.create(client)
  machine.model.on('Write', use('Write', { file_path: join(machine.project, 'new.txt'), content: 'x' }))
  await chat.turn('Write it')
  expect(chat.state.warnings).toEqual([expect.stringContaining('not a git repository')])
  expect(chat.turns[0].changes).toMatchObject({ files: [{ path: 'new.txt', lines: { added: 1 } }] })
})
