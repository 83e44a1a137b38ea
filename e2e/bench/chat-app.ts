import { setTimeout as sleep } from 'node:timers/promises'
import { chromium, type Page } from '@playwright/test'
import { Machine } from '../support/machine'
import { say } from '../support/script'
import { findChromium } from '../support/tools'
import { spawnedPerTurn } from './bare-agents'
import { longChat } from './long-chat'
import { interleave, type Row } from './row'
import { and, faster, promptAndFlat } from './targets'

// Notes, on the wall clock, the frame in which each `markN` first shows, and every task over 50 ms.
export const observer = `
  const now = () => performance.timeOrigin + performance.now()
  Object.assign(window, { shownAt: {}, stalls: [] })
  addEventListener('keydown', () => (window.pressedAt = now()), true)
  new PerformanceObserver((list) => stalls.push(...list.getEntries().map((task) => task.duration))).observe({ type: 'longtask' })
  new MutationObserver((changes) => {
    const text = changes.flatMap((change) => [...change.addedNodes, change.target].filter((node, at, all) => at < all.length - 1 || node.nodeType === 3)).map((node) => node.textContent).join(' ')
    const marks = (text.match(/mark\\d+/g) ?? []).filter((mark) => !(mark in shownAt))
    for (const mark of marks) shownAt[mark] = 0
    if (marks.length) requestAnimationFrame(() => marks.forEach((mark) => (shownAt[mark] = now())))
  }).observe(document, { childList: true, subtree: true, characterData: true })`

export const now = () => performance.timeOrigin + performance.now()

export async function chatAppRows(): Promise<Row[]> {
  const machine = await Machine.create()
  const browser = await chromium.launch({ executablePath: findChromium() })
  try {
    for (const lines of [10_000, 100_000]) machine.write(`.vibing/chat/long-${lines}.md`, longChat(lines))
    await machine.vibeward('trust')
    const page = await browser.newPage()
    await page.addInitScript(observer)
    await page.goto(await machine.startBridge())
    return await measure(machine, page)
  } finally {
    await browser.close()
    await machine.dispose()
  }
}

async function measure(machine: Machine, page: Page): Promise<Row[]> {
  let marks = 0
  const box = page.getByLabel('Message', { exact: true })
  const takeStalls = async () => Math.max(0, ...(await page.evaluate<number[]>('stalls.splice(0)')))

  async function turn(last: string, typingMs = 300): Promise<void> {
    await box.fill(`Turn ${marks}.`)
    await sleep(typingMs)
    await page.keyboard.press('Enter')
    // Playwright's own looking would take a core from what is being timed.
    await sleep(200)
    await page.waitForFunction((mark) => (window as any).shownAt[mark], last, { polling: 100 })
    await page.getByRole('button', { name: 'Stop' }).waitFor({ state: 'hidden' })
  }

  async function firstText(typingMs?: number): Promise<number> {
    const mark = `mark${++marks}`
    machine.model.on(`Turn ${marks}.`, `${mark} is here`)
    await turn(mark, typingMs)
    return page.evaluate(`shownAt.${mark} - pressedAt`)
  }

  async function deltaLags(): Promise<number[]> {
    const sentAt: Record<string, number> = {}
    const deltas = Array.from({ length: 200 }, (_, at) => {
      const mark = `mark${++marks}`
      const emit = () => ((sentAt[mark] = now()), `${mark} and **some** words${at % 8 === 7 ? '\n\n' : ' '}`)
      return [() => sleep(10), emit]
    })
    machine.model.on(`Turn ${marks}.`, say(...deltas.flat()))
    await turn(`mark${marks}`, 1000)
    const shownAt = await page.evaluate<Record<string, number>>('shownAt')
    return Object.entries(sentAt).map(([mark, at]) => shownAt[mark] - at)
  }

  const newChat = () => page.getByRole('button', { name: 'New chat' }).click()
  const spawned = spawnedPerTurn(machine, 'claude')
  const perTurn = async () => (await spawned.turn('Hello')).firstText
  await perTurn()
  const baseline = 'claude -p --resume'
  const cold = await interleave(3, () => newChat().then(() => firstText(1500)), perTurn)
  const warm = await interleave(9, firstText, perTurn)
  const rows: Row[] = [
    { work: 'App: send to first text, warm chat', baseline, ...warm, target: faster(5) },
    { work: 'App: the same, first turn of a chat just typed in', baseline, ...cold, target: faster(2) },
  ]

  await newChat()
  const empty = await deltaLags()
  for (const lines of [10_000, 100_000]) {
    await takeStalls()
    await page.getByRole('link', { name: `long-${lines}.md` }).click()
    await page.getByRole('log').locator('.markdown').first().waitFor()
    await sleep(1000)
    const opening = await takeStalls()
    const ours = await deltaLags()
    const over = (stall: number) => (stall > 0 ? `${Math.round(stall)} ms` : 'none')
    const streaming = await takeStalls()
    rows.push({
      work: `App: delta to screen, ${lines.toLocaleString('en')}-line chat`,
      baseline: 'an empty chat',
      ours,
      theirs: empty,
      target: and(promptAndFlat, 'no stall over 50 ms', opening + streaming === 0),
      note: `stalls over 50 ms: opening ${over(opening)}, streaming ${over(streaming)}`,
    })
  }
  return rows
}
