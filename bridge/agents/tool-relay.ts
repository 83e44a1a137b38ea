import { randomUUID } from 'node:crypto'
import type { Socket } from 'node:net'
import { openDataFolder } from '../base/data-folder'
import { inBackground } from '../base/log'
import type { ToolServer } from '../mcp/tool'
import { listenPrivately } from '../base/local-socket'
import { longestLine } from './cli-process'

// For a CLI that starts its MCP servers itself, each of ours is a relay to the bridge's private socket.
// The key that a relay opens with is good for one server of one session, and for nothing else.

const relay = `const socket = require('net').connect(process.env.VIBEWARD_SOCKET).on('close', () => process.exit())
socket.write(process.env.VIBEWARD_KEY)
process.stdin.pipe(socket).pipe(process.stdout)`
const keyLength = 36

export interface Offer {
  until: AbortSignal
  /** A relay has ended while its server is still offered. */
  lost(): void
}

const offered = new Map<string, Offer & { server: ToolServer }>()
const sockets = new Map<string, Promise<string>>()

/** The stdio server that reaches `server`, until the signal aborts. */
export async function offerTools(server: ToolServer, dataFolder: string, offer: Offer) {
  const { until } = offer
  const socket = await listeningSocket(dataFolder)
  const key = randomUUID()
  if (!until.aborted) offered.set(key, { ...offer, server })
  until.addEventListener('abort', () => offered.delete(key))
  return {
    command: process.execPath,
    args: ['-e', relay],
    env: { VIBEWARD_SOCKET: socket, VIBEWARD_KEY: key },
  }
}

function listeningSocket(dataFolder: string): Promise<string> {
  let socket = sockets.get(dataFolder)
  if (!socket) {
    const { agentSocket } = openDataFolder(dataFolder)
    socket = listenPrivately(agentSocket, accept).then(() => agentSocket)
    sockets.set(dataFolder, socket)
    socket.catch(() => sockets.delete(dataFolder))
  }
  return socket
}

function accept(socket: Socket): void {
  socket.on('readable', function readKey() {
    const key = socket.read(keyLength) as Buffer | null
    if (!key) return
    socket.off('readable', readKey)
    const offer = offered.get(key.toString())
    if (!offer) return void socket.destroy()
    const close = () => socket.destroy()
    offer.until.addEventListener('abort', close)
    socket.once('close', () => {
      offer.until.removeEventListener('abort', close)
      if (!offer.until.aborted) offer.lost()
    })
    const serving = import('../mcp/serve').then((mcp) =>
      mcp.serveToolsOnStreams(offer.server, socket, socket, longestLine),
    )
    inBackground('Serving tools to an agent', serving)
  })
}
