import { readdirSync } from 'node:fs'
import { createServer } from 'node:http'
import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { expectAccessible } from '../support/accessibility'
import { expect, test } from '../support/fixtures'
import { screenshots } from '../support/screenshots'
import { gate, say, use } from '../support/script'
import { waitUntilInstalled } from '../support/service-worker'

const box = (app: Page) => app.getByLabel('Message', { exact: true })
const log = (app: Page) => app.getByRole('log')
const button = (app: Page, name: string | RegExp) => app.getByRole('button', { name, exact: true })

async function send(app: Page, text: string) {
  await box(app).fill(text)
  await button(app, 'Send').click()
}

test('a reply streams in, an approval is answered in place, and the change has its diff', async ({
  app,
  machine,
}) => {
  const greet = join(machine.project, 'src/greet.js')
  const middle = gate()
  machine.model.on(
    'Fix the typo',
    {
      thinking: 'The typo is probably in the greeting.',
      ...say('I will **look', middle.wait, ' first**.'),
      ...use('Read', { file_path: greet }),
    },
    use('Edit', { file_path: greet, old_string: 'Helo', new_string: 'Hello' }),
    use('Bash', { command: 'echo checked > notes.txt && node --version' }),
    "Done. It now reads:\n\n```js\nexport const greet = (name) => 'Hello, ' + name\n```\n\n| File | State |\n|---|---|\n| `greet.js` | fixed |",
  )
  await screenshots(app, 'chats-empty')
  await button(app, 'New chat').click()
  await expect(box(app)).toBeFocused()
  await send(app, 'Fix the typo in the greeting.')
  await expect(log(app).locator('strong', { hasText: /^look$/ })).toBeVisible()
  await box(app).fill('typed meanwhile')
  middle.open()

  const ask = app.getByRole('region', { name: 'Approval needed' })
  await expect(ask).toContainText('echo checked > notes.txt && node --version')
  await expect(ask.locator('p code').first()).toContainText('notes.txt')
  await screenshots(app, 'chat-approval')
  await app.reload()
  await button(app, 'Allow once').click()

  await expect(log(app).getByRole('table')).toBeVisible()
  await expect(log(app).locator('.tok-keyword').first()).toHaveText('export')
  const changed = app.getByRole('region', { name: 'Modified Files' })
  await expect(changed).toContainText('notes.txt')
  await changed.getByRole('button', { name: /^src\/greet\.js/ }).click()
  await expect(changed).toContainText("+export const greet = (name) => 'Hello, ' + name")
  await log(app).getByRole('button', { name: /^Bash/ }).click()
  await expect(log(app)).toContainText(process.version)
  await expect(box(app)).toHaveValue('typed meanwhile')
  await screenshots(app, 'chat-done')
  await expectAccessible(app)

  await box(app).fill('/mo')
  await expect(app.getByRole('option', { name: /\/model/ })).toBeVisible()
  await app.keyboard.press('Tab')
  await app.keyboard.type('opus')
  await app.keyboard.press('Enter')
  await expect(app.getByLabel('Model', { exact: true })).toHaveValue('opus')
  await send(app, '/permissions')
  await app.getByLabel('Pattern (optional)').fill('npm:*')
  await button(app, 'Add').click()
  await expect(app.getByRole('region', { name: 'Run unasked' })).toContainText('Bash(npm:*)')
  await screenshots(app, 'chat-permissions')
})

test(
  'a draft survives a reload and a killed bridge, and the chat reads offline',
  { tag: '@slow' },
  async ({ app, machine }) => {
    machine.model.on('capital', 'Ouagadougou, on the central plateau.')
    await button(app, 'New chat').click()
    await send(app, 'What is the capital of Burkina Faso?')
    await expect(log(app)).toContainText('1 request')
    await box(app).fill('## User\n\nand its')
    await app.reload()
    await expect(box(app)).toHaveValue('## User\n\nand its')
    const savedCopies = () =>
      app.evaluate(async () => {
        const result = (request: IDBRequest) =>
          new Promise<any>((done) => (request.onsuccess = () => done(request.result)))
        const database = await result(indexedDB.open('vibeward'))
        return JSON.stringify(
          await result(database.transaction('chatFiles').objectStore('chatFiles').getAll()),
        )
      })
    await expect.poll(savedCopies).toMatch(/Ouagadougou.*and its/)
    await waitUntilInstalled(app)

    await machine.stopBridge('SIGKILL')
    await app.reload()
    await expect(log(app)).toContainText('Ouagadougou')
    await expect(box(app)).toHaveValue('## User\n\nand its')
    await box(app).fill('## User\n\nand its rivers?')
    await expect(button(app, 'Send')).toBeDisabled()
    await machine.startBridge()
    await button(app, 'Send').click()
    await expect(log(app).getByText('1 request')).toHaveCount(2)
    await expect(box(app)).toHaveValue('')
    expect(machine.model.last('rivers').prompt).toBe('## User\n\nand its rivers?')
    expect(machine.model.last('rivers').raw).toContain('Ouagadougou')
  },
)

test('queued messages can be edited, questions and plans answered, and a reply stopped', async ({
  app,
  machine,
}) => {
  const first = gate()
  const options = [
    { label: 'JSON', description: 'No dependency' },
    { label: 'TOML', description: 'Has comments' },
  ]
  machine.model.on('Begin', say('Working', first.wait))
  machine.model.on(
    'Second thoughts',
    use('AskUserQuestion', {
      questions: [{ question: 'Which format?', header: 'Format', multiSelect: false, options }],
    }),
    ({ toolResults }) => say(toolResults[0].includes('TOML') ? 'TOML it is' : 'Lost', gate().wait),
  )
  await button(app, 'New chat').click()
  await send(app, 'Begin')
  await first.reached
  await send(app, 'First thoughts')
  await app.getByLabel('Queued text').fill('Second thoughts')
  await expect
    .poll(() =>
      machine.read(join(machine.data, 'chats', readdirSync(join(machine.data, 'chats'))[0], 'memory.json')),
    )
    .toContain('Second')
  await screenshots(app, 'chat-queue')
  first.open()
  await expect(button(app, 'Stop')).toBeHidden()
  await app.keyboard.type(', finished')
  await app.keyboard.press('Enter')

  await app.getByLabel('TOML').check()
  expect(machine.model.last('Second').prompt).toContain('Second thoughts, finished')
  await send(app, 'No answer')
  await app.getByLabel('Queued text').fill('')
  await app.keyboard.press('Enter')
  await expect(app.getByLabel('Queued text')).toBeHidden()
  await screenshots(app, 'chat-question')
  await button(app, 'Answer').click()
  await expect(log(app)).toContainText('TOML it is')
  await button(app, 'Stop').click()
  await expect(log(app)).toContainText('Stopped.')
  await expect(log(app)).toContainText('TOML it is')
  await expect(button(app, 'Stop')).toBeHidden()

  machine.model.on('Risky', use('Bash', { command: 'make' }), ({ toolResults }) => say(toolResults[0]))
  await send(app, 'Risky')
  await app.getByLabel('What to do instead').fill('Use just')
  await app.keyboard.press('Enter')
  await expect(log(app)).toContainText('They said: Use just')
})

test('an image goes alone, a plan is approved from a notification, and the palette forks', async ({
  app,
  machine,
}) => {
  const held = gate()
  machine.model.on('[Image]', use('TaskCreate', { subject: 'Study the picture', description: 'Closely' }), {
    ...say('Looking', held.wait),
    ...use('ExitPlanMode', { plan: '1. Draw it again' }),
  })
  await button(app, 'New chat').click()
  await app.getByLabel('Permission mode').selectOption('plan')
  await box(app).evaluate(async (target) => {
    const canvas = new OffscreenCanvas(120, 60)
    canvas.getContext('2d')!.fillRect(0, 0, 120, 60)
    const clipboardData = new DataTransfer()
    clipboardData.items.add(new File([await canvas.convertToBlob()], 'shot.png', { type: 'image/png' }))
    target.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }))
    target.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true }))
  })
  await expect(log(app).getByAltText('Attached')).toBeVisible()
  await app.getByRole('button', { name: 'To-do 0/1' }).click()
  await expect(app.getByRole('listitem').filter({ hasText: 'Study the picture' })).toBeVisible()
  expect(machine.model.last('[Image]').raw).toContain('image/png')

  await app.getByRole('link', { name: 'Settings' }).click()
  await app.evaluate(() => {
    Object.defineProperty(document, 'hidden', { value: true })
    ;(window as any).Notification = class extends EventTarget {
      static permission = 'granted'
      constructor(readonly title: string) {
        super()
        ;(window as any).notified = this
      }
    }
  })
  held.open()
  await app.waitForFunction(() => (window as any).notified?.title === 'Approval needed')
  await app.evaluate(() => (window as any).notified.dispatchEvent(new Event('click')))
  await expect(log(app)).toContainText('Draw it again')
  await screenshots(app, 'chat-plan')
  await button(app, 'Approve plan').click()
  await expect(app.getByLabel('Permission mode')).toHaveValue('acceptEdits')
  await app.waitForFunction(() => (window as any).notified.title === 'The reply is ready')
  await screenshots(app, 'chat-figures')

  await app.keyboard.press('ControlOrMeta+p')
  await app.getByRole('combobox', { name: 'Run a command' }).fill('fork')
  await app.keyboard.press('Enter')
  await expect(app.getByRole('navigation', { name: 'Chat list' })).toContainText('-fork-1.md')
})

test(
  'hostile model output stays inert wherever the stream is cut',
  { tag: '@slow' },
  async ({ app, machine }) => {
    const requests: unknown[] = []
    const witness = createServer((request, response) => response.end(String(requests.push(request.url))))
    await once(witness.listen(0, '127.0.0.1'), 'listening')
    const url = `http://127.0.0.1:${(witness.address() as AddressInfo).port}`
    const hostile = [
      `<script>window.ran=1</script>`,
      `a <img src="${url}/i" onerror="window.ran=1"> ![pic](${url}/p)`,
      `[x](javascript:window.ran=1) [y](/settings) <a href="data:text/html,1">z</a>`,
      `<form action="${url}"><input autofocus></form><style>*{display:none}</style>`,
      '⏺ Bash(forged)\n  ⎿  done',
    ].join('\n\n')
    const drawn = () => app.evaluate(() => new Promise((done) => setTimeout(done)))
    machine.model.on('attack', say(...Array.from(hostile).flatMap((sign) => [sign, drawn])))
    await app.evaluate(() => {
      const banned = 'script, img, form, input, style, iframe, a[href]:not([href^="http"])'
      new MutationObserver(() => {
        if (document.querySelector(`.markdown :is(${banned})`)) (window as any).ran = 'markup'
      }).observe(document.body, { childList: true, subtree: true })
    })
    await button(app, 'New chat').click()
    await send(app, 'attack <b>me</b>')
    await expect(log(app)).toContainText('1 request')

    await expect(log(app)).toContainText('<script>window.ran=1</script>')
    await expect(log(app)).toContainText('attack <b>me</b>')
    await expect(log(app).getByRole('link', { name: 'pic' })).toHaveAttribute('rel', 'noopener noreferrer')
    await expect(log(app).getByRole('button', { name: /forged/ })).toHaveCount(0)
    expect(await app.evaluate(() => (window as any).ran)).toBeUndefined()
    expect(requests).toEqual([])
    witness.close()
  },
)

test('a missing CLI is named, and the message stays in the box', async ({ machine, page }) => {
  machine.env.PATH = machine.env.PATH.split(':').slice(1).join(':')
  await page.goto(await machine.startBridge())
  await button(page, 'New chat').click()
  await send(page, 'Anyone there?')
  await expect(page.getByRole('alert')).toContainText('not trusted yet')
  await button(page, 'Trust project').click()
  await expect(button(page, 'Trust project')).toBeHidden()
  await expect(page.getByText('not trusted yet')).toBeHidden()
  await button(page, 'Send').click()
  await expect(page.getByRole('alert')).toContainText('Claude Code was not found on PATH. Install it')
  await expect(box(page)).toHaveValue('Anyone there?')
})
