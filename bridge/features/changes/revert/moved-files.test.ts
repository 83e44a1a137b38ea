import { statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { clockSlackMs } from '../../../git/calls/version'
import { changingChat } from '../../../../e2e/support/changing-chat'

const commit = 'git add -A; git commit -qm Start'
const commands = 'revert'

/** Only a file that is older than a call by more than the file system's slack counts as moved in. */
async function untilOld(path: string): Promise<void> {
  const { birthtimeMs } = statSync(path)
  const isOld = () => Date.now() > birthtimeMs + 2 * clockSlackMs(birthtimeMs)
  await vi.waitUntil(isOld, { timeout: 60_000, interval: 10 })
}

test('a file that another was moved into goes back only with that one', async () => {
  const { turn, run, read, write } = await changingChat(commit)
  const { patch } = await turn((agent) => agent.bash('mv a.txt a.old; echo new > a.txt'))
  await expect(run('revert', { patch, file: 'a.old' })).rejects.toThrow('a.old holds what was in a.txt')
  write('a.txt', 'mine\n')
  await expect(run('revert', { patch, commands })).rejects.toThrow('a.old holds what was in a.txt')
  write('a.txt', 'new\n')
  expect((await run('revert', { patch, commands })).message).toBe('Reverted 2 files.')
  expect(read('a.txt')).toBe('a')
})

test('a moved file stays if the person has used its old name meanwhile', async () => {
  const { turn, run, read, write } = await changingChat(commit)
  const { patch } = await turn(async (agent) => {
    await agent.bash('mv a.txt a.old')
    write('a.txt', 'mine')
    await agent.write('a.txt', 'agent')
  })
  expect((await run('revert', { patch, commands })).message).toContain('a.old was moved here')
  expect([read('a.txt'), read('a.old')]).toEqual(['mine', 'a'])

  const { pick } = await run('revert', { patch, file: 'a.old' })
  expect(pick?.about).toContain('may be the only copy')
  expect(read('a.old')).toBe('a')
  expect((await run('revert', pick!.options[0]!.argument)).message).toBe('Reverted a.old.')
})

test.each([
  ['b.txt', ['sh ../move b.txt']],
  ['c.txt', ['sh ../move b.txt', 'mv b.txt c.txt']],
])('a revert asks before it deletes the only copy, which is now %s', async (file, calls) => {
  const setUp = `${commit}; printf only > ../only; echo 'mv ../only $1' > ../move`
  const { turn, run, read, root } = await changingChat(setUp)
  await untilOld(join(root, '../only'))
  const { patch } = await turn(async (agent) => {
    for (const call of calls) await agent.bash(call)
  })
  await expect(run('revert', { patch, commands })).rejects.toThrow(`${file} was moved here`)
  expect((await run('revert', { patch, file })).pick?.about).toContain('may be the only copy')
  expect(read(file)).toBe('only')
})

test('a rewind keeps a moved copy if it has to leave the file that it came from', async () => {
  const { turn, run, read, write } = await changingChat(commit)
  const first = await turn((agent) => agent.bash('mv a.txt a.old; echo new > a.txt'))
  await run('revert', { patch: first.patch, file: 'a.txt' })
  await turn((agent) => agent.bash('rm a.txt'))
  write('a.txt', 'mine')

  await run('rewind', { turn: first.key, what: 'code', commands })
  expect(['a.txt', 'a.old'].map(read)).toEqual(['mine', 'a'])
})
