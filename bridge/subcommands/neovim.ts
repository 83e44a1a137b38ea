import { fork } from 'node:child_process'
import { once } from 'node:events'
import { openSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { build } from '#core/protocol/version'
import { messageOf } from '#core/text/message-of'
import { openDataFolder, type DataFolder } from '../base/data-folder'
import { connectToBridge, refuseOtherBuild } from '../base/local-client'

const longestLog = 1024 * 1024

interface Flags {
  port: number
  serve?: boolean
  look?: boolean
}

/** For the plugin: starts a bridge that outlives Neovim, unless one runs, and prints where it listens. */
export async function neovim({ port, serve, look }: Flags): Promise<void> {
  const data = openDataFolder()
  if (serve) return serveDetached(data, port)
  if (look) return lookOnly(data)
  const running = await connectToBridge(data.localSocket)
  if (running) await refuseOtherBuild(running)
  else await startDetached(data, port)
  running?.close()
  console.log(JSON.stringify({ socket: data.neovimSocket, build }))
}

/** Starts nothing, and also prints what is wrong with the options on stdin. */
async function lookOnly(data: DataFolder): Promise<void> {
  const { options } = (await json(process.stdin)) as { options?: unknown }
  const { problems } = (await import('../neovim/options')).readOptions(options)
  console.log(JSON.stringify({ socket: data.neovimSocket, build, problems }))
}

async function startDetached(data: DataFolder, port: number): Promise<void> {
  const logPath = join(data.path, 'bridge.log')
  const isLong = (statSync(logPath, { throwIfNoEntry: false })?.size ?? 0) > longestLog
  const log = openSync(logPath, isLong ? 'w' : 'a', 0o600)
  const bridge = fork(process.argv[1] ?? '', ['neovim', '--serve', '--port', String(port)], {
    cwd: data.path,
    detached: true,
    stdio: ['ignore', log, log, 'ipc'],
  })
  const [problem]: unknown[] = await Promise.race([
    once(bridge, 'message'),
    once(bridge, 'disconnect').then(() => [`The bridge stopped while it was starting. See ${logPath}`]),
  ])
  if (bridge.connected) bridge.disconnect()
  bridge.unref()
  if (problem !== '') throw new Error(String(problem))
}

async function serveDetached(data: DataFolder, port: number): Promise<void> {
  try {
    await (await import('../start')).startBridgeIfNone({ data, port, startedForProject: true })
    process.send?.('', () => {})
  } catch (error) {
    process.send?.(messageOf(error), () => process.exit(2))
  }
}
