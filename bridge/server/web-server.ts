import { once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import type { Socket } from 'node:net'
import sirv from 'sirv'
import { WebSocketServer, type WebSocket } from 'ws'
import { limits } from '#core/protocol/limits'
import { explainTakenPort } from './port-holder'

const pageHeaders = new Map([
  [
    'Content-Security-Policy',
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  ],
  ['X-Content-Type-Options', 'nosniff'],
  ['Referrer-Policy', 'no-referrer'],
  ['Cross-Origin-Opener-Policy', 'same-origin'],
  ['Cross-Origin-Resource-Policy', 'same-origin'],
  ['Cache-Control', 'no-cache'],
])

export function originOf(port: number): string {
  return `http://127.0.0.1:${port}`
}

/** Serves the built app, and hands over sockets that come from it. Returns how to stop. */
export async function listenForBrowsers(
  port: number,
  appFolder: string,
  accept: (socket: WebSocket, peer: Socket) => void,
): Promise<() => void> {
  const origin = originOf(port)
  const isOurHost = (request: IncomingMessage) => `http://${request.headers.host}` === origin
  // `dev` looks files up per request, which spares listing them all at the start.
  const serveApp = sirv(appFolder, { dev: true, single: true, etag: true })
  const sockets = new WebSocketServer({ noServer: true, maxPayload: limits.frameBytes })

  const server = createServer((request, response) => {
    response.setHeaders(pageHeaders)
    const refuse = (status: number, text: string) =>
      void response.writeHead(status, { 'Content-Type': 'text/plain' }).end(text)
    if (!isOurHost(request) || (request.headers.origin ?? origin) !== origin) {
      refuse(403, `Vibeward answers only at ${origin}\n`)
    } else if (request.method !== 'GET' && request.method !== 'HEAD') refuse(405, 'Method not allowed\n')
    else serveApp(request, response)
  })
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy())
    if (isOurHost(request) && request.headers.origin === origin) {
      sockets.handleUpgrade(request, socket, head, (opened) => accept(opened, request.socket))
    } else socket.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n')
  })

  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) =>
    explainTakenPort(port, error),
  )
  return () => {
    for (const socket of sockets.clients) socket.terminate()
    server.close()
    server.closeAllConnections()
  }
}
