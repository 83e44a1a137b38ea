import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Page, WebSocketRoute } from '@playwright/test'
import { expect, test } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { gate } from '../support/script'

const box = (app: Page) => app.getByLabel('Message', { exact: true })
const chatText = (machine: Machine) =>
  machine.read(
    join(
      '.vibing/chat',
      readdirSync(join(machine.project, '.vibing/chat')).find((name) => name.endsWith('.md'))!,
    ),
  )
const savedDraft = (machine: Machine) => () => chatText(machine).split('<!-- unsent -->')[1].trim()

/** A tab's link to the bridge, which can lose frames in one direction, or be down. */
async function faultyLink(page: Page) {
  const link = {
    loses: '' as '' | 'calls' | 'answers',
    isDown: false,
    calls: [] as string[],
    socket: undefined as WebSocketRoute | undefined,
    async cut() {
      await link.socket?.close()
      link.loses = ''
    },
  }
  await page.routeWebSocket(/link$/, (socket) => {
    if (link.isDown) return socket.close()
    const bridge = socket.connectToServer()
    Object.assign(link, { socket, calls: [] })
    socket.onMessage((frame) => {
      link.calls.push(JSON.parse(String(frame)).m)
      if (link.loses !== 'calls') bridge.send(frame)
    })
    bridge.onMessage((frame) => link.loses !== 'answers' && socket.send(frame))
  })
  return link
}

test(
  'what is sent goes out once or comes back, whatever happens to the link',
  { tag: '@slow' },
  async ({ app, client, machine }) => {
    const link = await faultyLink(app)
    await app.reload()
    await app.getByRole('button', { name: 'New chat' }).click()
    async function send(text: string) {
      await box(app).fill(text)
      await box(app).press('Enter')
    }

    await box(app).fill('one')
    await expect.poll(savedDraft(machine)).toBe('one')
    link.loses = 'calls'
    await send('one')
    await send('two')
    await box(app).fill('three')
    await link.cut()
    await expect(box(app)).toHaveValue('one\n\ntwo\n\nthree')
    await expect.poll(savedDraft(machine)).toBe('one\n\ntwo\n\nthree')
    // Going live twice would switch Send off under a click.
    expect(link.calls.filter((name) => /^(projects.exchange|chat.watch)$/.test(name))).toEqual([
      'projects.exchange',
      'chat.watch',
    ])

    link.loses = 'answers'
    await box(app).press('Enter')
    await box(app).fill('four')
    await expect.poll(() => machine.model.requests.length).toBe(1)
    await link.cut()
    await expect.poll(savedDraft(machine)).toBe('four')
    await expect(app.getByRole('log')).toContainText('1 request')
    await expect(box(app)).toHaveValue('four')
    expect(chatText(machine).match(/^two$/gm)).toHaveLength(1)

    // Saved unbeknown to the tab, and then a queued message comes back above it.
    link.loses = 'answers'
    await box(app).fill('five')
    await expect.poll(savedDraft(machine)).toBe('five')
    const [{ id }] = await client.call('chats.list', { projectId: client.projectId })
    await client.call('chat.draft', { id, base: 'five', text: 'queued\n\nfive' })
    await link.cut()
    await expect(box(app)).toHaveValue('queued\n\nfive')

    const slow = gate()
    machine.model.on('[User]', () => slow.wait().then(() => ({ text: 'A summary' })))
    await box(app).fill('/summarize')
    await expect.poll(savedDraft(machine)).toBe('/summarize')
    await box(app).press('Enter')
    await box(app).pressSequentially('/sum it up', { delay: 60 })
    slow.open()
    await expect.poll(savedDraft(machine)).toBe('/sum it up')
    await expect(box(app)).toHaveValue('/sum it up')
  },
)

test(
  'two tabs share one draft, with the bridge and without',
  { tag: '@slow' },
  async ({ app, machine, context }) => {
    await app.getByRole('button', { name: 'New chat' }).click()
    await box(app).fill('Both')
    const other = await context.newPage()
    const links = [await faultyLink(app), await faultyLink(other)]
    await app.reload()
    await other.goto(app.url())
    await expect(box(other)).toHaveValue('Both')
    await expect.poll(savedDraft(machine)).toBe('Both')

    for (const link of links) await Object.assign(link, { isDown: true }).cut()
    await expect(other.getByText('Bridge offline')).toBeAttached()
    await box(app).fill('Both tabs')
    await expect(box(other)).toHaveValue('Both tabs')
    await box(other).fill('Both tabs type')
    await expect(box(app)).toHaveValue('Both tabs type')

    links[0].isDown = false
    await expect.poll(savedDraft(machine)).toBe('Both tabs type')
    await box(app).fill('Both tabs type on')
    await expect.poll(savedDraft(machine)).toBe('Both tabs type on')
    links[1].isDown = false
    await expect(other.getByRole('button', { name: 'Send' })).toBeEnabled()
    await expect(box(other)).toHaveValue('Both tabs type on')
    await box(other).press('Enter')
    await expect(box(app)).toHaveValue('')
    await expect(app.getByRole('log')).toContainText('1 request')
    expect(machine.model.last('Both').prompt).toBe('Both tabs type on')
  },
)

test('a message that is sent while its new chat is still opening goes out', async ({ machine, page }) => {
  const opening = gate()
  await page.routeWebSocket(/link$/, (socket) => {
    const bridge = socket.connectToServer()
    socket.onMessage(async (frame) => {
      if (JSON.parse(String(frame)).m === 'chat.watch') await opening.wait()
      bridge.send(frame)
    })
  })
  machine.model.on('At once', 'It came.')
  await machine.vibeward('trust')
  await page.goto(await machine.startBridge())
  await page.getByRole('button', { name: 'New chat', exact: true }).click()
  await opening.reached
  await box(page).fill('At once')
  await page.keyboard.press('Enter')
  opening.open()
  await expect(page.getByRole('log')).toContainText('It came.')
  await expect(box(page)).toHaveValue('')
})
