import { once } from 'node:events'
import { chmodSync, rmSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { limits } from '#core/protocol/limits'
import { serve, type Dispatch } from './connection'
import { onLines } from './lines'

/** Listens on a socket in the private folder, replacing what a killed bridge left. Returns how to stop. */
export async function listenPrivately(path: string, accept: (socket: Socket) => void): Promise<() => void> {
  const open = new Set<Socket>()
  const server = createServer((socket) => {
    open.add(socket)
    socket.on('error', () => socket.destroy()).once('close', () => open.delete(socket))
    accept(socket)
  })
  rmSync(path, { force: true })
  await once(server.listen(path), 'listening')
  chmodSync(path, 0o600)
  return () => {
    server.close()
    for (const socket of open) socket.destroy()
  }
}

export function acceptSubcommand(socket: Socket, dispatch: Dispatch): void {
  const closing = new AbortController()
  socket.once('close', () => closing.abort())
  const { receive } = serve(dispatch, { send: (text) => socket.write(`${text}\n`), closed: closing.signal })
  onLines(socket, limits.frameBytes, (line) => {
    try {
      receive(line)
    } catch {
      socket.destroy()
    }
  })
}
