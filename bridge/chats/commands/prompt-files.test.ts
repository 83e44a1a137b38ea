import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { fakeBridge } from '../../../e2e/support/fake-agent'
import { writeTree } from '../../../e2e/support/scratch-tree'
import { complete } from '../views/completion'

test('a command in a folder is named after it, also beside a link that leads in a circle', async () => {
  const { root, kernel, newChat, send, nextTurn } = fakeBridge()
  writeTree(root, { '.claude/commands/ops/ship.md': 'Ship $ARGUMENTS now.' })
  symlinkSync('.', join(root, '.claude/commands/again'))
  const chat = newChat()
  expect((await complete({ ...kernel, chat }, '/ops'))[0].insert).toBe('/ops:ship')
  await send(chat, '/ops:ship v2')
  const turn = await nextTurn()
  expect(turn.prompt.text).toBe('Ship v2 now.')
  turn.end()
})
