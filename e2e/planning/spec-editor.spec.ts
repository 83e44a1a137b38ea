import { expectAccessible } from '../support/accessibility'
import { editNode, nodeRow } from '../support/context-editor'
import { expect, test } from '../support/fixtures'
import { newNode, putRecords, sendEdits } from '../support/map-records'
import { connectMcp } from '../support/mcp-client'
import { screenshots } from '../support/screenshots'
import { waitUntilInstalled } from '../support/service-worker'

test(
  'the spec is written offline, outlives a reload, and is the same thing as its nodes',
  { tag: '@slow' },
  async ({ app, machine }) => {
    const field = (name: string) => app.getByRole('textbox', { name, exact: true })
    const constraints = () =>
      app
        .getByRole('region', { name: 'Constraints' })
        .getByRole('textbox')
        .evaluateAll((boxes) => boxes.map((box: any) => box.value))
    await waitUntilInstalled(app)
    await machine.stopBridge()
    await app.keyboard.press('ControlOrMeta+2')
    await field('Description').fill('A shop for **house plants**.')
    await field('Tech stack').fill('- Node.js\n- SQLite')
    await field('Non-goals').fill('No marketplace.')
    await app.getByRole('button', { name: 'Add constraint' }).click({ delay: 100 })
    await app.keyboard.type('Amounts are in cents.\nNo trackers.\nRuns on a phone.\n')
    await app.keyboard.press('Backspace')
    await app.keyboard.press('Alt+ArrowUp')
    await expect.poll(constraints).toEqual(['Amounts are in cents.', 'Runs on a phone.', 'No trackers.'])
    await app
      .locator('.line-grip')
      .last()
      .dragTo(field('Constraint 1'), { targetPosition: { x: 9, y: 2 } })
    await field('Goal').fill('Sell a fern')
    await expect(app.getByText('Editing…')).toBeVisible()
    app.on('dialog', (leaving) => void leaving.dismiss())
    await expect(() => app.reload({ timeout: 2000 })).toPass()
    await expect(field('Goal')).toHaveText('Sell a fern')
    await expect.poll(constraints).toEqual(['No trackers.', 'Amounts are in cents.', 'Runs on a phone.'])
    await expect(app.getByText('Saved', { exact: true })).toBeVisible()

    await machine.startBridge()
    const mcp = await connectMcp(machine)
    const intent = () => mcp.call('vibeless_declare_intent', { description: 'plants' })
    await expect.poll(intent).toMatch(/Constraint: No trackers\. \(rule/)
    // A pause is enough, with the cursor still in the field.
    await field('Goal').fill('Sell a fern a day')
    await expect.poll(intent).toMatch(/Project Goal \(spec.*Sell a fern a day/)

    await app.getByRole('link', { name: 'Context Editor' }).click()
    await editNode(app, 'Project Goal', 'Sell a cactus')
    await nodeRow(app, 'Non-Goals').getByRole('switch').click()
    await app.getByRole('link', { name: 'Spec Editor' }).click()
    await expect(field('Goal')).toHaveText('Sell a cactus')
    await expect(app.getByText('is switched off')).toBeVisible()
    await screenshots(app, 'spec')
    await expectAccessible(app)
    await field('Non-goals').fill('No marketplace, ever.')
    await app.keyboard.press('Escape')
    await expect(app.getByText('is switched off')).toBeHidden()
    await app.getByRole('button', { name: 'Remove constraint 1' }).click()
    await app.keyboard.press('Escape')
    await expect.poll(intent).not.toContain('No trackers.')
    await app.keyboard.press('ControlOrMeta+z')
    await expect.poll(constraints).toEqual(['No trackers.', 'Amounts are in cents.', 'Runs on a phone.'])
    await mcp.close()
  },
)

test(
  'a spec edited in two places keeps both versions, and one too long stays in its field',
  { tag: '@slow' },
  async ({ app, client, machine }) => {
    const base = newNode({ id: 'project-goal', name: 'Project Goal', mirrors: 'goal', content: 'Sell ferns' })
    const goal = app.getByRole('textbox', { name: 'Goal', exact: true })
    await putRecords(client, [base])
    await app.keyboard.press('ControlOrMeta+2')
    await expect(goal).toHaveText('Sell ferns')
    await app.clock.install()
    await app.clock.pauseAt(Date.now() + 60_000)
    await goal.fill('Sell palms')
    await sendEdits(client, [{ base, next: { ...base, content: 'Sell moss' } }])
    await app.clock.resume()
    await expect(app.getByRole('region', { name: 'Conflict' }).locator('pre')).toHaveText([
      'Sell palms',
      'Sell moss',
    ])
    await app.getByRole('button', { name: 'Use the other' }).click()
    await expect(goal).toHaveText('Sell moss')

    await goal.focus()
    await goal.evaluate((box) => {
      const clipboardData = new DataTransfer()
      clipboardData.setData('text/plain', `${'moss '.repeat(20)}\n`.repeat(55_000))
      box.dispatchEvent(new ClipboardEvent('paste', { clipboardData }))
    })
    await expect(app.getByRole('alert')).toContainText('The limit is 5 MB. What you typed is still here.')
    await app.reload()
    await expect(app.getByRole('alert')).toContainText('The limit is 5 MB.')
    await goal.press('ControlOrMeta+a')
    await app.keyboard.type('Sell ivy')
    await expect.poll(async () => (await machine.vibeward('search', 'ivy')).stdout).toContain('Project Goal')
  },
)
