import { expectAccessible } from '../support/accessibility'
import { nodeRow } from '../support/context-editor'
import { expect, test } from '../support/fixtures'
import { newMapping, newNode, putRecords } from '../support/map-records'
import { screenshots } from '../support/screenshots'
import { gate, say } from '../support/script'

test(
  'VC Copilot suggests a diff that the person accepts or not, and says why when it cannot',
  { tag: '@slow' },
  async ({ app, client, machine }) => {
    await putRecords(client, [
      newNode({ id: 'money', name: 'Money', type: 'rule', content: 'Saved text' }),
      newMapping('money', 'src/billing/**'),
      newNode({ id: 'project-goal', name: 'Project Goal', mirrors: 'goal', content: 'Sell ferns' }),
    ])
    const copilot = app.getByRole('region', { name: 'VC Copilot' })
    const content = app.getByRole('textbox', { name: 'Content' })
    const button = (name: string) => copilot.getByRole('button', { name })
    async function ask(instruction: string): Promise<void> {
      await copilot.getByLabel('Instruction').fill(instruction)
      await button('Suggest changes').click()
    }
    const [cancelled, slow] = [gate(), gate()]
    machine.model.on('Be careful', '<why>Shorter.</why>\nCare.')
    machine.model.on('take ages', say(cancelled.wait, 'Too late'))
    machine.model.on(
      'name the unit',
      say(slow.wait, '<why>It names the unit.</why>\nKeep amounts in cents.\n\nRound once.'),
    )

    await app.keyboard.press('ControlOrMeta+6')
    await app.getByRole('button', { name: 'Edit Money' }).click()
    await content.fill('Be careful with money.\n\nRound once.')
    await app.getByRole('button', { name: 'VC', exact: true }).click()
    await ask('')
    await button('Dismiss').click()
    await expect(content).toContainText('Be careful with money.')
    const { body, prompt } = machine.model.last('Be careful')
    expect(body.tools ?? []).toEqual([])
    expect(JSON.parse(prompt)).toMatchObject({
      governs: ['src/billing/**'],
      project: expect.stringContaining('Sell ferns'),
    })

    await ask('take ages')
    await cancelled.reached
    await button('Cancel').click()
    await ask('name the unit')
    await slow.reached
    await expect(copilot.getByRole('progressbar')).toBeVisible()
    await content.press('ControlOrMeta+End')
    await app.keyboard.type(' At the end.')
    slow.open()
    await expect(copilot.getByRole('status')).toHaveText('It names the unit.')
    await expect(copilot.locator('.diff-line:is(.added, .removed) code')).toHaveText([
      '-Be careful with money.',
      '+Keep amounts in cents.',
    ])
    await screenshots(app, 'copilot')
    await expectAccessible(app)
    await button('Accept').click()
    await expect(content.locator('.cm-line')).toHaveText([
      'Keep amounts in cents.',
      '',
      'Round once. At the end.',
    ])
    await expect(nodeRow(app, 'Money')).toContainText('Saved text')

    const requests = machine.model.requests.length
    await client.call('projects.trust', { id: client.projectId, trusted: false })
    await ask('')
    await expect(copilot.getByRole('alert')).toContainText('shop is not trusted yet')
    await button('Trust project').click()
    await ask('x'.repeat(110_000))
    await expect(copilot.getByRole('alert')).toContainText('The limit is 0.1 MB.')
    const cutOff = gate()
    machine.model.on('wait for it', say(cutOff.wait))
    await ask('wait for it')
    await cutOff.reached
    await machine.stopBridge()
    await expect(copilot.getByRole('alert')).toContainText('not connected')
    await expect(copilot).toContainText('it needs the bridge')
    machine.env.PATH = machine.env.PATH.replace(/^[^:]*:/, '').replace(':/usr/bin:/bin', '')
    await machine.startBridge()
    await expect(copilot.getByRole('alert')).toBeHidden()
    await ask('')
    await expect(copilot.getByRole('alert')).toContainText('Claude Code was not found on PATH. Install it')
    expect(machine.model.requests).toHaveLength(requests + 1)

    await app.getByRole('button', { name: 'Save Changes' }).click()
    await expect(nodeRow(app, 'Money')).toContainText('Keep amounts in cents.')
  },
)
