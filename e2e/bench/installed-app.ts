import { join } from 'node:path'
import { chromium, type Page } from '@playwright/test'
import { waitUntilInstalled } from '../support/service-worker'
import { findChromium } from '../support/tools'
import { machineWithProject } from './map-machine'

export type App = Awaited<ReturnType<typeof installedApp>>

// Scripts for the page are strings: tsx would wrap a function's inner ones in a helper that the page lacks.
const noteWhenUsable = (filled: string) => `window.usable = new Promise((resolve) => {
  const observer = new MutationObserver(() => {
    if (!document.querySelector('${filled}')) return
    observer.disconnect()
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
  })
  observer.observe(document, { childList: true, subtree: true })
})`

const copiedChats = `new Promise((resolve) => {
  indexedDB.open('vibeward').onsuccess = ({ target: { result } }) => {
    result.transaction('chatFiles').objectStore('chatFiles').count().onsuccess = ({ target }) => (result.close(), resolve(target.result))
  }
})`

/** With a profile on disk, as a person's is, and the whole project synced into it. */
export async function installedApp(nodes: number, chats = 0) {
  const { machine, client, records } = await machineWithProject(nodes, chats)
  const context = await chromium.launchPersistentContext(join(machine.root, 'profile'), {
    executablePath: findChromium(),
    args: ['--disable-background-networking', '--remote-debugging-port=0'],
  })
  const filled = [
    nodes > 0 ? '.node-row' : '.context .empty-state',
    chats > 0 ? '.chat-list a' : '.chat-list',
  ]
  await context.addInitScript(noteWhenUsable(filled.join(', ')))
  const [page] = context.pages()
  page.setDefaultTimeout(600_000)
  const traffic = { bytes: 0 }
  const count = ({ payload }: { payload: string | Buffer }) => (traffic.bytes += payload.length)
  const last = `"taken":${records.length}}`
  const synced = new Promise<void>((resolve) =>
    page.on('websocket', (socket) => {
      socket.on('framesent', count).on('framereceived', count)
      socket.on('framereceived', ({ payload }) => String(payload).slice(0, 300).includes(last) && resolve())
    }),
  )
  await page.goto(await machine.pairingLink())
  await synced
  await waitUntilInstalled(page)
  while ((await page.evaluate<number>(copiedChats)) < chats) await page.waitForTimeout(500)
  const app = { machine, client, context, page, traffic }
  for (const path of ['/context', '/']) await start(app, path)
  return app
}

/** From navigation until the screen's list is painted. */
export async function start({ page, machine }: { page: Page; machine: { origin: string } }, path: string) {
  await page.goto('about:blank')
  await page.goto(machine.origin + path)
  const took = await page.evaluate<number>('window.usable')
  await page.getByText('Connected', { exact: true }).waitFor()
  // What the page does after it is usable must not be charged to the other side.
  await page.waitForTimeout(500)
  return took
}
