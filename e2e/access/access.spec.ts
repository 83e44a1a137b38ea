import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { createServer, request } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { limits } from '#core/protocol/limits'
import { AppClient, closeCodeAfter } from '../support/app-client'
import { expect, test } from '../support/fixtures'
import { newNode, putRecords } from '../support/map-records'
import { waitUntilInstalled } from '../support/service-worker'

const statusOf = async (url: string, headers: Record<string, string>, method = 'GET') =>
  (await once(request(url, { headers, method }).end(), 'response'))[0].resume().statusCode

/** As Linux writes them, in hexadecimal. */
function listeningAddresses(pid: number): string[] {
  const open = readdirSync(`/proc/${pid}/fd`).map(
    (fd) => statSync(`/proc/${pid}/fd/${fd}`, { throwIfNoEntry: false })?.ino,
  )
  const tables = ['/proc/net/tcp', '/proc/net/tcp6']
    .filter(existsSync)
    .map((path) => readFileSync(path, 'utf8'))
  const rows = tables.flatMap((table) => table.split('\n')).map((row) => row.trim().split(/\s+/))
  return rows.filter((row) => row[3] === '0A' && open.includes(Number(row[9]))).map((row) => row[1])
}

test('only the exact host and origin are served', async ({ machine, client }) => {
  const { origin } = machine
  const { port } = new URL(origin)
  const upgrade = {
    Connection: 'Upgrade',
    Upgrade: 'websocket',
    'Sec-WebSocket-Version': '13',
    'Sec-WebSocket-Key': 'AAAAAAAAAAAAAAAAAAAAAA==',
  }
  expect(await statusOf(origin, {})).toBe(200)
  expect(await statusOf(origin, {}, 'POST')).toBe(405)
  for (const Host of [
    `localhost:${port}`,
    `localhost.example:${port}`,
    '127.0.0.1:1',
    `127.0.0.1:${port}0`,
  ]) {
    expect(await statusOf(origin, { Host })).toBe(403)
    expect(await statusOf(origin, { ...upgrade, Host, Origin: origin })).toBe(403)
  }
  for (const Origin of ['null', 'http://127.0.0.1:1', `${origin}0`, `http://localhost.example:${port}`]) {
    expect(await statusOf(origin, { Origin })).toBe(403)
    expect(await statusOf(origin, { ...upgrade, Origin })).toBe(403)
  }
  expect(await statusOf(origin, upgrade)).toBe(403)
  expect(await (await fetch(`${origin}/..%2f..%2fpackage.json`)).text()).not.toContain('devDependencies')
  expect(await client.call('pairings.list')).toHaveLength(1)

  const { headers } = await fetch(origin, { headers: { Origin: origin } })
  expect([...headers.keys()].join()).not.toMatch(/access-control|cookie/)
  expect(headers.get('content-security-policy')).toBe(
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  )
  if (process.platform === 'linux')
    expect(listeningAddresses(machine.bridge!.pid!)).toEqual([
      `0100007F:${Number(port).toString(16).toUpperCase()}`,
    ])
})

test('nothing is handled without a token, and a code works once', async ({ machine }) => {
  const link = await machine.startBridge()
  const client = await AppClient.pair(link)
  const code = /pair=([^&]+)/.exec(link)![1]
  const trust = JSON.stringify({
    t: 'q',
    i: '1',
    m: 'projects.trust',
    a: [{ id: client.projectId, trusted: true }],
  })

  expect(await closeCodeAfter(machine.origin, trust)).toBe(4002)
  expect(await closeCodeAfter(machine.origin, '{"token":"wrong"}', trust)).toBe(4001)
  expect(await closeCodeAfter(machine.origin, JSON.stringify({ code, label: 'Again' }), trust)).toBe(4001)
  expect(await closeCodeAfter(machine.origin, JSON.stringify({ token: client.token }), 'junk')).toBe(4002)
  expect([1006, 1009]).toContain(await closeCodeAfter(machine.origin, 'x'.repeat(limits.frameBytes + 1)))
  expect(await client.call('projects.exchange', { known: [] })).toMatchObject([{ trusted: false }])

  await expect(client.call('toString')).rejects.toThrow('no call named toString')
  await expect(client.call('stop')).rejects.toThrow('no call named stop')
  await expect(client.call('projects.trust', { id: '../x' })).rejects.toThrow('called wrongly')
  expect(readFileSync(join(machine.data, 'pairings.json'), 'utf8')).not.toContain(client.token)

  const [{ id }] = await client.call('pairings.list')
  await expect(client.call('pairings.revoke', { id })).rejects.toThrow('Disconnected')
  expect(await closeCodeAfter(machine.origin, JSON.stringify({ token: client.token }))).toBe(4001)
})

test('an unpaired browser is told how to pair, and the code leaves the address', async ({
  machine,
  page,
}) => {
  const link = await machine.startBridge()
  const requested: string[] = []
  page.on('request', (sent) => requested.push(sent.url()))
  await page.goto(machine.origin)
  await expect(page.getByRole('heading', { name: 'This browser is not paired' })).toBeVisible()

  await page.goto(link)
  await expect(page.getByRole('button', { name: 'Trust project' })).toBeVisible()
  expect(page.url()).not.toContain('pair=')
  const token = await page.evaluate(() => localStorage.getItem('vibeward.token'))
  expect(requested.join()).not.toContain(token)
  expect(await page.context().cookies()).toEqual([])

  // A browser that is paired already leaves no code behind for someone else.
  const second = await machine.pairingLink()
  await page.goto('about:blank')
  await page.goto(second)
  // This goes after that on the same socket.
  await page.getByRole('button', { name: 'Trust project' }).click()
  await expect(page.getByRole('button', { name: 'Trust project' })).toHaveCount(0)
  const code = /pair=([^&]+)/.exec(second)![1]
  expect(await closeCodeAfter(machine.origin, JSON.stringify({ code, label: 'Late' }), 'junk')).toBe(4001)
})

test('names and texts stay text, and an inline script does not run, offline either', async ({
  machine,
  client,
  browser,
}) => {
  const markup = '<img src=x onerror=ran=1>'
  machine.write(`${markup}.js`, 'export const a = 1\n')
  machine.write(`.vibing/chat/${markup}.md`, `## User\n\n${markup}\n`)
  await putRecords(client, [
    newNode({ id: 'bait', name: markup, content: `# ${markup}\n[x](javascript:ran=1)` }),
  ])
  // Not the usual context, in which any breach of the policy fails the test.
  const page = await browser.newPage()
  await page.goto(await machine.pairingLink())
  for (const screen of ['Chats', 'Context Editor', 'Topology']) {
    await page.getByRole('link', { name: screen }).click()
    await expect(page.getByText(markup).first()).toBeVisible()
    await expect(page.locator('img[src=x], [href^=javascript]')).toHaveCount(0)
  }

  const runsInline = () =>
    page.evaluate(() => {
      document.head.append(Object.assign(document.createElement('script'), { text: 'ran = 1' }))
      return 'ran' in window
    })
  expect(await runsInline()).toBe(false)
  await waitUntilInstalled(page)
  await machine.stopBridge()
  expect((await page.reload())!.fromServiceWorker()).toBe(true)
  expect(await runsInline()).toBe(false)
  await page.close()
})

test('a page on another port cannot connect, even with the token', async ({ machine, client, page }) => {
  const other = createServer((_, response) => response.end('<title>Other</title>')).listen(0, '127.0.0.1')
  await once(other, 'listening')
  await page.goto(`http://127.0.0.1:${(other.address() as AddressInfo).port}`)
  const outcome = await page.evaluate(
    ([url, token]) =>
      new Promise((resolve) => {
        const socket = new WebSocket(url)
        socket.onopen = () => socket.send(JSON.stringify({ token }))
        socket.onmessage = () => resolve('welcomed')
        socket.onerror = () => resolve('refused')
      }),
    [machine.origin.replace('http', 'ws'), client.token],
  )
  other.close()
  expect(outcome).toBe('refused')
})

test('a taken port is named with its holder, and a second start uses the first', async ({ machine }) => {
  const holder = createServer().listen(Number(machine.env.VIBEWARD_PORT), '127.0.0.1')
  await once(holder, 'listening')
  const { stderr, code } = await machine.vibeward('--no-open')
  await once(holder.close(), 'close')
  expect(stderr).toContain(`Port ${machine.env.VIBEWARD_PORT} is taken by`)
  expect(stderr).toContain(`process ${process.pid}`)
  expect(code).toBe(2)

  await machine.startBridge()
  expect((await machine.vibeward('--no-open')).stdout).toContain('already running')
  expect((await machine.vibeward('stop')).stdout).toContain('has stopped')
  expect((await machine.vibeward('status')).code).toBe(1)
})
