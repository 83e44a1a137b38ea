import { setTimeout as sleep } from 'node:timers/promises'
import { chromium } from '@playwright/test'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { Machine } from '../support/machine'
import { together, use, type Step } from '../support/script'
import { findChromium } from '../support/tools'
import type { Row } from './row'
import { under } from './targets'

/** Each task of the page's main thread, in processor time, to which a busy machine adds little. */
function tasksIn(trace: Buffer): number[] {
  const events: any[] = JSON.parse(trace.toString()).traceEvents
  const mainThreads = new Set(
    events.filter(({ args }) => args?.name === 'CrRendererMain').map(({ tid }) => tid),
  )
  const tasks = events.filter(
    ({ name, tid, tdur }) => name === 'ThreadControllerImpl::RunTask' && tdur && mainThreads.has(tid),
  )
  if (tasks.length === 0) throw new Error('The trace holds no task of the page.')
  return tasks.map(({ tdur }) => tdur / 1000)
}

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
    await page.goto(await machine.pairingLink())
    await page.getByText('Connected', { exact: true }).waitFor({ state: 'attached' })

    async function longestStall(agent: string, steps: Step[], printed: string): Promise<number> {
      const chat = await ChatDriver.create(client, agent)
      await page.goto(`${machine.origin}/chats/${chat.id}`)
      await page.getByText('What shall the agent do?').waitFor()
      machine.model.on('Work', ...steps, 'Over.')
      await sleep(1000)
      await browser.startTracing(page, { categories: ['toplevel'] })
      await chat.turn('Work')
      // Playwright's own looking would count as the page's work.
      await page.waitForFunction(() => document.querySelector('.reply-end'), undefined, {
        polling: 200,
        timeout: 300_000,
      })
      await page.evaluate(
        `[...document.querySelectorAll('.step > button')].findLast((row) => /^Bash/.test(row.textContent)).click()`,
      )
      await sleep(1000)
      const [made, wanted] = [chat.text.match(/^⏺ /gm)?.length, steps.flatMap(({ tools }) => tools).length]
      if (made !== wanted)
        throw new Error(`The turn made ${made} of its ${wanted} calls: ${chat.text.slice(-600)}`)
      const trace = await browser.stopTracing()
      await page.locator('.terminal', { hasText: printed }).waitFor()
      return tasksIn(trace).reduce((longest, ms) => Math.max(longest, ms))
    }

    machine.write('a.txt', 'Text\n')
    const call = (at: number) =>
      [
        use('Read', { file_path: `${machine.project}/a.txt`, offset: 1, limit: at + 1 }),
        use('Bash', { command: `echo ${at}`, description: `Step ${at}` }),
      ][Number(at % 4 > 1)]
    const fiveHundred = (callAt: typeof call) =>
      Array.from({ length: 50 }, (_, step) =>
        together(...Array.from({ length: 10 }, (__, at) => callAt(step * 10 + at))),
      )
    const content = Array.from(
      { length: 80 },
      (_, n) => `export const value${n} = (a: number) => a * ${n}\n`,
    ).join('')
    const callOrWrite = (at: number) =>
      at % 5 === 0 ? use('Write', { file_path: `${machine.project}/${at}.ts`, content }) : call(at)
    const cases = [
      ['a command that prints 10 MB, on Claude', 'claude', [use('Bash', { command: flood })], 'adds the tax'],
      ['the same on Codex', 'codex', [use('Bash', { command: flood })], 'adds the tax'],
      ['a turn of 500 tool calls', 'claude', fiveHundred(call), '49'],
      ['the same, of which 100 write a file', 'claude', fiveHundred(callOrWrite), '49'],
    ] as const
    const rows: Row[] = []
    for (const [work, agent, steps, printed] of cases) {
      const ours = [await longestStall(agent, [...steps], printed)]
      rows.push({
        work: `App: longest stall in ${work}`,
        baseline: '',
        ours,
        theirs: [],
        target: under(50),
        note: 'processor time of the longest task, opening the last command included',
      })
    }
    client.socket.terminate()
    return rows
  } finally {
    await browser.close()
    await machine.dispose()
  }
}
