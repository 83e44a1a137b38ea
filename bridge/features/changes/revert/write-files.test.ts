import { join } from 'node:path'
import { expect, test } from 'vitest'
import { changingChat } from '../../../../e2e/support/changing-chat'
import type { Journal } from './journal'
import { WorkTree } from './work-tree'
import { writeFiles } from './write-files'

test('a file that is saved during a revert is left, and so is the one that holds its earlier text', async () => {
  const { kernel, root, read, write } = await changingChat('echo old > a.old; echo new > a.txt')
  const { store } = kernel.callChanges.watch
  const [moved, made] = ['a.old', 'a.txt'].map((name) => new WorkTree(store).read(root, join(root, name))!)
  const steps = [
    { root, file: 'a.old', from: moved, holds: 'a.txt' },
    { root, file: 'a.txt', from: made, to: { ...moved, path: made.path } },
  ]
  write('a.txt', 'mine\n')

  expect(await writeFiles(store, { id: 'one', steps } as Journal)).toEqual({ done: [] })
  expect(['a.old', 'a.txt'].map(read)).toEqual(['old\n', 'mine\n'])
})
