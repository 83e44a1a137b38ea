import { join } from 'node:path'
import { chromium } from '@playwright/test'
import { ticketStatuses } from '../../core/map/choices'
import { AppClient } from '../support/app-client'
import { Machine } from '../support/machine'
import { putRecords } from '../support/map-records'
import { phase, ticket } from '../support/plan'
import { findChromium } from '../support/tools'
import { realDocuments } from './corpus'
import { interleave, type Row } from './row'

type App = Awaited<ReturnType<typeof appWithTickets>>

async function appWithTickets(count: number) {
  const machine = await Machine.create()
  const client = await AppClient.pair(await machine.startBridge())
  const phases = Array.from({ length: count / 50 }, (_, at) => phase(`Phase ${at}`, at))
  const tickets = realDocuments(count).map(({ name, content }, at) =>
    ticket(`Ticket ${at}`, at, {
      name: `${at} ${name}`,
      content: content.slice(0, 2000),
      phaseId: phases[Math.floor(at / 50)].id,
      status: ticketStatuses[at % 4],
      criteria: [0, 1, 2].map((part) => ({ text: `Part ${part} of ${name} works`, done: part < at % 3 })),
    }),
  )
  await putRecords(client, [...phases, ...tickets])
  client.socket.terminate()
  const context = await chromium.launchPersistentContext(join(machine.root, 'profile'), {
    executablePath: findChromium(),
    args: ['--disable-background-networking'],
  })
  const [page] = context.pages()
  await page.goto(await machine.pairingLink())
  await page.getByRole('link', { name: 'Tickets' }).click()
  await page.getByText(`${count.toLocaleString('en')} tickets`).waitFor({ timeout: 120_000 })
  return { machine, context, page }
}

/** From an action until the page first shows another `seen`. Both are scripts for the page. */
function until({ page }: App, action: string, seen: string): Promise<number> {
  return page.evaluate(`new Promise((resolve) => {
    const $ = (selector) => document.querySelector(selector)
    const press = (key, altKey) => $('.item-list').dispatchEvent(new KeyboardEvent('keydown', { key, altKey, bubbles: true, cancelable: true }))
    const before = ${seen}
    const observer = new MutationObserver(() => {
      const now = ${seen}
      if (now === undefined || now === before) return
      observer.disconnect()
      document.body.offsetHeight
      const took = performance.now() - began
      setTimeout(() => resolve(took), 60)
    })
    observer.observe(document, { childList: true, characterData: true, subtree: true })
    const began = performance.now();
    ${action}
  })`)
}

const rowNames = "$('.plan-name') ? $('.item-list').textContent : undefined"
const work: Record<string, (app: App) => Promise<number>> = {
  async 'Opening Tickets'(app) {
    await app.page.getByRole('link', { name: 'Settings' }).click()
    await app.page.getByRole('heading', { name: 'Settings' }).waitFor()
    return until(app, '$(\'a[href="/tickets"]\').click()', rowNames)
  },
  'Selecting the next ticket, until its pane shows': (app) =>
    until(app, "press('ArrowDown')", "$('.item-name')?.value"),
  'Moving a ticket, until it is stored and shown': (app) => until(app, "press('ArrowDown', true)", rowNames),
  'A key in the ticket filter': (app) =>
    until(
      app,
      "$('.filter-input').value = $('.filter-input').value ? '' : '7'; $('.filter-input').dispatchEvent(new InputEvent('input', { bubbles: true }))",
      "$('.ticket-toolbar [role=status]').textContent",
    ),
}

export async function ticketRows(): Promise<Row[]> {
  const apps: App[] = []
  try {
    for (const count of [100, 10_000]) apps.push(await appWithTickets(count))
    const [few, many] = apps
    const rows: Row[] = []
    for (const [name, time] of Object.entries(work)) {
      const samples = await interleave(
        7,
        () => time(many),
        () => time(few),
      )
      rows.push({ work: `${name}, 10,000 tickets`, baseline: 'With 100', ...samples })
    }
    return rows
  } finally {
    for (const { context, machine } of apps) {
      await context.close()
      await machine.dispose()
    }
  }
}
