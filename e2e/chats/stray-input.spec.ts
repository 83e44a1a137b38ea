import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import { use } from '../support/script'

const approval = (page: Page) => page.getByRole('region', { name: 'Approval needed' })
const allow = (page: Page) => page.getByRole('button', { name: 'Allow once' })

test('a click or a held key meant for one approval never reaches the next', async ({
  app,
  machine,
  client,
}) => {
  const files = ['a', 'b', 'c', 'd']
  machine.model.on('Touch', ...files.map((file) => use('Bash', { command: `touch ${file}` })))
  const chat = await ChatDriver.create(client)
  await app.clock.install()
  await app.goto(new URL(`/chats/${chat.id}`, app.url()).href)
  await chat.send('Touch')
  await allow(app).hover()
  // With the page's time stopped, each next approval has only just come, however slow the machine is.
  await app.clock.pauseAt(Date.now() + 60_000)
  const press = async (clickCount: number) => {
    await app.mouse.down({ clickCount })
    await app.mouse.up({ clickCount })
  }

  await press(1)
  await expect(approval(app)).toContainText('touch b')
  await press(2)
  await press(1)

  await app.clock.runFor(600)
  await press(1)
  await expect(approval(app)).toContainText('touch c')

  await allow(app).focus()
  await app.keyboard.down('Enter')
  await expect(approval(app)).toContainText('touch d')
  await allow(app).focus()
  await app.keyboard.down('Enter')
  await app.keyboard.up('Enter')

  await app.clock.resume()
  await app.getByRole('button', { name: 'Deny' }).click()
  await chat.idle()
  expect(files.filter((file) => existsSync(join(machine.project, file)))).toEqual(['a', 'b', 'c'])
})

test('the second half of a double click leaves alone the dialog that the first opened', async ({ app }) => {
  await app.getByRole('link', { name: 'Context Editor' }).click()
  await app.getByRole('button', { name: 'Add Node' }).click()
  await expect(app.getByLabel('Name', { exact: true })).toBeFocused()
  await app.mouse.down({ clickCount: 2 })
  await app.mouse.up({ clickCount: 2 })
  await app.keyboard.type('Auth')
  await expect(app.getByLabel('Name', { exact: true })).toHaveValue('Auth')
})

test('the Inbox keeps the focus, and a revoked browser drops its chats', async ({ app, machine, client }) => {
  machine.model.on('Touch', ...['a', 'b'].map((file) => use('Bash', { command: `touch ${file}` })))
  const chats = [await ChatDriver.create(client), await ChatDriver.create(client)]
  await app.goto(new URL('/chats/inbox', app.url()).href)
  for (const chat of chats) await chat.send('Touch')
  await expect(approval(app)).toHaveCount(2)
  await allow(app).first().press('Enter')
  await expect(approval(app).and(app.locator(':focus'))).toContainText('touch a')

  const stored = () =>
    app.evaluate(async () => {
      const done = (request: IDBRequest) =>
        new Promise<any>((end) => (request.onsuccess = () => end(request.result)))
      const database = await done(indexedDB.open('vibeward'))
      const tables = ['chats', 'chatFiles', 'chatTexts']
      return Promise.all(tables.map((name) => done(database.transaction(name).objectStore(name).count())))
    })
  await expect.poll(async () => Math.min(...(await stored()))).toBeGreaterThan(0)
  const pairings = await client.call('pairings.list')
  await client.call('pairings.revoke', { id: pairings.find(({ current }: any) => !current)!.id })
  await expect(app.getByText('This browser is not paired')).toBeVisible()
  await expect.poll(stored).toEqual([0, 0, 0])
  await expect(app.getByText('Touch')).toHaveCount(0)
})
