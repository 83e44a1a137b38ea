import { appCalls } from '#core/protocol/app-calls'
import { localCalls } from '#core/protocol/local-calls'
import { startChats, stopChats } from './chats/kernel'
import type { DataFolder } from './base/data-folder'
import { markFolderFormat } from './base/folder-format'
import { log } from './base/log'
import { dropOtherCopies } from './base/own-copy'
import { builtFile } from './base/package-file'
import { browserHandlers, subcommandHandlers, tellBrowsers } from './handlers'
import { acceptNeovim } from './neovim/accept-neovim'
import { createParts } from './parts'
import { acceptBrowser } from './server/browser-socket'
import { dispatcher } from './base/connection'
import { connectToBridge } from './base/local-client'
import { acceptSubcommand, listenPrivately } from './base/local-socket'
import { whileNoBridgeStarts } from './server/start-lock'
import { listenForBrowsers, originOf } from './server/web-server'

export interface StartOptions {
  data: DataFolder
  port: number
  startedForProject: boolean
}

/** Makes this process the bridge, unless another one already is. */
export function startBridgeIfNone(options: StartOptions): Promise<boolean> {
  return whileNoBridgeStarts(options.data, async () => {
    const running = await connectToBridge(options.data.localSocket)
    running?.close()
    if (!running) await startBridge(options)
    return !running
  })
}

async function startBridge({ data, port, startedForProject }: StartOptions): Promise<void> {
  markFolderFormat(data.path)
  const parts = createParts(data.path, originOf(port), startedForProject)
  const { kernel, reviews, rules, files, topologies, mapWriter, pairings, browsers, neovim } = parts
  tellBrowsers(parts)
  const forBrowsers = dispatcher(appCalls, browserHandlers(parts))
  const forSubcommands = dispatcher(localCalls, subcommandHandlers(parts, stop))

  const stops: (() => void | Promise<void>)[] = [
    () => stopChats(kernel),
    () => reviews.close(),
    () => rules.close(),
    () => files.close(),
    () => topologies.close(),
    await listenForBrowsers(port, builtFile('app'), (socket, peer) =>
      acceptBrowser(socket, peer, { pairings, browsers, dispatch: forBrowsers }),
    ),
    () => mapWriter.close(),
    await listenPrivately(data.neovimSocket, (socket) => acceptNeovim(socket, neovim)),
    // Last, since `vibeward stop` takes this socket closing to mean that all is over.
    await listenPrivately(data.localSocket, (socket) => acceptSubcommand(socket, forSubcommands)),
  ]

  startChats(kernel)
  dropOtherCopies(data.path)

  async function stop(): Promise<void> {
    const remaining = stops.splice(0)
    if (remaining.length === 0) return
    for (const stopPart of remaining) {
      try {
        await stopPart()
      } catch (error) {
        log('Stopping failed', error)
      }
    }
    process.exit(0)
  }

  // Not `once`: `atomically` raises the signal again, which would end the process in mid-stop.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void stop())
  // One failed call must not take every chat down with it.
  process.on('unhandledRejection', (error) => log('Unexpected failure', error))
}
