import type { Page } from '@playwright/test'
import { expectAccessible } from '../support/accessibility'
import { editNode, nodeRow } from '../support/context-editor'
import { expect, test } from '../support/fixtures'
import { newNode, putRecords, sendEdits } from '../support/map-records'
import { namesIn, planRow, ticket } from '../support/plan'
import { screenshots } from '../support/screenshots'

const field = (page: Page, name: string) => page.getByRole('textbox', { name, exact: true })
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })

/** The pause after which a form saves itself then never ends. */
async function neverPause(page: Page): Promise<void> {
  await page.evaluate(() => {
    const later = window.setTimeout
    window.setTimeout = ((run: () => void, ms?: number) => later(run, ms === 2000 ? 1e9 : ms)) as any
  })
}

test('Undo takes back what is still being typed, names it, and has a Redo', async ({ app }) => {
  await app.keyboard.press('ControlOrMeta+2')
  await neverPause(app)
  await field(app, 'Tech stack').fill('Node, Redis')
  await field(app, 'Non-goals').focus()
  await expect(app.getByText('Saved', { exact: true })).toBeVisible()
  await field(app, 'Non-goals').fill('OOPS')
  await button(app, 'Undo last change').click()
  await expect(app.getByText('Undone: Edit Non-Goals')).toBeVisible()
  await expect(field(app, 'Non-goals')).not.toContainText('OOPS')
  await expect(field(app, 'Tech stack')).toHaveText('Node, Redis')
  await app.keyboard.press('ControlOrMeta+Shift+z')
  await expect(field(app, 'Non-goals')).toHaveText('OOPS')
  await expect(button(app, 'Redo last change')).toBeDisabled()
})

test(
  "a node's draft follows its node, gives way to Restore, and belongs to its tab",
  { tag: '@slow' },
  async ({ app, client, context }) => {
    const base = newNode({ id: 'auth', name: 'Auth', content: 'Cookies\n\nEnd' })
    await putRecords(client, [base])
    await app.keyboard.press('ControlOrMeta+6')
    await button(app, 'Edit Auth').click()
    await app.getByLabel('Scope Name').fill('typed')
    await app.keyboard.press('Escape')
    for (const word of ['Tokens', 'Keys'])
      await sendEdits(client, [{ base, next: { ...base, content: `${word}\n\nEnd` } }])
    await button(app, 'Compare versions').click()
    await expect(app.getByRole('region', { name: 'Conflict' }).locator('mark')).toHaveText(['Keys', 'Tokens'])
    await expect(app.getByLabel('Scope Name')).toHaveValue('typed')
    await button(app, 'Keep both').press('Enter')
    await app.keyboard.press('ControlOrMeta+Enter')
    await expect(nodeRow(app, 'Auth')).toHaveText(/Auth\s*spec\s*typed\s*Keys/)

    await button(app, 'Edit Auth').click()
    await app.getByLabel('Content').fill('Half a thought')
    await button(app, 'History').click()
    await button(app, 'Restore').last().click()
    await expect(nodeRow(app, 'Auth')).toContainText('Cookies')
    await button(app, 'Undo').click()
    await expect(nodeRow(app, 'Auth')).toContainText('Keys')
    await button(app, 'Edit Auth').click()
    await expect(app.getByLabel('Content')).toHaveText('Half a thought')
    await button(app, 'History').click()
    await button(app, 'Restore').last().click()
    await editNode(app, 'Auth', 'Sessions')
    await expect(nodeRow(app, 'Auth')).toHaveText(/Auth\s*spec\s*Sessions/)

    await app.setViewportSize({ width: 900, height: 400 })
    await button(app, 'Add Node').click()
    await field(app, 'Name').press('ControlOrMeta+Enter')
    await expect(app.getByRole('alert')).toBeInViewport()
    await field(app, 'Name').fill('One')
    const other = await context.newPage()
    await other.goto(app.url())
    await button(other, 'Add Node').click()
    await expect(field(other, 'Name')).toHaveValue('')
    await field(other, 'Name').fill('Two')
    for (const tab of [other, app]) await button(tab, 'Create Node').click()
    await expect(other.locator('.node-name')).toHaveText(['Auth', 'One', 'Two'])
  },
)

test(
  "a ticket's History says what Restore changes, and a rename outlives its tab",
  { tag: '@slow' },
  async ({ app, client }) => {
    const base = ticket('Sum', 1, { criteria: [{ text: 'Rounds', done: false }] })
    await putRecords(client, [base, ticket('Tax', 2, { status: 'done' })])
    await app.keyboard.press('ControlOrMeta+4')
    await planRow(app, 'Sum').click()
    const pane = app.getByRole('region', { name: 'Ticket' })
    await pane.getByLabel('Met: Rounds').check()
    await pane.getByLabel('Status').press('c')
    await expect(pane.getByLabel('Status')).toHaveValue('cancelled')
    await button(app, 'History').click()
    const oldest = app.getByRole('list', { name: 'Earlier versions' }).getByRole('listitem').nth(1)
    await oldest.getByText('Restores the status, acceptance criteria').click()
    await expect(oldest).toContainText('Cancelled → To do')
    await expect(oldest.locator('.added')).toContainText('[ ] Rounds')
    await screenshots(app, 'ticket-history')
    await expectAccessible(app)
    await oldest.getByRole('button', { name: 'Restore' }).click()
    await expect(pane.getByLabel('Met: Rounds')).not.toBeChecked()
    await button(app, 'Undo').click()
    await expect(pane.getByLabel('Met: Rounds')).toBeChecked()

    await neverPause(app)
    await field(app, 'Name').fill('Total')
    app.on('dialog', (leaving) => void leaving.dismiss())
    await expect(() => app.goto(new URL('/tickets', app.url()).href, { timeout: 5000 })).toPass()
    await expect(planRow(app, 'Total')).toBeVisible()

    await button(app, 'Board').click()
    await planRow(app, 'Total').dragTo(app.getByRole('list', { name: 'Done' }))
    await expect(namesIn(app, 'Done')).toHaveText(['Total', 'Tax'])

    await app.setViewportSize({ width: 360, height: 720 })
    expect(await app.getByRole('link', { name: 'Search' }).boundingBox()).toMatchObject({
      width: 44,
      height: 44,
    })
    expect((await app.getByText('shop', { exact: true }).boundingBox())?.width).toBeGreaterThan(20)
  },
)
