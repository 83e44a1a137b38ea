import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { chromium, type Page } from '@playwright/test'
import { expectAccessible } from '../support/accessibility'
import { installAcpAgents } from '../support/acp-agents'
import { nodeRow } from '../support/context-editor'
import { expect, test } from '../support/fixtures'
import { newNode, putRecords } from '../support/map-records'
import { phase, planRow, ticket } from '../support/plan'
import { screenshots } from '../support/screenshots'
import { gate, use } from '../support/script'
import { waitUntilInstalled } from '../support/service-worker'
import { agentsBin, findChromium } from '../support/tools'

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
const heading = (page: Page) => page.getByRole('heading', { level: 1 })

test('the guide leads, by keyboard, from no agent to an answer by the rules', async ({ machine, page }) => {
  const press = (key: string) => page.keyboard.press(key)
  const message = page.getByLabel('Message', { exact: true })
  const agentStep = page.getByRole('listitem', { name: 'Have an agent' })
  machine.env.PATH = machine.env.PATH.replace(`${agentsBin}:`, '')
  machine.write('.cursor/rules/greet.mdc', '---\nalwaysApply: true\n---\nSalutations end with a zebra.\n')
  const filler = 'A paragraph.\n\n'.repeat(30)
  machine.model.on(
    '挨拶',
    { ...use('Bash', { command: 'node -p 6*7' }), text: filler },
    `${filler}With a zebra.`,
  )
  await page.addInitScript(
    () => (navigator.setAppBadge = async (count) => void ((window as any).badge = count)),
  )
  // Checks also start by themselves. One that found the agent first would take the button away.
  let checksPass = Promise.resolve()
  await page.routeWebSocket(/link$/, (socket) => {
    const bridge = socket.connectToServer()
    socket.onMessage(async (frame) => {
      if (frame.includes('"health.agent"')) await checksPass
      bridge.send(frame)
    })
  })
  await page.goto(await machine.startBridge())

  await expect(agentStep).toContainText('Claude Code was not found on PATH. Install it (npm install')
  await expect(agentStep).toContainText('Codex, opencode, or Copilot would do as well.')
  await screenshots(page, 'first-run')
  await expectAccessible(page)
  const installing = gate()
  checksPass = installing.wait()
  await button(page, 'Trust project').press('Enter')
  await expect(button(page, 'Import rules')).toBeFocused()
  await button(page, 'Check again').press('Enter')
  await expect(button(page, 'Check again')).toHaveAttribute('aria-busy', 'true')
  symlinkSync(join(agentsBin, 'claude'), join(machine.root, 'bin/claude'))
  installing.open()
  await expect(agentStep).toContainText('logged in')

  await button(page, 'Import rules').press('Enter')
  for (const next of ['Approve all', 'Start a chat']) {
    await expect(button(page, next)).toBeFocused()
    await press('Enter')
  }
  await expect(message).toBeFocused()
  await expect(message).toHaveAttribute('placeholder', 'Ask anything')

  // Neither a screen's key nor the Enter that ends a composition acts in the box.
  const chatAddress = page.url()
  const devtools = await page.context().newCDPSession(page)
  await press('ControlOrMeta+4')
  await devtools.send('Input.imeSetComposition', { text: 'あいさつ', selectionStart: 4, selectionEnd: 4 })
  await devtools.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter' })
  await devtools.send('Input.insertText', { text: '挨拶' })
  await expect(message).toHaveValue('挨拶')
  await press('Enter')
  await expect(button(page, 'Allow once')).toBeVisible()
  expect(page.url()).toBe(chatAddress)
  await expect(page.locator('.message > p')).toHaveText(['挨拶'])
  expect(machine.model.last('挨拶').raw).toContain('Salutations end with a zebra.')

  await expect.poll(() => page.evaluate('badge')).toBe(1)
  await press('ArrowUp')
  await expect(button(page, 'Allow once')).toBeFocused()
  await press('Enter')
  await expect(page.getByText('With a zebra.', { exact: true })).toBeInViewport()
  await expect(message).toBeFocused()
  await expect.poll(() => page.evaluate('badge')).toBe(0)

  await press('Escape')
  await press('?')
  await expect(page.getByRole('dialog')).toContainText(/Context EditorCtrl\+6.*Stop the replyCtrl\+\./)
  await page.emulateMedia({ colorScheme: 'dark' })
  await expectAccessible(page)
  await press('Escape')
  await expect(page.getByRole('log')).toBeFocused()
  await expectAccessible(page)
})

test(
  'it installs, and on a Mac every screen has a key, a link and a way back',
  { tag: '@slow' },
  async ({ machine, client, launchOptions }) => {
    await putRecords(client, [
      newNode({ id: 'tokens', name: 'Tokens', type: 'rule', content: 'Never log one.' }),
      newNode({ id: 'style', name: 'Style', type: 'standard', content: 'Short functions.' }),
      phase('Launch', 1),
      ticket('Pay', 1, { phaseId: 'launch' }),
      ticket('Ship', 2),
    ])
    // Chromium installs nothing from a private window or the headless shell, which the usual fixture is.
    const browser = await chromium.launchPersistentContext(join(machine.root, 'profile'), {
      ...launchOptions,
      executablePath: findChromium(),
      userAgent: 'Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) Chrome/140.0.0.0',
      colorScheme: 'dark',
    })
    try {
      const [page] = browser.pages()
      await page.goto(await machine.pairingLink())
      await waitUntilInstalled(page)
      const devtools = await browser.newCDPSession(page)
      expect(await devtools.send('Page.getInstallabilityErrors')).toEqual({ installabilityErrors: [] })
      const { shortcuts } = JSON.parse((await devtools.send('Page.getAppManifest')).data!)
      for (const { name, url } of shortcuts) {
        await page.goto(machine.origin + url)
        await expect(page.getByRole('heading', { name, exact: true })).toBeVisible()
      }

      await page.keyboard.press('Escape')
      const screens = page.getByRole('navigation', { name: 'Screens' }).getByRole('link')
      await expect(screens.first()).toContainText('⌘1')
      for (const [at, key] of ['1', '2', '3', '4', '5', '6', '7', '8', 'k'].entries()) {
        await page.keyboard.press(`Meta+${key}`)
        await expect(heading(page)).toHaveText((await screens.nth(at).getAttribute('title'))!)
        // The tests of each screen look at it in light.
        await expectAccessible(page, ['color-contrast'])
      }

      await page.goto(`${machine.origin}/tickets/pay`)
      await planRow(page, 'Ship').click()
      await expect(page.getByLabel('Name')).toHaveValue('Ship')
      await page.goBack()
      await expect(page.getByLabel('Name')).toHaveValue('Pay')

      // A link finds its node while another project is open.
      await button(page, 'Switch project: shop').click()
      await page.getByRole('option', { name: 'Add project' }).click()
      await button(page, 'Start without a folder').click()
      await page.getByRole('dialog').getByLabel('Name').fill('Other')
      await page.keyboard.press('Enter')
      await expect(button(page, 'Switch project: Other')).toBeFocused()
      await page.goto(`${machine.origin}/context/tokens`)
      await expect(nodeRow(page, 'Tokens')).toHaveAttribute('aria-current', 'true')
      await nodeRow(page, 'Style').click()
      await expect(nodeRow(page, 'Style')).toHaveAttribute('aria-current', 'true')
      await page.goBack()
      await expect(nodeRow(page, 'Tokens')).toHaveAttribute('aria-current', 'true')
    } finally {
      await browser.close()
    }
  },
)

test(
  'without Claude, another agent is offered and answers the first chat',
  { tag: '@slow' },
  async ({ machine, page }) => {
    machine.env.PATH = machine.env.PATH.replace(`${agentsBin}:`, '')
    installAcpAgents(machine)
    machine.model.on('Who is there', 'The other agent')
    await machine.vibeward('trust')
    await page.goto(await machine.startBridge())
    await button(page, 'Use opencode').click()
    await expect(page.getByRole('listitem', { name: 'Have an agent' })).toContainText(/opencode.*logged in/)

    await button(page, 'Start a chat').click()
    await page.getByLabel('Message', { exact: true }).fill('Who is there?')
    await button(page, 'Send').click()
    await expect(page.getByRole('log')).toContainText('The other agent')
    await expect(page.getByLabel('Agent', { exact: true })).toHaveValue('opencode')
  },
)
