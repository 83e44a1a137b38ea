import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { scratchTree } from '../../e2e/support/scratch-tree'
// By its name, Solid's plugin would choose the build for browsers.
import { WebSocket, WebSocketServer } from '../../node_modules/ws/wrapper.mjs'
import { acceptBrowser } from './browser-socket'
import { Browsers } from '../base/browsers'
import { Pairings } from './pairings'
import * as table from './tcp-table'

afterEach(() => void vi.useRealTimers().restoreAllMocks())

async function bridge() {
  const pairings = new Pairings(scratchTree())
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 })
  onTestFinished(() => server.close())
  server.on('connection', (socket, request) =>
    acceptBrowser(socket, request.socket, { pairings, browsers: new Browsers(), dispatch: () => {} }),
  )
  await once(server, 'listening')
  async function connect() {
    const socket = new WebSocket(`ws://127.0.0.1:${(server.address() as AddressInfo).port}`)
    onTestFinished(() => socket.terminate())
    await once(socket, 'open')
    return socket
  }
  /** The welcome, or the code that the socket is closed with. */
  async function greet(greeting: object) {
    const socket = await connect()
    socket.send(JSON.stringify({ label: 'Test', ...greeting }))
    return JSON.parse(String((await Promise.race([once(socket, 'message'), once(socket, 'close')]))[0]))
  }
  const newCode = (isExposed = false) => pairings.link('', '/', undefined, isExposed).replace('/#pair=', '')
  return { connect, greet, newCode }
}

const welcome = { token: expect.stringMatching(/^[\w-]{43}$/) }

test('a code lasts ten minutes', async () => {
  const { greet, newCode } = await bridge()
  vi.useFakeTimers({ toFake: ['Date'] })
  const [early, late] = [newCode(), newCode()]
  vi.advanceTimersByTime(599_000)
  expect(await greet({ code: early })).toMatchObject(welcome)
  vi.advanceTimersByTime(2000)
  expect(await greet({ code: late })).toBe(4001)
})

test("a link that went into a browser's arguments pairs no other user", async () => {
  const { greet, newCode } = await bridge()
  const [printed, exposed] = [newCode(), newCode(true)]
  const otherUser = vi.spyOn(table, 'isOtherUsers').mockReturnValue(true)
  expect(await greet({ code: exposed })).toBe(4001)
  expect(await greet({ code: printed })).toMatchObject(welcome)
  otherUser.mockRestore()
  expect(await greet({ code: exposed })).toMatchObject(welcome)
})

test('a socket that does not greet is closed within seconds', async () => {
  const { connect } = await bridge()
  vi.useFakeTimers({ toFake: ['setTimeout'] })
  const closed = once(await connect(), 'close')
  vi.advanceTimersByTime(5000)
  expect((await closed)[0]).toBe(1006)
})
