import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import type * as acp from '@agentclientprotocol/sdk/unstable'
import { z } from 'zod'
import { messageOf } from '#core/text/message-of'
import { openDataFolder } from '../../base/data-folder'
import type { Launch } from '../backend'
import { CliProcess } from '../cli-process'
import type { HookReply, Profile, Setup } from './profile'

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
  /** Settles at the agent's first message. */
  started: Promise<void>
}

const Envelope = z.object({ jsonrpc: z.literal('2.0') })

/** Starts an agent with its hook. Its hook's channel and files last as long as its process. */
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
    stopListening = await profile.hookChannel(folder, (json) => answerHook(json, listener))
    const { args, environment, files, cwd = launch.cwd } = profile.start({ ...wanted, launch, folder })
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true })
      writeFileSync(join(folder, path), text)
    }

    let incoming!: ReadableStreamDefaultController<acp.AnyMessage>
    const readable = new ReadableStream<acp.AnyMessage>({ start: (opened) => void (incoming = opened) })
    let onStarted!: () => void
    const started = new Promise<void>((resolve) => (onStarted = resolve))
    const variables = Object.entries({ ...launch.environment, ...environment }).filter(
      (entry): entry is [string, string] => entry[1] !== undefined,
    )
    const process = new CliProcess({ ...launch, cwd, environment: Object.fromEntries(variables) }, args, {
      leavesCommands: true,
      trace: (line) => listener.trace(line),
      message(message) {
        Envelope.parse(message)
        onStarted()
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
    return { process, agent: connection.agent, cwd, started }
  } catch (error) {
    cleanUp()
    throw error
  }
}

async function answerHook(json: string, listener: Listener): Promise<HookReply> {
  listener.trace(`hook < ${json}`)
  try {
    return { answer: (await listener.hook(JSON.parse(json))) ?? {} }
  } catch (error) {
    return { error: `Vibeward's hook could not check this call: ${messageOf(error)}` }
  }
}
