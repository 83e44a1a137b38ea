import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { changingChat } from '../../../../e2e/support/changing-chat'

const commit = 'git add -A; git commit -qm Start'
const commands = 'revert'

test('a rewind takes out what was reverted after a later turn had removed it', async () => {
  const { turn, run, root } = await changingChat(`seq 30 > list.txt; ${commit}`)
  const list = () => readFileSync(join(root, 'list.txt'), 'utf8')
  const start = list()
  const first = await turn((agent) => agent.bash('echo new > made.txt; sed -i "2a top\n28a end" list.txt'))
  await turn((agent) => agent.bash('rm made.txt; sed -i /end/d list.txt'))
  await run('revert', { patch: first.patch, commands })
  expect(list()).toBe(start)

  await run('rewind', { turn: first.key, what: 'code', commands })
  expect([list(), existsSync(join(root, 'made.txt'))]).toEqual([start, false])
})

test('it does so too if the person has edited beside it, or the later turn was reverted by itself', async () => {
  const { turn, run, read, write } = await changingChat(`seq 30 > list.txt; ${commit}`)
  const start = read('list.txt')
  const first = await turn((agent) => agent.bash('sed -i "15a middle" list.txt'))
  const second = await turn((agent) => agent.bash('sed -i /middle/d list.txt'))
  await run('revert', { patch: first.patch, commands })
  await run('revert', { patch: second.patch, commands })
  write('list.txt', read('list.txt').replace('17', 'mine'))

  await run('rewind', { turn: first.key, what: 'code', commands })
  expect(read('list.txt')).toBe(start.replace('17', 'mine'))
})

test('a second rewind reverts nothing twice, though the file looks like what a reverted turn wrote', async () => {
  const { turn, run, read } = await changingChat(`printf 'a\\nb\\n' > list.txt; ${commit}`)
  const first = await turn((agent) => agent.write('list.txt', 'c\n'))
  for (const text of ['a\n', 'c\n']) await turn((agent) => agent.write('list.txt', text))
  await run('rewind', { turn: first.key, what: 'code' })
  await turn((agent) => agent.write('list.txt', 'd\n'))

  await run('rewind', { turn: first.key, what: 'code' })
  expect(read('list.txt')).toBe('a\nb\n')
})

test.each(['echo edited > a.txt', 'mv a.txt a.old; echo new > a.txt'])(
  'a rewind restores a file that was deleted a turn after: %s',
  async (command) => {
    const { turn, run, read, shell } = await changingChat(commit)
    const first = await turn((agent) => agent.bash(command))
    await turn((agent) => agent.bash('rm a.txt'))
    const { message } = await run('rewind', { turn: first.key, what: 'code', commands })
    expect(message).not.toContain('Left unchanged')
    expect([read('a.txt'), shell('git status --short')]).toEqual(['a', ''])
  },
)

test.each([
  ['rm a.txt', 'printf a > a.txt'],
  ['chmod +x a.txt', 'chmod -x a.txt'],
  ['echo x > made.txt', 'rm made.txt'],
])('"%s", taken back by "%s" and then reverted, is rewound', async (made, takenBack) => {
  const { turn, run, shell } = await changingChat(commit)
  const first = await turn((agent) => agent.bash(made))
  await turn((agent) => agent.bash(takenBack))
  await run('revert', { patch: first.patch, commands })

  await run('rewind', { turn: first.key, what: 'code', commands })
  expect(shell('git status --short')).toBe('')
})

test.each([
  ['rm a.txt', 'printf a > a.txt'],
  ['echo x >> a.txt', 'printf a > a.txt'],
])('"%s", taken back by "%s", made again and then reverted, is rewound', async (made, takenBack) => {
  const { turn, run, shell } = await changingChat(commit)
  const first = await turn((agent) => agent.bash(made))
  for (const command of [takenBack, made]) await turn((agent) => agent.bash(command))
  await run('revert', { patch: first.patch, commands })

  await run('rewind', { turn: first.key, what: 'code', commands })
  expect(shell('git status --short')).toBe('')
})

test('a change that the person took out, reverted and then made again is theirs', async () => {
  const { turn, run, read, write } = await changingChat(commit)
  const first = await turn((agent) => agent.write('a.txt', 'new'))
  write('a.txt', 'a')
  await run('revert', { patch: first.patch })
  write('a.txt', 'new')

  await run('rewind', { turn: first.key, what: 'code' })
  expect(read('a.txt')).toBe('new')
})
