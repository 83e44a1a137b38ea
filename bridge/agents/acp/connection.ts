import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import type { Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import type * as acp from '@agentclientprotocol/sdk/unstable'
import { z } from 'zod'
import { messageOf } from '#core/text/message-of'
import { openDataFolder } from '../../base/data-folder'
import { onLines } from '../../base/lines'
import { listenPrivately } from '../../base/local-socket'
import type { Launch } from '../backend'
import { CliProcess, longestLine } from '../cli-process'
import type { Profile, Setup } from './profile'

interface Listener {
  update(update: acp.SessionUpdate): void
  /** Whether the call that the agent asks about may run. */
  permits(callId: string): boolean
  hook(message: unknown): Promise<unknown>
  trace(line: string): void
}

export interface Connection {
  process: CliProcess
  cwd: string
  agent: acp.ClientConnection['agent']
}

const Envelope = z.object({ jsonrpc: z.literal('2.0') })
const HookLine = z.looseObject({ id: z.number() })

/** Starts an agent with its hook. Its socket and files last as long as its process. */
export async function connect(
  profile: Profile,
  launch: Launch,
  wanted: Pick<Setup, 'servers' | 'userServers' | 'isOneShot'>,
  listener: Listener,
): Promise<Connection> {
  const { client } = await import('@agentclientprotocol/sdk/unstable')
  // No tool may touch the data folder. A one-shot has no tools, and may run where there is no bridge.
  const folder = mkdtempSync(
    join(wanted.isOneShot ? tmpdir() : openDataFolder(launch.dataFolder).sockets, 'acp'),
  )
  let stopListening: (() => void) | undefined
  const cleanUp = () => {
    stopListening?.()
    rmSync(folder, { recursive: true, force: true })
  }
  try {
    const socket = join(folder, 'hook')
    stopListening = await listenPrivately(socket, (peer) => serveHook(peer, listener))
    const {
      args,
      environment,
      files,
      cwd = launch.cwd,
    } = profile.start({ ...wanted, launch, folder, socket })
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true })
      writeFileSync(join(folder, path), text)
    }

    let incoming!: ReadableStreamDefaultController<acp.AnyMessage>
    const readable = new ReadableStream<acp.AnyMessage>({ start: (opened) => void (incoming = opened) })
    const variables = Object.entries({ ...launch.environment, ...environment }).filter(
      (entry): entry is [string, string] => entry[1] !== undefined,
    )
    const process = new CliProcess({ ...launch, cwd, environment: Object.fromEntries(variables) }, args, {
      leavesCommands: true,
      trace: (line) => listener.trace(line),
      message(message) {
        Envelope.parse(message)
        incoming.enqueue(message as acp.AnyMessage)
      },
    })
    const connection = client({ name: 'vibeward' })
      .onNotification('session/update', ({ params }) => listener.update(params.update))
      .onRequest('session/request_permission', ({ params }) => {
        const kind = listener.permits(params.toolCall.toolCallId) ? 'allow_once' : 'reject_once'
        const optionId = params.options.find((option) => option.kind === kind)?.optionId
        return {
          outcome: optionId === undefined ? { outcome: 'cancelled' } : { outcome: 'selected', optionId },
        }
      })
      .connect({ readable, writable: new WritableStream({ write: (message) => process.write(message) }) })
    void process.ended.then((why) => {
      connection.close(new Error(`${profile.name} ended unexpectedly (${why}). Send a message to go on.`))
      cleanUp()
    })
    return { process, agent: connection.agent, cwd }
  } catch (error) {
    cleanUp()
    throw error
  }
}

function serveHook(peer: Socket, listener: Listener): void {
  async function answer(line: string): Promise<void> {
    listener.trace(`hook < ${line}`)
    const message = HookLine.parse(JSON.parse(line))
    const reply = await listener.hook(message).then(
      (given) => ({ answer: given ?? {} }),
      (error: unknown) => ({ error: `Vibeward's hook could not check this call: ${messageOf(error)}` }),
    )
    peer.write(`${JSON.stringify({ id: message.id, ...reply })}\n`)
  }
  onLines(peer, longestLine, (line) => void answer(line).catch(() => peer.destroy()))
}
