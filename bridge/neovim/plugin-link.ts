import type { Socket } from 'node:net'
import { PassThrough } from 'node:stream'
import { setTimeout as after } from 'node:timers/promises'
import { NeovimClient } from 'neovim/lib/api/client.js'
import type { Logger } from 'neovim/lib/utils/logger.js'
import { z } from 'zod'
import { PluginMessage } from '#core/protocol/neovim-calls'
import { watchBacklog } from '../base/backlog'
import { SentRequests } from '../base/requests'
import { CheckedTransport } from './checked-transport'
import { getLogger } from './silent-logger'

const Reply = z.object({ id: z.number(), result: z.unknown().optional(), error: z.string().optional() })
const serve = "return require('vibing.link').serve(...)"
const toolPatienceMs = 20_000

/** Neovim's JSON reader refuses half a character. */
const wholeCharacters = (_key: string, value: unknown) =>
  typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\ufffd') : value

/**
 * The socket to one Neovim. The plugin sends only notifications, so the bridge never blocks the editor.
 * Edits, patches and replies keep their order.
 */
export class PluginLink {
  readonly closed: AbortSignal
  readonly #nvim
  readonly #transport = new CheckedTransport()
  readonly #requests = new SentRequests()
  readonly #backlog = watchBacklog()

  constructor(
    private readonly socket: Socket,
    receive: (message: z.infer<typeof PluginMessage>) => void,
  ) {
    // A socket that breaks drops what it has not delivered. This stream ends only after its last message.
    const reader = socket.pipe(new PassThrough())
    this.#transport.once('broken', () => socket.destroy())
    this.#nvim = new NeovimClient({ transport: this.#transport, logger: getLogger() as unknown as Logger })
    this.#nvim.attach({ reader, writer: socket })
    this.#nvim.on('notification', (kind: string, [json]: unknown[]) => {
      try {
        const message: unknown = JSON.parse(String(json))
        if (kind === 'reply') this.#settle(message)
        else receive(PluginMessage.parse(message))
      } catch {
        socket.destroy()
      }
    })
    const closing = new AbortController()
    this.closed = closing.signal
    reader.once('close', () => {
      this.#requests.close('Neovim was closed.')
      closing.abort()
    })
    if (socket.closed) reader.end()
    else socket.once('close', () => reader.end())
  }

  /** Calls a Lua function, such as `ui.notify` for `require('vibing.ui').notify`. */
  tell(name: string, ...args: unknown[]): void {
    const call = this.#encode({ name, args })
    if (call) this.#nvim.notify('nvim_exec_lua', call)
  }

  /** The same, with its result, for as long as that takes. */
  ask<Result = void>(name: string, ...args: unknown[]): Promise<Result> {
    return this.#request({ name, args })
  }

  /** For a tool: its edits count as the agent's, and it does not wait for ever on a busy editor. */
  async useTool<Result = unknown>(name: string, ...args: unknown[]): Promise<Result> {
    const deadline = (Date.now() + toolPatienceMs) / 1000
    const run = async () => {
      for (let tries = 0; (await this.#nvim.mode).blocking; tries++) {
        if (tries === 50) throw new Error('Neovim is waiting for the user to press a key. Try again later.')
        await after(100)
      }
      return this.#request<Result>({ name: `tools.${name}`, args, deadline })
    }
    const answered = new AbortController()
    const giveUp = after(toolPatienceMs, undefined, { signal: answered.signal }).then(() =>
      Promise.reject(new Error('Neovim did not answer in time.')),
    )
    return Promise.race([run(), giveUp]).finally(() => answered.abort())
  }

  /**
   * A Lua function that waits, as for a picker or a language server, cannot hold up its response without
   * freezing the editor. It responds with nothing, and its reply follows as a notification.
   */
  #request<Result>(message: object): Promise<Result> {
    return this.#requests.send((id) => {
      const call = this.#encode({ ...message, id })
      if (!call) return
      // The client's own `request` writes a moment later, so a `tell` that follows would overtake it.
      this.#transport.request(
        'nvim_exec_lua',
        call,
        (failure: [number, string] | null, json: string | null) => {
          if (failure) this.#requests.settle(id, { error: failure[1] })
          else if (json) this.#settle(JSON.parse(json))
        },
      )
    }) as Promise<Result>
  }

  /** The arguments of `nvim_exec_lua`. Undefined if Neovim is gone, or is dropped for not reading. */
  #encode(message: object): unknown[] | undefined {
    if (this.socket.destroyed) return undefined
    const json = JSON.stringify(message, wholeCharacters)
    if (this.#backlog(this.socket.writableLength, json) === 'stalled') this.socket.destroy()
    return this.socket.destroyed ? undefined : [serve, [json]]
  }

  #settle(reply: unknown): void {
    const { id, ...answer } = Reply.parse(reply)
    this.#requests.settle(id, answer)
  }
}
