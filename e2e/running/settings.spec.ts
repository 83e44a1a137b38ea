import { expect, test } from '../support/fixtures'
import { screenshots } from '../support/screenshots'

test('a setting is saved, survives a restart, and a bad value is named', async ({ app, machine }) => {
  await app.getByRole('link', { name: 'Settings' }).click()
  await app.getByRole('link', { name: 'Permissions' }).click()
  await app.getByLabel('permissions.deny', { exact: true }).fill('WebFetch\nBash(curl:*)')
  await app.getByLabel('permissions.rules', { exact: true }).fill('[{"tools": ["Bash"], "action": "maybe"}]')
  await app.keyboard.press('Tab')
  await expect(app.getByRole('alert')).toContainText('permissions.rules.0.action')
  await screenshots(app, 'settings')

  await machine.stopBridge()
  await expect(app.getByText('These settings live in the bridge')).toBeVisible()
  await machine.startBridge()
  await expect(app.getByLabel('permissions.deny', { exact: true })).toHaveValue('WebFetch\nBash(curl:*)')
  await app.getByRole('button', { name: 'Reset permissions.deny' }).click()
  await expect(app.getByLabel('permissions.deny', { exact: true })).toHaveValue('')
})
