import { setTimeout as sleep } from 'node:timers/promises'
import { chromium, type Page } from '@playwright/test'
import { AppClient } from '../support/app-client'
import { chatFile } from '../support/chat-files'
import { Machine } from '../support/machine'
import { gate, say } from '../support/script'
import { findChromium } from '../support/tools'
import { now, observer } from './chat-app'
import { ps, residentMb } from './processes'
import { rest } from './rest'
import type { Row } from './row'
import { p95Under, under } from './targets'

const [streaming, idle] = [20, 200]
/** About as often as a provider sends deltas. */
const deltaEveryMs = 30

/** By the system's count, not the bridge's own. Each CLI has a small shell beside it that ends it if the bridge dies. */
const agentsOf = ({ bridge }: Machine) =>
  ps('-axo', 'ppid=,command=')
    .split('\n')
    .filter((line) => Number.parseInt(line) === bridge!.pid && /stream-json|app-server/.test(line)).length

export async function manyChatsRows(): Promise<Row[]> {
  const machine = await Machine.create()
  const browser = await chromium.launch({ executablePath: findChromium() })
  try {
    for (let at = 0; at < idle; at++) {
      const fields = `agent: ${at % 4 === 3 ? 'codex' : 'claude'}${at < streaming && at > 0 ? '\norchestrated_by: .vibing/chat/0.md' : ''}`
      machine.write(
        `.vibing/chat/${at}.md`,
        chatFile({ fields, reply: 'An earlier answer.\n\n'.repeat(200) }),
      )
    }
    await machine.vibeward('trust')
    const client = await AppClient.pair(await machine.startBridge())
    const listed = await client.call('chats.list', { projectId: client.projectId })
    const ids = Array.from(
      { length: idle },
      (_, at) => listed.find(({ name }: any) => name === `${at}.md`).id,
    )
    await sleep(3000)
    const fresh = residentMb(machine)

    const page = await browser.newPage()
    await page.addInitScript(observer)
    await page.goto(await machine.pairingLink())
    await page.getByText('Connected', { exact: true }).waitFor()
    await page.goto(`${machine.origin}/chats/${ids[0]}`)
    await page.getByRole('button', { name: 'Tree of' }).click()
    const alone = await deltaLags(machine, client, page, ids.slice(0, 1))
    const together = await deltaLags(machine, client, page, ids.slice(0, streaming))
    const stall = Math.max(0, ...(await page.evaluate<number[]>('stalls')))
    await page.close()

    // Typing in a chat starts its CLI; reading does not.
    for (const [at, id] of ids.entries()) {
      await client.call('chat.watch', { id })
      if (at % 10 === 0) await client.call('chat.draft', { id, base: '', text: 'Typed' })
      await client.call('chat.leave', { id })
    }
    await rest(15_000)
    const [agents, used] = [agentsOf(machine), residentMb(machine)]
    client.socket.terminate()

    const alsoNone = { baseline: '', theirs: [] }
    return [
      {
        work: `App: delta to screen, with ${streaming} chats streaming`,
        baseline: 'that chat alone',
        ours: together,
        theirs: alone,
        target: p95Under(50),
        note: `longest stall of the page: ${stall > 0 ? `${Math.round(stall)} ms` : 'under 50 ms'}`,
      },
      {
        work: `Agents held by ${idle} idle chats`,
        ...alsoNone,
        ours: [agents],
        unit: 'processes',
        target: { text: 'the warm cap, 4', isMet: () => agents <= 4 },
      },
      {
        work: `Idle bridge, ${idle} chats listed`,
        ...alsoNone,
        ours: [fresh],
        unit: 'MB',
        target: under(100, 'MB'),
      },
      {
        work: 'Idle bridge, 15 s after all of the above',
        ...alsoNone,
        ours: [used],
        unit: 'MB',
        target: under(100, 'MB'),
      },
    ]
  } finally {
    await browser.close()
    await machine.dispose()
  }
}

let marks = 0

/** Of the first chat, which is the open one. The streams begin together, once every CLI has started. */
async function deltaLags(machine: Machine, client: AppClient, page: Page, ids: string[]): Promise<number[]> {
  const sentAt: Record<string, number> = {}
  const gates = ids.map(() => gate())
  const ended = new Set<string>()
  for (const [chat, id] of ids.entries()) {
    const deltas = Array.from({ length: 100 }, (_, at) => {
      const mark = chat === 0 ? `mark${++marks}` : 'word'
      const emit = () => (
        chat === 0 && (sentAt[mark] = now()),
        `${mark} and **some** words${at % 8 === 7 ? '\n\n' : ' '}`
      )
      return [() => sleep(deltaEveryMs), emit]
    })
    const text = `Stream ${ids.length} ${chat}.`
    machine.model.on(text, say(gates[chat].wait, ...deltas.flat()))
    await client.call('chat.send', { id, messageId: crypto.randomUUID(), base: '', text })
    await gates[chat].reached
  }
  await sleep(1000)
  await page.evaluate('stalls.splice(0)')
  const over = new Promise<void>((resolve) =>
    client.on(
      'chats.changed',
      ({ id, status }) =>
        status === 'idle' && ids.includes(id) && ended.add(id).size === ids.length && resolve(),
    ),
  )
  for (const { open } of gates) open()
  await over
  await page.waitForFunction((mark) => (window as any).shownAt[mark], `mark${marks}`, { polling: 100 })
  const shownAt = await page.evaluate<Record<string, number>>('shownAt')
  return Object.entries(sentAt).map(([mark, at]) => shownAt[mark] - at)
}
