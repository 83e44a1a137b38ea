import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { fakeBridge, until } from '../../e2e/support/fake-agent'

async function withChat() {
  const bridge = fakeBridge()
  const chat = bridge.newChat()
  await bridge.send(chat, 'first')
  ;(await bridge.nextTurn()).end('One.')
  await until(chat, 'idle')
  const { projectId } = chat
  const { copies, commands } = bridge.kernel
  const run = (name: string, argument = '') => commands.run({ projectId }, name, argument)
  const clean = () => rmSync(join(bridge.root, '.vibing'), { recursive: true })
  return { ...bridge, chat, run, clean, lost: () => copies.lostIn(projectId).length }
}

test('open and closed chats come back after their folder was cleaned away', async () => {
  const { kernel, root, chat, run, clean, lost } = await withChat()
  const closed = join(root, '.vibing/chat/never-opened.md')
  writeFileSync(closed, '---\nvibing.nvim: true\n---\n')
  const copy = kernel.copies.pathOf({ projectId: chat.projectId, path: '.vibing/chat/never-opened.md' })
  await expect.poll(() => existsSync(copy), { timeout: 20_000 }).toBe(true)
  clean()
  expect(lost()).toBe(2)
  await run('recover', 'restore')
  expect(readFileSync(chat.file.path, 'utf8')).toContain('One.')
  expect([lost(), existsSync(closed), existsSync(join(root, '.vibing/.gitignore'))]).toEqual([0, true, true])
})

test('a chat that was renamed or deleted is not lost', async () => {
  const { root, chat, run, clean, lost } = await withChat()
  renameSync(chat.file.path, join(root, '.vibing/chat/named.md'))
  chat.file.checkDisk()
  expect(lost()).toBe(0)
  await run('delete', chat.id)
  clean()
  expect(lost()).toBe(0)
})

test('a lost chat that the person lets go is in the trash', async () => {
  const { kernel, chat, run, clean, lost } = await withChat()
  kernel.chats.close(chat)
  clean()
  await run('recover', 'delete')
  expect(lost()).toBe(0)
  const { openChat } = await run('restore', (await run('restore')).pick!.options[0]!.argument)
  expect(kernel.chats.get(openChat!).file.document.toString()).toContain('One.')
})
