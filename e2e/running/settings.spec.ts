import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { expectAccessible } from '../support/accessibility'
import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import { screenshots } from '../support/screenshots'

const field = (page: Page, label: string) => page.getByLabel(label, { exact: true })
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })

async function openPage(page: Page, name: string): Promise<void> {
  await page.getByRole('link', { name: 'Settings' }).click()
  await page.getByRole('navigation', { name: 'Settings pages' }).getByRole('link', { name }).click()
}

const valueOf = (client: any, wanted: string) => async () =>
  (await client.call('settings.list')).find(({ key }: any) => key === wanted).value

test('permissions are set in forms, and survive a restart', async ({ app, machine, client }) => {
  await openPage(app, 'Permissions')
  await field(app, 'permissions.mode').selectOption({ label: 'Bypass' })
  await expect(app.getByText('New chats in all projects run commands')).toBeVisible()
  await field(app, 'permissions.deny').fill('WebFetch\nBash(curl:*)')
  await button(app, 'Add rule').click()
  await field(app, 'Tools').fill('Edit, Write')
  await field(app, 'permissions.ask').focus()
  await expect(app.getByRole('alert')).toContainText('needs paths, or it matches nothing')
  await field(app, 'Paths').fill('migrations/**')
  await field(app, 'permissions.ask').focus()
  await expect
    .poll(valueOf(client, 'permissions.rules'))
    .toEqual([{ tools: ['Edit', 'Write'], action: 'deny', paths: ['migrations/**'] }])
  await screenshots(app, 'settings')
  await expectAccessible(app)

  await machine.stopBridge()
  await expect(app.getByText('These settings live in the bridge')).toBeVisible()
  await machine.startBridge()
  await expect(field(app, 'permissions.deny')).toHaveValue('WebFetch\nBash(curl:*)')
  await button(app, 'Reset permissions.deny').click()
  await expect(field(app, 'permissions.deny')).toHaveValue('')
})

test('a number is read as it was meant or refused, and typing outlives a reload', async ({ app, client }) => {
  const key = 'agent.orchestration.max_concurrent'
  await openPage(app, 'Cost and limits')
  await field(app, key).fill('05')
  await app.reload()
  await expect.poll(valueOf(client, key)).toBe(5)
  await field(app, key).fill('1e')
  await field(app, key).press('Enter')
  await expect(app.getByRole('alert')).toContainText('"1e" is not a whole number')
  expect(await valueOf(client, key)()).toBe(5)

  await expect(field(app, 'agent.token_usage.cache_ttl_sec')).toBeHidden()
  await button(app, 'Advanced').click()
  await expect(field(app, 'agent.token_usage.cache_ttl_sec')).toHaveValue('3300')
  await screenshots(app, 'settings-limits')
})

test('a project is renamed, removed and brought back, with or without a folder', async ({
  app,
  machine,
  client,
}) => {
  await app.getByRole('link', { name: 'Settings' }).click()
  await expect(field(app, 'Name')).toHaveValue('shop')
  await client.call('projects.rename', { id: client.projectId, name: 'Store' })
  await expect(field(app, 'Name')).toHaveValue('Store')

  const addProject = async () => {
    await app.getByRole('button', { name: /^Switch project/ }).click()
    await app.getByRole('option', { name: 'Add project' }).click()
    return app.getByRole('dialog')
  }
  const dialog = await addProject()
  await button(app, 'Start without a folder').click()
  await dialog.getByLabel('Name').fill('Idea')
  await button(app, 'Add project').click()
  await expect(dialog).toBeHidden()
  await expect(field(app, 'Name')).toHaveValue('Idea')
  await field(app, 'Name').fill('  ')
  await button(app, 'Save').click()
  await expect(app.getByRole('alert')).toHaveText('A name is required.')
  await field(app, 'Name').fill('Plan')
  await button(app, 'Save').click()
  await expect(button(app, 'Switch project: Plan')).toBeVisible()
  await button(app, 'Remove project').click()
  await expect(button(app, 'Switch project: Store')).toBeVisible()
  await button(app, 'Undo').click()
  await expect(button(app, 'Switch project: Plan')).toBeVisible()

  mkdirSync(join(machine.project, 'packages'))
  await addProject()
  await dialog.getByLabel('Project folder').fill(join(machine.project, 'packages'))
  await button(app, 'Add project').click()
  await expect(app.getByText('That folder is part of Store, which you have already')).toBeVisible()
})

test("a project's own agent, mode and lists hold for it alone", async ({ app, machine, client }) => {
  await client.call('settings.set', { key: 'permissions.deny', value: ['WebFetch'] })
  await openPage(app, 'Agents')
  await field(app, 'Scope of adapter').selectOption('This project')
  await field(app, 'adapter').selectOption({ label: 'Codex' })
  await openPage(app, 'Permissions')
  await field(app, 'Scope of permissions.deny').selectOption('This project')
  await field(app, 'permissions.deny').fill('Bash(curl:*)')
  await field(app, 'Scope of permissions.deny').selectOption('All projects')
  await expect(field(app, 'permissions.deny')).toHaveValue('WebFetch')
  await field(app, 'Scope of permissions.mode').selectOption('This project')
  await field(app, 'permissions.mode').selectOption({ label: 'Bypass' })
  await expect(app.getByText('New chats in shop run commands')).toBeVisible()
  await screenshots(app, 'settings-project')

  expect((await ChatDriver.create(client)).state).toMatchObject({
    agent: 'codex',
    permissions: { mode: 'bypassPermissions', deny: ['WebFetch', 'Bash(curl:*)'] },
    unconfirmed: [],
  })
  mkdirSync(join(machine.home, 'other'))
  const other = await client.call('projects.add', { path: join(machine.home, 'other') })
  const { id } = await client.call('chats.create', { projectId: other.id })
  expect((await ChatDriver.open(client, id)).state).toMatchObject({
    agent: 'claude',
    permissions: { mode: 'acceptEdits', deny: ['WebFetch'] },
  })
  await expect(client.call('projects.rename', { id: other.id, name: ' ' })).rejects.toThrow(
    'The name cannot be empty.',
  )
})
