import { setTimeout as sleep } from 'node:timers/promises'
import { chromium } from '@playwright/test'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { Machine } from '../support/machine'
import { together, use, type Step } from '../support/script'
import { findChromium } from '../support/tools'
import type { Row } from './row'
import { under } from './targets'

// A browser reports a task only from 50 ms up. It runs on the wall clock, so a busy machine adds to it.
const observer = `
  window.stalls = []
  new PerformanceObserver((list) => stalls.push(...list.getEntries().map((task) => task.duration))).observe({ type: 'longtask' })`

/** 10 MB in colour, over five seconds, so that it is also followed live. */
const flood = String.raw`for i in $(seq 50); do yes "$(printf '\033[32mok\033[0m src/cart.ts:12 adds the tax')" | head -c 200000; sleep 0.1; done`

export async function watchingRows(): Promise<Row[]> {
  const machine = await Machine.create()
  const browser = await chromium.launch({ executablePath: findChromium() })
  try {
    await machine.vibeward('trust')
    const client = await AppClient.pair(await machine.startBridge())
    await client.call('settings.set', { key: 'permissions.mode', value: 'bypassPermissions' })
    const page = await browser.newPage()
    await page.addInitScript(observer)
    await page.goto(await machine.pairingLink())

    async function longestStall(agent: string, steps: Step[]): Promise<number> {
      const chat = await ChatDriver.create(client, agent)
      await page.goto(`${machine.origin}/chats/${chat.id}`)
      await page.getByText('What shall the agent do?').waitFor()
      machine.model.on('Work', ...steps, 'Over.')
      await sleep(1000)
      await page.evaluate('stalls.length = 0')
      await chat.turn('Work')
      // Playwright's own looking would count as the page's work.
      await sleep(500)
      await page.evaluate(
        `[...document.querySelectorAll('.step > button')].findLast((row) => /^Bash/.test(row.textContent)).click()`,
      )
      await sleep(1000)
      return page.evaluate<number>('Math.max(0, ...stalls)')
    }

    machine.write('a.txt', 'Text\n')
    const call = (at: number) =>
      [
        use('Read', { file_path: `${machine.project}/a.txt`, offset: 1, limit: at + 1 }),
        use('Bash', { command: `echo ${at}`, description: `Step ${at}` }),
      ][Number(at % 4 > 1)]
    const calls = Array.from({ length: 50 }, (_, step) =>
      together(...Array.from({ length: 10 }, (__, at) => call(step * 10 + at))),
    )
    const cases = [
      ['a command that prints 10 MB, on Claude', 'claude', [use('Bash', { command: flood })]],
      ['the same on Codex', 'codex', [use('Bash', { command: flood })]],
      ['a turn of 500 tool calls', 'claude', calls],
    ] as const
    const rows: Row[] = []
    for (const [work, agent, steps] of cases) {
      const ours: number[] = []
      for (let round = 0; round < 3; round++) ours.push(await longestStall(agent, [...steps]))
      rows.push({
        work: `App: longest stall in ${work}`,
        baseline: '',
        ours,
        theirs: [],
        target: under(50),
        note: '0 means none of 50 ms or more',
      })
    }
    client.socket.terminate()
    return rows
  } finally {
    await browser.close()
    await machine.dispose()
  }
}
