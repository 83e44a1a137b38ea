import type { Socket } from 'node:net'
import type { WebSocket } from 'ws'
import { z } from 'zod'
import { build } from '#core/protocol/version'
import { closeCodes, piecesOf, type Greeting, type Welcome } from '#core/protocol/wire'
import { watchBacklog } from '../base/backlog'
import type { Browsers } from '../base/browsers'
import { serve, type Dispatch } from '../base/connection'
import type { Pairings } from './pairings'
import { isOtherUsers } from './tcp-table'

const greetingMs = 5000

const GreetingFrame: z.ZodType<Greeting> = z.union([
  z.object({ token: z.string().max(100) }),
  z.object({ code: z.string().max(100), label: z.string().max(100) }),
])

export interface BrowserServices {
  pairings: Pairings
  browsers: Browsers
  dispatch: Dispatch
}

export function acceptBrowser(
  socket: WebSocket,
  peer: Socket,
  { pairings, browsers, dispatch }: BrowserServices,
): void {
  const closing = new AbortController()
  const deadline = setTimeout(() => socket.terminate(), greetingMs)
  const backlog = watchBacklog()
  let receive = greet

  function close(code: number): void {
    receive = () => {}
    socket.close(code)
  }

  function greet(text: string): void {
    const greeting = GreetingFrame.parse(JSON.parse(text))
    const paired =
      'code' in greeting ? pairings.trade(greeting.code, greeting.label, () => isOtherUsers(peer)) : undefined
    const pairingId = 'token' in greeting ? pairings.identify(greeting.token) : paired?.id
    if (pairingId === undefined) return close(closeCodes.unpaired)
    clearTimeout(deadline)

    const onRevoked = (id: string) => id === pairingId && close(closeCodes.unpaired)
    pairings.on('revoked', onRevoked)
    socket.once('close', () => pairings.off('revoked', onRevoked))

    socket.send(JSON.stringify({ build, token: paired?.token } satisfies Welcome))
    const served = serve(dispatch, { send, closed: closing.signal, pairingId })
    receive = served.receive
    browsers.add(served.connection)
  }

  function send(text: string): void {
    if (backlog(socket.bufferedAmount, text) === 'stalled') socket.terminate()
    else for (const piece of piecesOf(text)) socket.send(piece)
  }

  socket.on('message', (data: Buffer) => {
    try {
      receive(data.toString())
    } catch {
      close(closeCodes.badMessage)
    }
  })
  socket.on('error', () => socket.terminate())
  socket.once('close', () => {
    clearTimeout(deadline)
    closing.abort()
  })
}
