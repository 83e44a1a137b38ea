import { once } from 'node:events'
import { connect } from 'node:net'
import { createBirpc } from 'birpc'
import type { Caller } from '#core/protocol/call'
import { limits } from '#core/protocol/limits'
import type { LocalCalls } from '#core/protocol/local-calls'
import { build } from '#core/protocol/version'
import { decodeFrame, encodeFrame } from '#core/protocol/wire'
import { onLines } from './lines'

export interface RunningBridge {
  call: Caller<LocalCalls>
  closed: Promise<void>
  close(): void
}

/** Undefined when no bridge runs. */
export async function connectToBridge(socketPath: string): Promise<RunningBridge | undefined> {
  const socket = connect(socketPath)
  try {
    await once(socket, 'connect')
  } catch {
    return undefined
  }
  const rpc = createBirpc<Record<string, (params: unknown) => never>>(
    {},
    {
      post: (text: string) => socket.write(`${text}\n`),
      on: (listener) => onLines(socket, limits.frameBytes, listener),
      serialize: encodeFrame,
      deserialize: decodeFrame,
      timeout: -1,
    },
  )
  socket.on('error', () => socket.destroy())
  const closed = new Promise<void>((resolve) => socket.once('close', () => resolve()))
  void closed.then(() => rpc.$close(new Error('The bridge stopped before it answered.')))
  return { call: (name, params) => rpc.$call<string>(name, params), closed, close: () => socket.end() }
}

export async function refuseOtherBuild(bridge: RunningBridge): Promise<void> {
  const running = (await bridge.call('status', {})).build
  if (running === build) return
  bridge.close()
  throw new Error(
    `The running bridge is Vibeward ${running}, and this is ${build}. Run "vibeward stop", then start again.`,
  )
}
